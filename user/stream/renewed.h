/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tracking pool may wrap sooner than the events' pool. A mapping that stays in use is written
 * again meanwhile, with the time of its first record, and so still serves the earlier events.
 */
#pragma once

#include "pinned/snapshot.h"
#include "stream/event.h"

struct renewed_mapping {
	struct event event; /* as expand_mapping() makes it, but at the time of the first record */
	struct task task;
	u64 room[];
};

/* Adds a struct renewed_mapping for each, to be freed with g_free(). */
int renewed_mappings_find(struct snapshot *snapshot, GPtrArray *found);
