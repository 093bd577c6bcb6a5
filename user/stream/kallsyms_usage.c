// SPDX-License-Identifier: GPL-2.0
#include <event-parse.h>

#include "stream/field.h"
#include "stream/kallsyms_usage.h"

#define RECENT_ADDRESSES 4096

struct kallsyms_usage {
	struct kallsyms *kallsyms;
	GHashTable *used;  /* of struct kernel_symbol */
	GString *lines;	   /* not yet taken */
	GPtrArray *fields; /* by type index: a GArray of the fields that may point to code */
	u64 recent[RECENT_ADDRESSES];
};

static void free_fields(void *fields)
{
	if (fields)
		g_array_unref(fields);
}

struct kallsyms_usage *kallsyms_usage__new(struct kallsyms *kallsyms)
{
	struct kallsyms_usage *usage = g_new0(struct kallsyms_usage, 1);

	usage->kallsyms = kallsyms;
	usage->used = g_hash_table_new(NULL, NULL);
	usage->lines = g_string_new(NULL);
	usage->fields = g_ptr_array_new_with_free_func(free_fields);
	return usage;
}

void kallsyms_usage__free(struct kallsyms_usage *usage)
{
	if (!usage)
		return;
	g_hash_table_unref(usage->used);
	g_string_free(usage->lines, true);
	g_ptr_array_unref(usage->fields);
	g_free(usage);
}

static void use_address(struct kallsyms_usage *usage, u64 address)
{
	u64 *recent = &usage->recent[(address ^ address >> 12) % RECENT_ADDRESSES];
	const struct kernel_symbol *symbol;

	if (!is_kernel_address(address) || *recent == address)
		return;
	*recent = address;
	symbol = kallsyms__find(usage->kallsyms, address);
	if (symbol && g_hash_table_add(usage->used, (void *)symbol))
		g_string_append_printf(usage->lines, "%llx %llx %s%s%s\n", symbol->start,
				       symbol->size, symbol->name, symbol->module ? " " : "",
				       symbol->module ?: "");
}

static bool prints_symbols(const struct event_type *type)
{
	return type->format &&
	       g_regex_match_simple("%[-0-9]*p[sSfFB]", type->format_text, G_REGEX_RAW, 0);
}

bool event_type__refers_to_code(const struct event_type *type)
{
	return !type->format || type->attr.sample_type & (PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN) ||
	       prints_symbols(type);
}

/* Any word of a type that prints symbols, since the arguments of a format can be expressions. */
static GArray *find_code_fields(const struct event_type *type)
{
	GArray *fields = g_array_new(false, false, sizeof(struct field));

	if (!prints_symbols(type))
		return fields;
	for (const struct tep_format_field *format = type->format->format.fields; format;
	     format = format->next) {
		struct field field = field__from_format(format);

		if (field.size == sizeof(u64)) {
			g_array_append_val(fields, field);
		} else if (!field.is_dynamic && format->elementsize == sizeof(u64)) {
			u32 count = field.size / sizeof(u64);

			for (field.size = sizeof(u64); count--; field.offset += sizeof(u64))
				g_array_append_val(fields, field);
		}
	}
	return fields;
}

void kallsyms_usage__add(struct kallsyms_usage *usage, const struct event *sample)
{
	u32 index = sample->type->index;
	const GArray *fields;

	if (index >= usage->fields->len)
		g_ptr_array_set_size(usage->fields, index + 1);
	if (!usage->fields->pdata[index])
		usage->fields->pdata[index] = find_code_fields(sample->type);
	fields = usage->fields->pdata[index];

	use_address(usage, sample->ip);
	for (u32 i = 0; i < sample->stack_size; i++)
		use_address(usage, sample->stack[i]);
	for (u32 i = 0; i < sample->branch_count; i++) {
		use_address(usage, sample->branches[i].from);
		use_address(usage, sample->branches[i].to);
	}
	for (u32 i = 0; i < fields->len; i++)
		use_address(usage, field__number(&g_array_index(fields, struct field, i), sample));
}

void kallsyms_usage__take(struct kallsyms_usage *usage, GString *out)
{
	g_string_append_len(out, usage->lines->str, usage->lines->len);
	g_string_truncate(usage->lines, 0);
}
