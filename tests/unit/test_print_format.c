// SPDX-License-Identifier: GPL-2.0
/* Given a file of a kernel's formats, this compares each with libtraceevent's printer instead. */
#include <event-parse.h>
#include <stdio.h>

#include "output/print_format.h"
#include "output/print_term.h"
#include "output/record.h"
#include "stream/devices.h"
#include "unit.h"

#define RECORD_SIZE 2048
#define DYNAMIC_START 1024

struct sample {
	u8 common[8];
	s32 error;
	u32 dev;
	u64 value;
	[[gnu::nonstring]] char name[8];
	u8 address[4];
	u32 path;
	char tail[8];
};

static const struct sample sample = {
	.error = -5,
	.dev = 254 << 20 | 1,
	.value = 0x15,
	.name = "12345678",
	.address = { 10, 0, 0, 1 },
	.path = 8 << 16 | offsetof(struct sample, tail),
	.tail = "/a\033\"\xff",
};

static struct event_type *add_type(struct trace_info *info, const char *name, const char *text)
{
	struct event_type *type;

	assert_int_equal(
		trace_info__add_type(info, name, text, &(struct perf_event_attr){ 0 }, &type), 0);
	return type;
}

typedef void record_method(const struct record_printer *, const struct event *, GString *);

static void check(record_method *method, u32 size, const char *print_format, const char *expected)
{
	OWNED(trace_info) struct trace_info *info = trace_info__new();
	g_autofree char *text =
		g_strconcat("name: sample\nID: 1\nformat:\n"
			    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
			    "\tfield:int error;\toffset:8;\tsize:4;\tsigned:1;\n"
			    "\tfield:dev_t dev;\toffset:12;\tsize:4;\tsigned:0;\n"
			    "\tfield:u64 value;\toffset:16;\tsize:8;\tsigned:0;\n"
			    "\tfield:char name[8];\toffset:24;\tsize:8;\tsigned:0;\n"
			    "\tfield:__u8 address[4];\toffset:32;\tsize:4;\tsigned:0;\n"
			    "\tfield:__data_loc char[] path;\toffset:36;\tsize:4;\tsigned:0;\n\n"
			    "print fmt: ",
			    print_format, "\n", NULL);
	g_autofree u8 *raw = g_memdup2(&sample, size);
	g_autoptr(GString) out = g_string_new(NULL);
	OWNED(record_printer) struct record_printer *printer = NULL;

	info->printk_formats = g_strdup("0x15 : \"constant\"\n");
	trace_info__add_device(info, sample.dev, "vda1");
	printer = record_printer__new(info, add_type(info, "test:sample", text), true);
	method(printer, &(struct event){ .raw = raw, .raw_size = size }, out);
	assert_string_equal(g_string_truncate(out, out->len)->str, expected);
}

static void check_text(const char *print_format, const char *expected)
{
	check(record_printer__text, sizeof(sample), print_format, expected);
}

static void test_integers_print_as_in_printf(void **state)
{
	check_text("\"%5llu|%-5llu|%05llx|%#llx|%#06llx|%llo|%.4llu%%\", REC->value, REC->value, "
		   "REC->value, REC->value, REC->value, REC->value, REC->value",
		   "   21|21   |00015|0x15|0x0015|25|0021%");
	check_text(
		"\"%05d %hhu %hd %c\", REC->error * 1, REC->error * 1, REC->error * 1, REC->value + 44",
		"-0005 251 -5 A");
	check_text("\"%#llx %#llo\", REC->value & 2, REC->value & 2", "0x0 0");
}

/* libtraceevent's own printer takes every field as unsigned. */
static void test_signed_fields_keep_their_sign(void **state)
{
	check_text("\"%s %ld\", REC->error < 0 ? \"failed\" : \"done\", REC->error / 2",
		   "failed -2");
	check_text("\"%s\", __print_symbolic(REC->error, { -4, \"INTR\" }, { -5, \"IO\" })", "IO");
}

static void test_operators_group_as_in_c(void **state)
{
	check_text("\"%llu\", REC->value & (1 | 2 | 4 | 8)", "5");
	check_text("\"%llu %llu\", REC->value - 5 + 1, REC->value / 2 * 2", "17 20");
	check_text("\"%llu %llu\", REC->value - 2 * 3 - 1, 2 * (REC->value + 1)", "14 44");
	check_text("\"%d %d\", !(REC->value & 2) ? 7 : 0, REC->value < (1 ? 30 : 40)", "7 1");
	check_text("\"%s\", REC->value == 21 ? \"a\" : REC->value == 1 ? \"b\" : \"c\"", "a");
	check_text("\"%s\", __print_symbolic(REC->value, { 30 - 10 + 1, \"right\" })", "right");
}

static void test_casts_sizes_and_literals(void **state)
{
	check_text("\"%llu %llu\", (u8)-1, (unsigned char)(REC->value << 4) + 1", "255 81");
	check_text("\"%d %d\", sizeof(REC->name), sizeof(unsigned short)", "8 2");
	check_text("\"a\\t\" \"\\\"%c%s\", REC->value ? 'x' : '-', (void *)0", "a \"x");
}

static void test_arrays_print_as_in_the_kernel(void **state)
{
	check_text("\"%s\", __print_array(REC->address, 4, 1)", "{0xa,0x0,0x0,0x1}");
	check_text("\"%s\", __print_array(REC->address, 9, sizeof(u16))", "{0xa,0x100}");
	check_text("\"%s\", __print_array(REC->address, 0, 1)", "{}");
}

static void test_division_by_zero_gives_zero(void **state)
{
	check_text("\"%llu\", REC->value / REC->address[1]", "0");
}

static void test_strings_stay_text_and_within_their_fields(void **state)
{
	check_text("\"%s|%.3s|%s|%s\", REC->name, REC->name, __get_str(path), REC->value",
		   "12345678|123|/a\\x1b\"\\xff|constant");
}

static void test_numbers_get_their_names(void **state)
{
	check_text("\"%d,%d %d\", REC->dev >> 20, REC->dev & 0xfffff, REC->error", "vda1 -5 (EIO)");
	check_text("\"%s\", __print_symbolic(REC->dev & 3, { IOPRIO_CLASS_RT, \"rt\" })", "rt");
}

static void test_an_unusable_format_prints_fields_by_name(void **state)
{
	const char *fields = "error=-5 (EIO) dev=266338305 (vda1) value=21 name=12345678 "
			     "address=0a000001 path=/a\\x1b\"\\xff";

	check_text("\"%s\", helper(REC->value)", fields);
	check_text("\"%lu\", jiffies - REC->value", fields);
	check_text("\"%lu\", (jiffies) - REC->value", fields);
	check_text("\"%s\", some_string", fields);
	check_text("\"%d %d\", REC->error", fields);
}

static void test_endless_expressions_are_refused(void **state)
{
	static const char *const pieces[] = { "(", "!", "1+", "1?1:", "f(", "{", "(int)", "a[" };
	g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);

	for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++) {
		g_autoptr(GString) text = g_string_new("\nprint fmt: \"%d\", ");

		while (text->len < MIB)
			g_string_append(text, pieces[i]);
		assert_null(term__parse_print_format(g_string_append(text, "1")->str, memory));
	}
}

static void test_json_has_typed_fields(void **state)
{
	check(record_printer__json, sizeof(sample), "\"%p %pI4\", REC->value, REC->address",
	      "\"fields\":{\"error\":-5,\"dev\":266338305,\"value\":\"0x15\",\"name\":\"12345678\","
	      "\"address\":\"10.0.0.1\",\"path\":\"/a\\u001b\\\"\\\\xff\"},\"errno\":\"EIO\","
	      "\"device\":\"vda1\"");
}

static void test_a_short_record_is_not_overrun(void **state)
{
	check(record_printer__text, 26,
	      "\"%s|%s|%pI4|%s\", REC->name, __get_str(path), REC->address, "
	      "__print_hex(REC->name, 100)",
	      "12||0.0.0.0|31 32");
}

/*
 * Keeps clear of where libtraceevent is known to differ from the kernel, or to crash: negative
 * numbers, zeros that it would divide by, and lengths beyond their arrays.
 */
static void make_record(const struct tep_event *format, GRand *random, u8 *record)
{
	u32 dynamic = DYNAMIC_START;

	memset(record, 0, RECORD_SIZE);
	memcpy(record, &(u16){ format->id }, sizeof(u16));
	for (const struct tep_format_field *field = format->format.fields; field;
	     field = field->next) {
		bool is_length = strstr(field->name, "len") || strstr(field->name, "nr") ||
				 strstr(field->name, "num") || strstr(field->name, "size");
		u64 value = 1 + (g_rand_int(random) >> g_rand_int_range(random, 2, 32));
		u32 offset = field->offset, size = field->size;

		if (field->flags & TEP_FIELD_IS_DYNAMIC) {
			value = 32 << 16 | dynamic;
			memcpy(record + offset, &value, sizeof(u32));
			offset = dynamic;
			size = 32;
			dynamic += size;
		}
		if (field->flags & TEP_FIELD_IS_ARRAY) {
			for (u32 i = 0; i + 1 < size; i++)
				record[offset + i] = g_rand_int_range(random, 'a', 'z');
			if (size == 28)
				memcpy(record + offset, &(u16){ value & 1 ? 2 : 10 }, sizeof(u16));
			continue;
		}
		value = is_length ? value % 3 + 1 : size < 4 ? value % 127 + 1 : value;
		memcpy(record + offset, &value, MIN(size, sizeof(value)));
	}
}

static bool prints_the_same(struct trace_info *info, const struct event_type *type,
			    const struct print_format *format, u8 *raw)
{
	struct tep_record record = { .data = raw, .size = RECORD_SIZE };
	g_autoptr(GString) ours = g_string_new(NULL), theirs = NULL;
	struct trace_seq sequence;

	print_format__append(format, &(struct event){ .raw = raw, .raw_size = RECORD_SIZE }, ours);
	g_string_truncate(ours, ours->len);
	trace_seq_init(&sequence);
	tep_print_event(info->tep, &sequence, &record, "%s", TEP_PRINT_INFO);
	trace_seq_terminate(&sequence);
	theirs = g_string_new(g_strdelimit(sequence.buffer, "\n\t", ' '));
	trace_seq_destroy(&sequence);
	if (g_string_equal(ours, theirs))
		return true;
	printf("differs\t%s\t%s\t%s\n", type->name, ours->str, theirs->str);
	return false;
}

/* The file has, for each event, its name on a line, its format, and a form feed. */
static int compare_formats(const char *path)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autofree char *text = NULL;
	g_auto(GStrv) entries = NULL;
	u8 raw[RECORD_SIZE];

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return 1;
	entries = g_strsplit(text, "\f", -1);
	for (char **entry = entries; *entry && **entry; entry++) {
		OWNED(trace_info) struct trace_info *info = trace_info__new();
		g_auto(GStrv) parts = g_strsplit(*entry, "\n", 2);
		struct event_type *type = add_type(info, parts[0], parts[1]);
		OWNED(print_format)
		struct print_format *format = print_format__compile(info, type, false);
		OWNED(record_printer)
		struct record_printer *printer = record_printer__new(info, type, true);
		g_autoptr(GString) out = g_string_new(NULL);
		bool has_peer = !(type->format->flags & TEP_EVENT_FL_FAILED), is_same = format;

		for (int round = 0; has_peer && is_same && round < 10; round++) {
			make_record(type->format, random, raw);
			is_same = prints_the_same(info, type, format, raw);
		}
		if (!format || is_same)
			printf("%s\t%s\n",
			       !format	  ? "by-name"
			       : has_peer ? "same"
					  : "ours",
			       type->name);
		/* For the sanitizers: a record of noise. */
		for (u32 i = 0; i < RECORD_SIZE; i++)
			raw[i] = g_rand_int(random);
		record_printer__text(printer,
				     &(struct event){ .raw = raw, .raw_size = RECORD_SIZE }, out);
		record_printer__json(printer,
				     &(struct event){ .raw = raw, .raw_size = RECORD_SIZE }, out);
	}
	return 0;
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_integers_print_as_in_printf),
		cmocka_unit_test(test_signed_fields_keep_their_sign),
		cmocka_unit_test(test_operators_group_as_in_c),
		cmocka_unit_test(test_casts_sizes_and_literals),
		cmocka_unit_test(test_arrays_print_as_in_the_kernel),
		cmocka_unit_test(test_division_by_zero_gives_zero),
		cmocka_unit_test(test_strings_stay_text_and_within_their_fields),
		cmocka_unit_test(test_numbers_get_their_names),
		cmocka_unit_test(test_an_unusable_format_prints_fields_by_name),
		cmocka_unit_test(test_endless_expressions_are_refused),
		cmocka_unit_test(test_json_has_typed_fields),
		cmocka_unit_test(test_a_short_record_is_not_overrun),
	};

	return argc > 1 ? compare_formats(argv[1]) : cmocka_run_group_tests(tests, NULL, NULL);
}
