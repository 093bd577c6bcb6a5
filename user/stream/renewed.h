/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tracking pool may wrap sooner than the events' pool. A mapping that stays in use is written
 * again meanwhile, with the time of its first record, and so still serves the earlier events.
 */
#pragma once

#include "pinned/snapshot.h"
#include "stream/info.h"

struct renewed_mapping {
	struct event event; /* at the time of the first record */
	struct task task;
	struct mapping mapping;
};

/* Adds a struct renewed_mapping for each, to be freed with g_free(). */
int renewed_mappings_find(struct snapshot *snapshot, const struct trace_info *info,
			  GPtrArray *found);
