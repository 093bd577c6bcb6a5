// SPDX-License-Identifier: GPL-2.0
#include "catalog/trigger.h"
#include "unit.h"

static void expect(const char *text, struct trigger_spec expected)
{
	OWNED(trigger_spec) struct trigger_spec *spec = NULL;

	assert_int_equal(trigger_spec__parse(text, &spec), 0);
	assert_true(trigger_spec__equals(spec, &expected));
}

static void expect_refused(const char *text, const char *cause)
{
	struct trigger_spec *spec;

	assert_int_equal(trigger_spec__parse(text, &spec), -EUSAGE);
	assert_non_null(strstr(error_message(), cause));
}

static void waits_take_any_case_and_spacing(void **state)
{
	expect("runq > 5ms", (struct trigger_spec){ .kind = TRIGGER_RUNQ, .threshold = 5000000 });
	expect(" Blocked>1.5s\r\n",
	       (struct trigger_spec){ .kind = TRIGGER_BLOCKED, .threshold = 1500000000 });
	expect("io > 0", (struct trigger_spec){ .kind = TRIGGER_IO });
	expect("io( /dev/sda ) > 2us",
	       (struct trigger_spec){ .kind = TRIGGER_IO, .subject = "sda", .threshold = 2000 });
	expect("syscall (fsync)\t> 7ns", (struct trigger_spec){ .kind = TRIGGER_SYSCALL,
								.subject = "fsync",
								.threshold = 7 });
}

static void an_event_may_begin_like_a_wait(void **state)
{
	expect("io_uring:*",
	       (struct trigger_spec){ .kind = TRIGGER_ON_EVENT, .subject = "io_uring:*" });
	expect("syscalls:sys_exit_read if(ret > 5)",
	       (struct trigger_spec){ .kind = TRIGGER_ON_EVENT,
				      .subject = "syscalls:sys_exit_read",
				      .filter = "(ret > 5)" });
}

static void errors_name_their_cause(void **state)
{
	g_autofree char *endless = g_strnfill(MAX_TRIGGER_TEXT + 1, 'x');

	expect_refused("", "EVENT [if FILTER]");
	expect_refused("runq < 5ms", "EVENT [if FILTER]");
	expect_refused("sched:sched_switch if", "EVENT [if FILTER]");
	expect_refused("sched:sched_switch iffy", "EVENT [if FILTER]");
	expect_refused("io", "threshold is missing");
	expect_refused("io > 5", "'5'");
	expect_refused("runq(nginx) > 1s", "--comm");
	expect_refused("syscall() > 1s", "name the call");
	expect_refused(endless, "at most 1024");
}

static void a_repeated_trigger_counts_once(void **state)
{
	g_autoptr(GPtrArray) specs = NULL;

	assert_int_equal(
		trigger_specs_parse((char *[]){ "io > 1s", "io>1000ms", "io > 2s", NULL }, &specs),
		0);
	assert_int_equal(specs->len, 2);
}

static void a_syscall_has_the_number_of_the_traced_architecture(void **state)
{
	const struct trigger_spec spec = { .kind = TRIGGER_SYSCALL, .subject = "FSYNC" };

	assert_int_equal(trigger_spec__syscall(&spec, "x86_64"), 74);
	assert_int_equal(trigger_spec__syscall(&spec, "aarch64"), 82);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(waits_take_any_case_and_spacing),
		cmocka_unit_test(an_event_may_begin_like_a_wait),
		cmocka_unit_test(errors_name_their_cause),
		cmocka_unit_test(a_repeated_trigger_counts_once),
		cmocka_unit_test(a_syscall_has_the_number_of_the_traced_architecture),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
