// SPDX-License-Identifier: GPL-2.0
#include "stream/renewed.h"

#include "stream/expand_profile.h"

struct search {
	struct profile_expander *expander;
	GHashTable *seen; /* times of first records, mixed with their addresses */
	GPtrArray *found;
};

static void add_if_renewed(void *context, const struct record *record)
{
	const struct search *search = context;
	struct renewed_mapping *renewed;
	struct event event = { 0 };
	size_t path_size;
	u64 key;

	if (!record->values[MAPPING_SINCE])
		return;
	key = record->values[MAPPING_SINCE] ^ record->values[MAPPING_START] << 28;
	if (!g_hash_table_add(search->seen, GSIZE_TO_POINTER(key)))
		return;
	profile_expander__mapping(search->expander, record, &event);
	path_size = strlen(event.mapping->path) + 1;
	renewed = g_malloc(sizeof(*renewed) + path_size);
	*renewed = (struct renewed_mapping){ event, *record->current, *event.mapping };
	renewed->mapping.path = memcpy(renewed + 1, event.mapping->path, path_size);
	renewed->event.time = record->values[MAPPING_SINCE];
	renewed->event.task = &renewed->task;
	renewed->event.mapping = &renewed->mapping;
	g_ptr_array_add(search->found, renewed);
}

int renewed_mappings_find(struct snapshot *snapshot, const struct trace_info *info,
			  GPtrArray *found)
{
	OWNED(profile_expander) struct profile_expander *expander = profile_expander__new(info);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	if (!snapshot->census->gone[TYPE_MAPPINGS])
		return 0;
	return snapshot__visit_tracking(snapshot, TYPE_MAPPINGS, add_if_renewed,
					&(struct search){ expander, seen, found });
}
