// SPDX-License-Identifier: GPL-2.0
#include <json.h>
#include <stdlib.h>
#include <time.h>

#include "output/append.h"
#include "output/listing.h"
#include "stream/note.h"
#include "unit.h"

#define MARK_AT 1
#define GAP_AT 2

/* Samples of a counter, a third of a second apart, with one mark and one gap among them. */
struct ticks {
	struct source source;
	struct note_sample mark;
	struct event event;
	u32 next, count;
};

static const struct task worker = { .pid = 7, .tid = 8, .comm = "worker" };

static u64 time_of(u32 tick)
{
	return NSEC_PER_SEC + tick * (NSEC_PER_SEC / 3);
}

static int next_tick(struct source *source, const struct event **ret)
{
	struct ticks *ticks = (struct ticks *)source;
	u32 tick = ticks->next++;

	ticks->event = (struct event){ .time = time_of(tick),
				       .cpu = 1,
				       .task = &worker,
				       .type = source->info->types->pdata[0],
				       .period = tick };
	if (tick == GAP_AT)
		ticks->event = (struct event){
			.kind = EVENT_GAP, .time = time_of(tick), .cpu = 1, .lost = 42
		};
	*ret = tick != MARK_AT ? &ticks->event
			       : note_sample__fill(&ticks->mark, source->info,
						   source->info->notes->pdata[0]);
	return tick < ticks->count;
}

static void free_ticks(struct source *source)
{
	trace_info__free(source->info);
	g_free(source);
}

static struct stream *open_ticks(u32 count)
{
	struct note mark = { .time = time_of(MARK_AT), .text = "go", .task = worker };
	struct trace_info *info = trace_info__new();
	struct ticks *ticks = g_new0(struct ticks, 1);
	struct event_type *type;
	struct stream *stream;

	ticks->source = (struct source){ .info = info, .next = next_tick, .free = free_ticks };
	ticks->count = count;
	info->host = g_strdup("db1");
	info->has_wall_clock = true;
	info->possible_cpus = 2;
	info->first_time = time_of(0);
	info->last_time = time_of(count);
	assert_int_equal(
		trace_info__add_type(info, "cycles", NULL, &(struct perf_event_attr){ 0 }, &type),
		0);
	trace_info__add_note(info, &mark);
	assert_int_equal(trace_info__add_note_types(info, false), 0);
	assert_int_equal(
		stream__new(&ticks->source, &(struct selection){ 0 }, STREAM_SELECTED, &stream), 0);
	return stream;
}

static char *list(enum line_format format, u32 count, u32 threads)
{
	OWNED(stream) struct stream *stream = open_ticks(count);
	struct listing listing = { .format = format, .threads = threads };
	u64 samples = 0;
	size_t size;
	char *text;

	listing.out = open_memstream(&text, &size);
	assert_int_equal(listing__write(&listing, stream, &samples), 0);
	assert_int_equal(samples, count - 1);
	fclose(listing.out);
	return text;
}

static void test_text(void **state)
{
	g_autofree char *text = list(LINE_TEXT, 3, 0);

	assert_string_equal(
		text,
		"1970-01-01 00:00:01.000000 [001] worker              7/8 cycles: period=0\n"
		"1970-01-01 00:00:01.333333 [000] worker              7/8 bpfpersist:mark: go\n"
		"1970-01-01 00:00:01.666666 [001] --- gap: 42 events lost ---\n");
}

static void test_ftrace(void **state)
{
	g_autofree char *text = list(LINE_FTRACE, 3, 0);

	assert_string_equal(
		text,
		"          worker-8       (      7) [001] .... 1.000000: cycles: period=0\n"
		"          worker-8       (      7) [000] .... 1.333333: tracing_mark_write: I|7|go\n"
		"CPU:1 [LOST 42 EVENTS]\n");
}

static void test_a_gap_in_json_has_the_columns_of_an_event(void **state)
{
	g_autofree char *text = list(LINE_JSON, 3, 0);

	assert_string_equal(
		strstr(text, "{\"time_ns\":1666666666"),
		"{\"time_ns\":1666666666,\"wall\":\"1970-01-01T00:00:01.666666666Z\",\"host\":\"db1\","
		"\"cpu\":1,\"pid\":null,\"tid\":null,\"comm\":null,\"event\":\"bpfpersist:gap\","
		"\"fields\":{\"lost\":42},\"stack\":[]}\n");
}

static void test_threads_change_no_byte(void **state)
{
	for (enum line_format format = LINE_TEXT; format <= LINE_FTRACE; format++) {
		g_autofree char *alone = list(format, 30000, 0), *together = list(format, 30000, 5);

		assert_int_equal(strcmp(alone, together), 0);
	}
}

static void test_a_full_disk_is_an_error(void **state)
{
	OWNED(stream) struct stream *stream = open_ticks(100000);
	struct listing listing = { .out = fopen("/dev/full", "we"), .threads = 2 };
	u64 samples = 0;

	assert_int_equal(listing__write(&listing, stream, &samples), -ENOSPC);
	assert_in_range(samples, 1, 50000);
	fclose(listing.out);
}

static void test_any_bytes_make_a_safe_json_string(void **state)
{
	static const char *const pieces[] = { "a",	    "\"",     "\\",	  "</script>",
					      "\033[31m",   "\n",     "\x7f",	  "é",
					      "\xc2\x9b",   "\u202e", "\u2028",	  "😀",
					      "\U000e0001", "\xff",   "\xe2\x82", "\xed\xa0\x80" };
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 2000; round++) {
		g_autoptr(GString) bytes = g_string_new(NULL), out = g_string_new(NULL);
		struct json_object *parsed;

		for (int i = 0; i < 4; i++)
			g_string_append(bytes,
					pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
		append_json_string(out, bytes->str, bytes->len);
		g_string_truncate(out, out->len);
		assert_true(g_utf8_validate(out->str, -1, NULL));
		for (const char *at = out->str; *at; at = g_utf8_next_char(at))
			assert_true(*at != '<' && g_unichar_isprint(g_utf8_get_char(at)));
		parsed = json_tokener_parse(out->str);
		assert_non_null(parsed);
		if (g_utf8_validate(bytes->str, -1, NULL))
			assert_string_equal(json_object_get_string(parsed), bytes->str);
		json_object_put(parsed);
	}
}

static void expect_digits_of_printf(u64 value)
{
	g_autofree char *expected =
		g_strdup_printf("%llu %03llu %09llu", value, value % 1000, value % NSEC_PER_SEC);
	g_autoptr(GString) out = g_string_new(NULL);

	append_unsigned(out, value);
	append_char(out, ' ');
	append_digits(out, value, 3);
	append_char(out, ' ');
	append_digits(out, value, 9);
	append_char(out, '\0');
	assert_string_equal(out->str, expected);
}

static void test_numbers_print_as_with_printf(void **state)
{
	for (u64 value = 0; value < 10000; value++) {
		expect_digits_of_printf(value);
		expect_digits_of_printf(value * 10001);
		expect_digits_of_printf(value * 0x9e3779b97f4a7c15 >> value % 64);
	}
	for (u64 power = 1, digits = 1; digits <= 20; power *= 10, digits++) {
		expect_digits_of_printf(power - 1);
		expect_digits_of_printf(power);
	}
	expect_digits_of_printf(G_MAXUINT64);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_text),
		cmocka_unit_test(test_ftrace),
		cmocka_unit_test(test_a_gap_in_json_has_the_columns_of_an_event),
		cmocka_unit_test(test_threads_change_no_byte),
		cmocka_unit_test(test_a_full_disk_is_an_error),
		cmocka_unit_test(test_any_bytes_make_a_safe_json_string),
		cmocka_unit_test(test_numbers_print_as_with_printf),
	};

	g_setenv("TZ", "UTC", true);
	tzset();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
