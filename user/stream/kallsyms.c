// SPDX-License-Identifier: GPL-2.0
#include "stream/kallsyms.h"

#include <stdlib.h>

#include "base/text.h"
#include "stream/running_kernel.h"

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
