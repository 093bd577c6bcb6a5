// SPDX-License-Identifier: GPL-2.0
#include "perfdata/tracing.h"

static const char magic[] = { 0x17, 0x08, 0x44, 't', 'r', 'a', 'c', 'i', 'n', 'g' };

/* perf does not use the ring buffer's page header, but fails if there is none. */
static const char minimal_header_page[] =
	"\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
	"\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
	"\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n";

static void free_format(void *item)
{
	struct perf_format *format = item;

	g_free(format->system);
	g_free(format->text);
	g_free(format);
}

void perf_tracing__init(struct perf_tracing *tracing)
{
	*tracing = (struct perf_tracing){ .formats = g_ptr_array_new_with_free_func(free_format) };
}

void perf_tracing__clear(struct perf_tracing *tracing)
{
	g_free(tracing->header_page);
	g_free(tracing->printk_formats);
	g_ptr_array_unref(tracing->formats);
}

void perf_tracing__add_format(struct perf_tracing *tracing, char *system, char *text)
{
	struct perf_format *format = g_new(struct perf_format, 1);

	format->system = system;
	format->text = text;
	g_ptr_array_add(tracing->formats, format);
}

static int read_system(struct perf_tracing *tracing, struct cursor *cursor, const char *system)
{
	u32 count = cursor__u32(cursor);

	if (count > PERF_MAX_ATTRS - tracing->formats->len || strlen(system) > NAME_MAX)
		return fail_damaged("its tracing data claims %u formats for '%.32s'", count,
				    system);
	while (count-- && !cursor->overrun)
		perf_tracing__add_format(tracing, g_strdup(system),
					 cursor__dup(cursor, cursor__u64(cursor)));
	return 0;
}

int perf_tracing__read(struct perf_tracing *tracing, struct cursor *cursor)
{
	const char *start = cursor__take(cursor, sizeof(magic), 1);
	struct {
		u8 is_big_endian;
		u8 long_size;
	} machine;
	int err;

	if (!start || memcmp(start, magic, sizeof(magic)) != 0)
		return fail_damaged("its tracing data does not begin as it should");
	if (tracing->header_page)
		return fail_damaged("it has tracing data twice");
	cursor__string(cursor); /* the version: later ones only append */
	cursor__copy(cursor, &machine, sizeof(machine));
	tracing->page_size = cursor__u32(cursor);
	cursor__string(cursor);
	tracing->header_page = cursor__dup(cursor, cursor__u64(cursor));
	cursor__string(cursor);
	cursor__take(cursor, cursor__u64(cursor), 1); /* header_event */

	err = read_system(tracing, cursor, "ftrace");
	for (u32 left = cursor__u32(cursor); left && !err && !cursor->overrun; left--)
		err = read_system(tracing, cursor, cursor__string(cursor));
	if (err)
		return err;
	cursor__take(cursor, cursor__u32(cursor), 1); /* kallsyms */
	tracing->printk_formats = cursor__dup(cursor, cursor__u32(cursor));
	return cursor->overrun ? fail_damaged("its tracing data ends too soon") : 0;
}

static void append_name(GString *out, const char *name)
{
	append_bytes(out, name, strlen(name) + 1);
}

static void append_file(GString *out, const char *text)
{
	append_value(out, u64, strlen(text));
	g_string_append(out, text);
}

void perf_tracing__write(const struct perf_tracing *tracing, GString *out)
{
	const char *printk_formats = tracing->printk_formats ?: "";
	bool has_header_page = tracing->header_page && *tracing->header_page;

	append_bytes(out, magic, sizeof(magic));
	append_name(out, "0.6");
	append_value(out, u8, G_BYTE_ORDER == G_BIG_ENDIAN);
	append_value(out, u8, sizeof(long));
	append_value(out, u32, tracing->page_size);
	append_name(out, "header_page");
	append_file(out, has_header_page ? tracing->header_page : minimal_header_page);
	append_name(out, "header_event");
	append_file(out, "");
	append_value(out, u32, 0); /* formats of the ftrace system */

	/* Readers keep no table of systems, so each format can be a system of its own. */
	append_value(out, u32, tracing->formats->len);
	for_each_item(struct perf_format, format, tracing->formats) {
		append_name(out, format->system);
		append_value(out, u32, 1);
		append_file(out, format->text);
	}
	append_value(out, u32, 0); /* kallsyms */
	append_value(out, u32, strlen(printk_formats));
	g_string_append(out, printk_formats);
	append_file(out, ""); /* saved_cmdlines */
}
