/* SPDX-License-Identifier: GPL-2.0 */
/* Named address ranges: the symbols of a binary, of a JIT runtime or of the kernel. */
#pragma once

#include "base/base.h"

struct symtab_entry {
	u64 start;
	u64 size;
	const char *name;
	const char *module;
	u32 rank; /* of entries with one start, the highest stays; on a tie, the last added */
};

struct symtab {
	GArray *entries; /* of struct symtab_entry */
	GStringChunk *names;
};

struct symtab *symtab__new(void);
void symtab__free(struct symtab *symtab);
DEFINE_OWNED(symtab)

/* Copies the strings. */
void symtab__add(struct symtab *symtab, const struct symtab_entry *entry);
/* Between the last addition and the first look-up. No entry then reaches past the next. */
void symtab__sort(struct symtab *symtab);
/* NULL if no entry covers the address. */
const struct symtab_entry *symtab__find(const struct symtab *symtab, u64 address);

static inline struct symtab_entry *symtab__at(const struct symtab *symtab, u32 index)
{
	return &g_array_index(symtab->entries, struct symtab_entry, index);
}

static inline u32 symtab__index(const struct symtab *symtab, const struct symtab_entry *entry)
{
	return entry - symtab__at(symtab, 0);
}
