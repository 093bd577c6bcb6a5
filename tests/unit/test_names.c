// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "base/names.h"
#include "stream/clock.h"
#include "stream/devices.h"
#include "unit.h"

static void test_system_calls_follow_the_architecture(void **state)
{
	const struct syscall_table *x86 = syscall_table__of("x86_64");
	const struct syscall_table *arm = syscall_table__of("aarch64");

	assert_string_equal(syscall_table__name(x86, 74), "fsync");
	assert_string_equal(syscall_table__name(arm, 82), "fsync");
	assert_string_equal(syscall_table__name(arm, 462), "mseal");
	assert_string_equal(syscall_table__name(x86, COMPAT_SYSCALL + 118), "fsync");
	assert_string_equal(syscall_table__name(arm, COMPAT_SYSCALL + 20), "getpid");
	assert_int_equal(syscall_table__number(x86, "newuname"), 63);
	assert_int_equal(syscall_table__number(arm, "open"), -1);
	assert_null(syscall_table__name(x86, -1));
	assert_null(syscall_table__name(x86, SYSCALL_LIMIT));
	assert_null(syscall_table__name(syscall_table__of("vax"), 462));
}

static void test_errors_and_signals(void **state)
{
	assert_string_equal(errno_name(2), "ENOENT");
	assert_string_equal(errno_name(516), "ERESTART_RESTARTBLOCK");
	assert_string_equal(signal_name(9), "SIGKILL");
	assert_null(errno_name(0));
	assert_null(errno_name((1LL << 32) + 2));
	assert_null(signal_name(0));
	assert_null(signal_name(-9));
}

static void test_devices_come_from_the_trace_alone(void **state)
{
	OWNED(trace_info) struct trace_info *info = trace_info__new();

	trace_info__add_device(info, 8 << 20 | 16, "sd\033b");
	assert_string_equal(format_device(info, 8 << 20 | 16).text, "sd\\x1bb");
	assert_string_equal(format_device(info, 7 << 20).text, "7,0");
}

static void test_times_with_and_without_a_wall_clock(void **state)
{
	struct trace_info info = { .wall_offset = 86400 * NSEC_PER_SEC + 1 };
	u64 time = 61 * NSEC_PER_SEC + 2000;

	g_setenv("TZ", "NST3:30", true);
	tzset();
	assert_string_equal(format_date_time(&info, time).text, "61.000002");
	assert_string_equal(format_timestamp(&info, time).text, "61.000002000");
	info.has_wall_clock = true;
	assert_string_equal(format_time_of_day(&info, time).text, "20:31:01.000002");
	assert_string_equal(format_date_time(&info, time).text, "1970-01-01 20:31:01.000002");
	assert_string_equal(format_timestamp(&info, time).text,
			    "1970-01-01T20:31:01.000002001-03:30");
	assert_string_equal(format_utc(&info, time).text, "1970-01-02T00:01:01.000002001Z");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_system_calls_follow_the_architecture),
		cmocka_unit_test(test_errors_and_signals),
		cmocka_unit_test(test_devices_come_from_the_trace_alone),
		cmocka_unit_test(test_times_with_and_without_a_wall_clock),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
