// SPDX-License-Identifier: GPL-2.0
#include "base/units.h"
#include "unit.h"

static void expect_parsed(int (*parse)(const char *, u64 *), const char *text, u64 expected)
{
	u64 value = ~expected;

	assert_int_equal(parse(text, &value), 0);
	assert_int_equal(value, expected);
}

static void sizes_are_powers_of_1024(void **state)
{
	expect_parsed(parse_size, "4096", 4096);
	expect_parsed(parse_size, "64KiB", 65536);
	expect_parsed(parse_size, " 256 m ", 268435456);
	expect_parsed(parse_size, "1.5g", 1610612736);
}

static void durations_need_a_unit_except_zero(void **state)
{
	u64 ns;

	expect_parsed(parse_duration, "0", 0);
	expect_parsed(parse_duration, "5ms", 5000000);
	expect_parsed(parse_duration, "10m", 600000000000);
	assert_int_equal(parse_duration("5", &ns), -EUSAGE);
}

static void nonsense_is_quoted_in_the_error(void **state)
{
	static const char *const texts[] = { "", "-1M", "1.2.3K", "12 apples", "9999999T" };
	u64 bytes;

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
		g_autofree char *quoted = g_strdup_printf("'%s'", texts[i]);

		assert_int_equal(parse_size(texts[i], &bytes), -EUSAGE);
		assert_non_null(strstr(error_message(), quoted));
	}
}

static void amounts_print_with_three_digits(void **state)
{
	assert_string_equal(format_size(256 * MIB).text, "256M");
	assert_string_equal(format_size(1536).text, "1.50K");
	assert_string_equal(format_duration(12345678).text, "12.3ms");
	assert_string_equal(format_count(1234567).text, "1,234,567");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sizes_are_powers_of_1024),
		cmocka_unit_test(durations_need_a_unit_except_zero),
		cmocka_unit_test(nonsense_is_quoted_in_the_error),
		cmocka_unit_test(amounts_print_with_three_digits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
