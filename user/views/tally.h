/* SPDX-License-Identifier: GPL-2.0 */
/* Where a view keeps its sums. Items start as zeros, never move, and go with the pass. */
#pragma once

#include "views/pass.h"
#include "views/table.h"

/* An item for each thread, group or stack, by its dense index. */
struct slots {
	GPtrArray *items; /* NULL where there is none yet */
	size_t item_size;
	GDestroyNotify clear;
};

/* `clear` frees what an item points to, and may be NULL. */
struct slots *slots__new(struct pass *pass, size_t item_size, GDestroyNotify clear);
void *slots__add(struct slots *slots, u32 index);

static inline void *slots__find(const struct slots *slots, u32 index)
{
	return index < slots->items->len ? slots->items->pdata[index] : NULL;
}

static inline void *slots__get(struct slots *slots, u32 index)
{
	return slots__find(slots, index) ?: slots__add(slots, index);
}

/* The first member of each item of a tally. */
struct tally_key {
	const void *owner;
	u64 detail;
};

/* An item for each pair of an object and a number. */
struct tally {
	struct slots *slots; /* in order of first use */
	GHashTable *index;
};

struct tally *tally__new(struct pass *pass, size_t item_size, GDestroyNotify clear);
void *tally__get(struct tally *tally, const void *owner, u64 detail);

#define for_each_tallied(type, item, tally) for_each_item(type, item, (tally)->slots->items)

/* An item's amount, broken down by name: a list that starts as NULL. */
struct portion {
	struct tally_key key;
	const char *name;
	u64 amount;
	struct portion *next;
};

/* One serves any number of lists. */
struct tally *portions__new(struct pass *pass);
/* Names are told apart by their addresses, and must outlive the pass. */
void portions__add(struct tally *portions, struct portion **list, const char *name, u64 amount);
/* Puts a CELL_PARTS with the largest few. */
void table__put_portions(struct table *table, const struct portion *list, u32 limit);
