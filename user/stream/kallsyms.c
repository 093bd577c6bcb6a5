// SPDX-License-Identifier: GPL-2.0
#include "stream/kallsyms.h"

#include <event-parse.h>
#include <stdlib.h>

#include "base/text.h"
#include "stream/field.h"
#include "stream/running_kernel.h"

#define RECENT_ADDRESSES 4096

struct kallsyms {
	bool is_running;
	size_t is_loaded;
	struct symtab *symtab;
	struct kernel_symbol *symbols; /* one for each entry of the symtab */
	GArray *maps;
};

struct kallsyms *kallsyms__new(void)
{
	struct kallsyms *kallsyms = g_new0(struct kallsyms, 1);

	kallsyms->symtab = symtab__new();
	kallsyms->maps = g_array_new(false, false, sizeof(struct mapping));
	return kallsyms;
}

void kallsyms__free(struct kallsyms *kallsyms)
{
	if (!kallsyms)
		return;
	symtab__free(kallsyms->symtab);
	g_free(kallsyms->symbols);
	g_array_unref(kallsyms->maps);
	g_free(kallsyms);
}

void kallsyms__use_running(struct kallsyms *kallsyms)
{
	kallsyms->is_running = true;
}

/* Each line is "START SIZE NAME[ MODULE]", the numbers in hex. Later words are for the future. */
void kallsyms__add_saved(struct kallsyms *kallsyms, const char *text, size_t size)
{
	g_autofree char *copy = g_strndup(text, size);
	char *rest = copy, *line;

	while (!kallsyms->is_loaded && (line = strsep(&rest, "\n"))) {
		g_autofree char *printable = text_printable(line);
		g_auto(GStrv) words = g_strsplit(printable, " ", 5);
		guint64 start, length;

		if (g_strv_length(words) < 3 ||
		    !g_ascii_string_to_unsigned(words[0], 16, 0, G_MAXUINT64, &start, NULL) ||
		    !g_ascii_string_to_unsigned(words[1], 16, 0, G_MAXUINT64, &length, NULL))
			continue;
		symtab__add(kallsyms->symtab, &(struct symtab_entry){ .start = start,
								      .size = length,
								      .name = words[2],
								      .module = words[3] });
	}
}

void kallsyms__add_map(struct kallsyms *kallsyms, const struct mapping *map)
{
	struct mapping copy = *map;

	copy.path = g_string_chunk_insert(kallsyms->symtab->names, map->path);
	g_array_append_val(kallsyms->maps, copy);
}

static bool is_kernel_map(const struct mapping *map)
{
	return g_str_has_prefix(map->path, KERNEL_MAP_PATH);
}

static bool is_same_code(const struct mapping *saved, const struct mapping *running)
{
	if (is_kernel_map(saved) != is_kernel_map(running))
		return false;
	if (saved->build_id_size)
		return saved->build_id_size == running->build_id_size &&
		       memcmp(saved->build_id, running->build_id, saved->build_id_size) == 0;
	/* perf's pipe layout has no build ids. Another build or boot would lie elsewhere. */
	return saved->start == running->start && saved->length == running->length;
}

/* Takes the running kernel's symbols for the saved maps that hold the same code. */
static void borrow_running_symbols(struct kallsyms *kallsyms)
{
	g_autoptr(GArray) maps = g_array_new(false, false, sizeof(struct mapping));
	g_autoptr(GHashTable) shifts =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	OWNED(symtab) struct symtab *running = symtab__new();

	running_kernel_read(running, maps);
	for (u32 i = 0; i < maps->len; i++) {
		const struct mapping *now = &g_array_index(maps, struct mapping, i);

		for (u32 j = 0; j < kallsyms->maps->len; j++) {
			const struct mapping *then =
				&g_array_index(kallsyms->maps, struct mapping, j);
			u64 shift =
				i ? then->start - now->start : then->file_offset - now->file_offset;

			if (is_same_code(then, now))
				g_hash_table_insert(
					shifts,
					g_strndup(now->path + 1, i ? strlen(now->path) - 2 : 0),
					g_memdup2(&shift, sizeof(shift)));
		}
	}
	for (u32 i = 0; i < running->entries->len; i++) {
		struct symtab_entry entry = *symtab__at(running, i);
		const u64 *shift = g_hash_table_lookup(shifts, entry.module ?: "");

		if (!shift)
			continue;
		entry.start += *shift;
		symtab__add(kallsyms->symtab, &entry);
	}
}

static void load(struct kallsyms *kallsyms)
{
	struct symtab *symtab = kallsyms->symtab;

	if (!g_once_init_enter(&kallsyms->is_loaded))
		return;
	if (kallsyms->is_running) {
		running_kernel_read(symtab, kallsyms->maps);
	} else {
		if (!symtab->entries->len && kallsyms->maps->len)
			borrow_running_symbols(kallsyms);
		symtab__sort(symtab);
	}
	kallsyms->symbols = g_new(struct kernel_symbol, symtab->entries->len);
	for (u32 i = 0; i < symtab->entries->len; i++) {
		const struct symtab_entry *entry = symtab__at(symtab, i);

		kallsyms->symbols[i] = (struct kernel_symbol){ entry->start, entry->size,
							       entry->name, entry->module };
	}
	g_once_init_leave(&kallsyms->is_loaded, 1);
}

const GArray *kallsyms__maps(struct kallsyms *kallsyms)
{
	if (kallsyms->is_running)
		load(kallsyms);
	return kallsyms->maps;
}

const struct kernel_symbol *kallsyms__find(struct kallsyms *kallsyms, u64 address)
{
	const struct symtab_entry *entry;

	if (!is_kernel_address(address))
		return NULL;
	load(kallsyms);
	entry = symtab__find(kallsyms->symtab, address);
	return entry ? &kallsyms->symbols[symtab__index(kallsyms->symtab, entry)] : NULL;
}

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
