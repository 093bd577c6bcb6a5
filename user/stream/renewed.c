// SPDX-License-Identifier: GPL-2.0
#include "stream/renewed.h"

#include "stream/expand_profile.h"

struct search {
	GHashTable *seen; /* times of first records, mixed with their addresses */
	GPtrArray *found;
};

static void add_if_renewed(void *context, const struct record *record)
{
	const struct search *search = context;
	struct renewed_mapping *renewed;
	u64 key;

	if (!record->values[MAPPING_SINCE])
		return;
	key = record->values[MAPPING_SINCE] ^ record->values[MAPPING_START] << 28;
	if (!g_hash_table_add(search->seen, GSIZE_TO_POINTER(key)))
		return;
	renewed = g_malloc0(sizeof(*renewed) + MAPPING_ROOM(record->size));
	expand_mapping(record, &renewed->event, (u8 *)renewed->room);
	renewed->task = *record->current;
	renewed->event.time = record->values[MAPPING_SINCE];
	renewed->event.task = &renewed->task;
	g_ptr_array_add(search->found, renewed);
}

int renewed_mappings_find(struct snapshot *snapshot, GPtrArray *found)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	if (!snapshot->census->gone[TYPE_MAPPINGS])
		return 0;
	return snapshot__visit_tracking(snapshot, TYPE_MAPPINGS, add_if_renewed,
					&(struct search){ seen, found });
}
