// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "catalog/expression.h"
#include "catalog/filter.h"
#include "catalog/format.h"
#include "unit.h"

#define FIELD(declaration, offset, size, is_signed) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #is_signed ";\n"
#define FORMAT(name, id, fields)                                                              \
	"name: " name "\nID: " #id "\nformat:\n" FIELD("unsigned short common_type", 0, 2, 0) \
		FIELD("int common_pid", 4, 4, 1) "\n" fields "\nprint fmt: \"\"\n"

struct record {
	u64 common;
	s32 pid;
	u8 order;
	__s8 delta;
	u16 port;
	u64 address;
	[[gnu::nonstring]] char name[8];
	u32 path;
	u32 near;
	char text[48];
};

/* clang-format off */
static const char sample_text[] = FORMAT("sample", 1,
	FIELD("pid_t pid", 8, 4, 1)
	FIELD("u8 order", 12, 1, 0)
	FIELD("s8 delta", 13, 1, 1)
	FIELD("u16 port", 14, 2, 0)
	FIELD("void * address", 16, 8, 0)
	FIELD("char name[8]", 24, 8, 0)
	FIELD("__data_loc char[] path", 32, 4, 0)
	FIELD("__rel_loc char[] near", 36, 4, 0));
/* clang-format on */
static const char enter_text[] = FORMAT("sys_enter", 2, FIELD("long id", 8, 8, 1));

static struct tep_handle *tep;
static struct tep_event *sample, *enter;

static struct record record = {
	.pid = -2,
	.order = 200,
	.delta = -5,
	.port = 443,
	.address = 0xffff888000000010,
	.name = "12345678",
	.path = 18 << 16 | 40,
	.near = 5 << 16 | 13,
	.text = "/usr/bin/env/true",
};

static int set_up(void **state)
{
	tep = tep_alloc();
	return format_parse(tep, "test:sample", sample_text, &sample)
		       ?: format_parse(tep, "raw_syscalls:sys_enter", enter_text, &enter);
}

static int tear_down(void **state)
{
	tep_free(tep);
	return 0;
}

static bool evaluate(const char *text, struct tep_event *format, const void *raw, u32 size)
{
	static const char comm[16] = "kworker/0:1";
	struct filter_input input = { raw, comm, size, .cpu = 3, .tid = 77 };
	g_autofree struct filter *filter = NULL;

	if (filter_compile(text, format, "x86_64", &filter))
		fail_msg("%s: %s", text, error_message());
	return !filter || filter__matches(filter, &input);
}

static void expect(const char *text, bool expected)
{
	if (evaluate(text, sample, &record, sizeof(record)) != expected)
		fail_msg("'%s' should be %d", text, expected);
}

static void expect_refused(const char *text, const char *cause)
{
	GPtrArray *filters;

	assert_int_equal(filters_compile(text, &sample, 1, NULL, &filters), -EUSAGE);
	if (!strstr(error_message(), cause))
		fail_msg("'%.60s': %s", text, error_message());
}

static void numbers_keep_their_size_and_sign(void **state)
{
	expect("pid == -2 && pid < 0 && pid >= -2 && pid == 0xfffffffe", true);
	expect("order > 127 && order == 0310 && order < 300 && order == -56", true);
	expect("delta < -4 && delta <= -5 && delta != 251", true);
	expect("port==443&&port&1", true);
	expect("port & 4", false);
	expect("address > 0x7fffffffffffffff && address == 0xffff888000000010", true);
}

static void every_event_has_a_task_and_a_cpu(void **state)
{
	expect("common_pid == 77 && cpu == 3 && comm ~ 'kworker/*' && COMM != kworker", true);
	assert_false(evaluate("cpu != 3", NULL, NULL, 0));
}

static void strings_end_with_their_field(void **state)
{
	expect("name == \"12345678\" && name != '1234567' && name !~ '123456789*'", true);
	expect("path == /usr/bin/env/true && near == true && near != ''", true);
	expect("path == '/usr/*'", false);
	expect("path ~ '!/usr/*'", false);
	assert_true(evaluate("path == /usr", sample, &record, 44));
	assert_true(evaluate("path == '' && address == 0", sample, &record, 12));
}

static void syscalls_have_names(void **state)
{
	u64 raw[] = { 0, 74 };

	assert_true(evaluate("id == fsync && id != \"openat\"", enter, raw, sizeof(raw)));
	assert_false(evaluate("id == read", enter, raw, sizeof(raw)));
}

static void a_syscalls_narrow_arguments_ignore_the_upper_half(void **state)
{
	/* clang-format off */
	static const char text[] = FORMAT("sys_enter_call", 3,
		FIELD("pid_t pid", 8, 8, 0)
		FIELD("const clockid_t clock", 16, 8, 0)
		FIELD("unsigned int fd", 24, 8, 0)
		FIELD("size_t count", 32, 8, 0));
	/* clang-format on */
	u64 raw[] = { 0, (u32)-1, (u64)-6, 7ULL << 32 | 3, 7ULL << 32 | 3 };
	struct tep_event *call;

	assert_int_equal(format_parse(tep, "syscalls:sys_enter_call", text, &call), 0);
	assert_true(evaluate("pid == -1 && pid < 0 && clock < 0", call, raw, sizeof(raw)));
	assert_true(evaluate("fd == 3 && count != 3", call, raw, sizeof(raw)));
}

static void a_comparison_is_left_out_where_its_field_is_missing(void **state)
{
	g_autoptr(GPtrArray) filters = NULL;

	expect("id == 1 && port == 443", true);
	expect("id == 1 || port == 80", false);
	expect("!(port == 80 || !(id == 1))", true);
	assert_int_equal(filters_compile("id == 1", (struct tep_event *[]){ sample, enter }, 2,
					 NULL, &filters),
			 0);
	assert_null(filters->pdata[0]);
	assert_non_null(filters->pdata[1]);
}

static char *repeat(const char *text, int count, const char *tail)
{
	GString *out = g_string_new(NULL);

	while (count--)
		g_string_append(out, text);
	return g_string_free(g_string_append(out, tail), false);
}

static void mistakes_are_named(void **state)
{
	expect_refused("", "expected a field at its end");
	expect_refused("pid == 1 &&", "expected a field");
	expect_refused("pid && port == 1", "expected ==");
	expect_refused("pid = 1", "at '= 1'");
	expect_refused("pid == 1 port == 2", "expected && or || at 'port == 2'");
	expect_refused("(pid == 1", "')'");
	expect_refused("name == 'a", "closing quote");
	expect_refused("pid == 12abc", "'12abc' is not");
	expect_refused("pid == 99999999999999999999", "is not");
	expect_refused("pid ~ '1*'", "for strings");
	expect_refused("name > 1", "is a string");
	expect_refused("address == 'text'", "not recorded");
	expect_refused("prot == 1", "did you mean 'port'?");
}

static void limits_hold_exactly(void **state)
{
	g_autofree char *most = repeat("port == 1 || ", FILTER_TESTS_MAX - 1, "port == 443");
	g_autofree char *too_many = repeat("port == 1 || ", FILTER_TESTS_MAX, "port == 443");
	g_autofree char *too_deep = repeat("(", FILTER_DEPTH_MAX + 1, "");
	g_autofree char *too_long = repeat("!", FILTER_TEXT_MAX, "pid == 1");
	g_autofree char *string = repeat("a", FILTER_TOKENS_MAX, "");
	g_autofree char *long_string = g_strconcat("name == ", string, NULL);

	expect(most, true);
	expect_refused(too_many, "at most 64 comparisons");
	expect_refused(too_deep, "at most 32 deep");
	expect_refused(too_long, "at most 8192");
	expect_refused(long_string, "at most 511");
	long_string[strlen(long_string) - 1] = '\0';
	expect(long_string, false);
	expect_refused("name ~ [a][a][a][a][a][a][a][a][a]", "at most 8");
}

static bool random_chain(GRand *random, GString *text, int depth)
{
	bool any = false, all = true;

	for (int left = g_rand_int_range(random, 1, 4); left; left--) {
		bool negated = g_rand_boolean(random), value = g_rand_boolean(random);

		g_string_append(text, negated ? "!" : "");
		if (depth && g_rand_boolean(random)) {
			g_string_append_c(text, '(');
			value = random_chain(random, text, depth - 1);
			g_string_append_c(text, ')');
		} else {
			g_string_append(text, value ? "port >= 443" : "name == no");
		}
		all &= value != negated;
		if (left > 1 && g_rand_boolean(random)) {
			g_string_append(text, " || ");
			any |= all;
			all = true;
		} else if (left > 1) {
			g_string_append(text, " && ");
		}
	}
	return any || all;
}

static void logic_follows_the_precedence_of_c(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int i = 0; i < 3000; i++) {
		g_autoptr(GString) text = g_string_new(NULL);
		bool expected = random_chain(random, text, 2);

		expect(text->str, expected);
	}
}

static void globs_agree_with_fnmatch(void **state)
{
	static const char *const pieces[] = { "a", "b",	    "*",    "*",    "?",
					      "-", "[a-c]", "[!a]", "[]-]", "\\*" };
	g_autoptr(GRand) random = g_rand_new_with_seed(2);
	int matches = 0;

	for (int i = 0; i < 20000; i++) {
		g_autoptr(GString) pattern = g_string_new(NULL);
		struct record raw = { .path = 24 << 16 | 40 };
		g_autofree char *text = NULL;
		bool expected;

		for (int n = g_rand_int_range(random, 0, 7); n; n--)
			g_string_append(pattern, pieces[g_rand_int(random) % G_N_ELEMENTS(pieces)]);
		for (int n = g_rand_int_range(random, 0, 20); n; n--)
			raw.text[n - 1] = "aaabbc*]-"[g_rand_int_range(random, 0, 9)];
		text = g_strdup_printf("path ~ '%s'", pattern->str);
		expected = fnmatch(pattern->str, raw.text, 0) == 0;
		matches += expected;
		if (evaluate(text, sample, &raw, sizeof(raw)) != expected)
			fail_msg("%s on '%s' should be %d", text, raw.text, expected);
	}
	assert_true(matches > 1000);
}

static void ids_of_tasks_are_recognised(void **state)
{
	assert_true(filter_compares_tids("port == 1 && pid == 5", sample));
	assert_true(filter_compares_tids("common_pid == 5", NULL));
	assert_false(filter_compares_tids("pid != 0 && port == 5", sample));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_keep_their_size_and_sign),
		cmocka_unit_test(every_event_has_a_task_and_a_cpu),
		cmocka_unit_test(strings_end_with_their_field),
		cmocka_unit_test(syscalls_have_names),
		cmocka_unit_test(a_syscalls_narrow_arguments_ignore_the_upper_half),
		cmocka_unit_test(a_comparison_is_left_out_where_its_field_is_missing),
		cmocka_unit_test(mistakes_are_named),
		cmocka_unit_test(limits_hold_exactly),
		cmocka_unit_test(logic_follows_the_precedence_of_c),
		cmocka_unit_test(globs_agree_with_fnmatch),
		cmocka_unit_test(ids_of_tasks_are_recognised),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
