// SPDX-License-Identifier: GPL-2.0
#include "views/tally.h"

static void free_slots(void *object)
{
	struct slots *slots = object;

	for_each_item(void, item, slots->items) {
		if (item && slots->clear)
			slots->clear(item);
		g_free(item);
	}
	g_ptr_array_unref(slots->items);
	g_free(slots);
}

struct slots *slots__new(struct pass *pass, size_t item_size, GDestroyNotify clear)
{
	struct slots *slots = g_new(struct slots, 1);

	*slots = (struct slots){ g_ptr_array_sized_new(16), item_size, clear };
	return pass__own(pass, slots, free_slots);
}

void *slots__add(struct slots *slots, u32 index)
{
	if (index >= slots->items->len)
		g_ptr_array_set_size(slots->items, (int)index + 1);
	return slots->items->pdata[index] = g_malloc0(slots->item_size);
}

static guint hash_key(const void *item)
{
	const struct tally_key *key = item;
	const u64 golden = 0x9e3779b97f4a7c15;

	return ((uintptr_t)key->owner * golden + key->detail) * golden >> 32;
}

static gboolean keys_equal(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct tally_key));
}

struct tally *tally__new(struct pass *pass, size_t item_size, GDestroyNotify clear)
{
	struct tally *tally = pass__alloc(pass, sizeof(*tally));

	tally->slots = slots__new(pass, item_size, clear);
	tally->index = pass__own(pass, g_hash_table_new(hash_key, keys_equal),
				 (GDestroyNotify)g_hash_table_unref);
	return tally;
}

void *tally__get(struct tally *tally, const void *owner, u64 detail)
{
	struct tally_key key = { owner, detail };
	struct tally_key *item = g_hash_table_lookup(tally->index, &key);

	if (!item) {
		item = slots__add(tally->slots, tally->slots->items->len);
		*item = key;
		g_hash_table_add(tally->index, item);
	}
	return item;
}

struct tally *portions__new(struct pass *pass)
{
	return tally__new(pass, sizeof(struct portion), NULL);
}

void portions__add(struct tally *portions, struct portion **list, const char *name, u64 amount)
{
	struct portion *portion = tally__get(portions, list, (uintptr_t)name);

	if (!portion->name) {
		portion->name = name;
		portion->next = *list;
		*list = portion;
	}
	portion->amount += amount;
}

static int compare_portions(const void *left, const void *right)
{
	const struct portion *a = left, *b = right;

	return COMPARE(b->amount, a->amount) ?: strcmp(a->name, b->name);
}

void table__put_portions(struct table *table, const struct portion *list, u32 limit)
{
	g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(*list));
	u64 rest = 0;

	for (; list; list = list->next)
		g_array_append_vals(sorted, list, 1);
	g_array_sort(sorted, compare_portions);
	table__put_nothing(table);
	for (u32 i = 0; i < sorted->len; i++) {
		const struct portion *portion = &g_array_index(sorted, struct portion, i);

		if (i < limit)
			table__add_part(table, portion->name, portion->amount);
		else
			rest += portion->amount;
	}
	if (rest)
		table__add_part(table, "others", rest);
}
