// SPDX-License-Identifier: GPL-2.0
#include "base/compare.h"
#include "stream/symtab.h"

#include <stdlib.h>

struct symtab *symtab__new(void)
{
	struct symtab *symtab = g_new0(struct symtab, 1);

	symtab->entries = g_array_new(false, false, sizeof(struct symtab_entry));
	symtab->names = g_string_chunk_new(16 * KIB);
	return symtab;
}

void symtab__free(struct symtab *symtab)
{
	if (!symtab)
		return;
	g_array_unref(symtab->entries);
	g_string_chunk_free(symtab->names);
	g_free(symtab);
}

void symtab__add(struct symtab *symtab, const struct symtab_entry *entry)
{
	struct symtab_entry copy = *entry;

	copy.name = g_string_chunk_insert(symtab->names, entry->name);
	if (entry->module)
		copy.module = g_string_chunk_insert_const(symtab->names, entry->module);
	g_array_append_val(symtab->entries, copy);
}

static int by_start_and_rank(const void *left, const void *right)
{
	const struct symtab_entry *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return COMPARE(a->rank, b->rank);
}

void symtab__sort(struct symtab *symtab)
{
	u32 count = symtab->entries->len, kept = 0;

	g_array_sort(symtab->entries, by_start_and_rank);
	for (u32 i = 0; i < count; i++) {
		struct symtab_entry entry = *symtab__at(symtab, i);
		u64 next = i + 1 < count ? symtab__at(symtab, i + 1)->start : G_MAXUINT64;

		entry.size = MIN(entry.size, next - entry.start);
		if (entry.size)
			*symtab__at(symtab, kept++) = entry;
	}
	g_array_set_size(symtab->entries, kept);
}

static int compare_address(const void *key, const void *item)
{
	const struct symtab_entry *entry = item;
	u64 address = *(const u64 *)key;

	return address < entry->start ? -1 : address - entry->start >= entry->size;
}

const struct symtab_entry *symtab__find(const struct symtab *symtab, u64 address)
{
	if (!symtab->entries->len || address < symtab__at(symtab, 0)->start)
		return NULL;
	return bsearch(&address, symtab->entries->data, symtab->entries->len,
		       sizeof(struct symtab_entry), compare_address);
}
