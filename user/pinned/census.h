/* SPDX-License-Identifier: GPL-2.0 */
/* Counts a capture's events, and finds where some are missing. */
#pragma once

#include "base/counts.h"
#include "pinned/capture.h"
#include "pinned/decode.h"
#include "pinned/ledger.h"

/* A lane lost events between two times. */
struct gap {
	u64 from;
	u64 until;
	u64 lost;
	u32 lane;
};

/* The times, gaps and sizes are of the events' pool, from BOUND_SINCE to the cut. */
struct census {
	/* Events in the capture that are older than each bound. */
	u64 before[BOUND_COUNT][TYPE_LIMIT];
	/* Events that were stored and are not in the capture. */
	u64 gone[TYPE_LIMIT];
	struct checkpoint *at_cut;

	u64 first_time; /* both 0 if there are no events */
	u64 last_time;
	/* The longest part of that span without a gap. */
	u64 complete_from;
	u64 complete_until;
	GArray *gaps; /* of struct gap, ordered by `until` */
	u64 used[POOL_COUNT];
};

/* `since` is the checkpoint at BOUND_SINCE, and `freed` the ledger's. */
int census__new(struct capture *capture, const struct type_table *types,
		const struct checkpoint *since, const u64 *freed, struct census **ret);
void census__free(struct census *census);
DEFINE_OWNED(census)

/*
 * What became of a type's events from a bound to the cut, given the checkpoint at that bound.
 * All that was overwritten or dropped counts as lost.
 */
struct event_counts census__count(const struct census *census, u32 type, enum bound bound,
				  const struct checkpoint *checkpoint);

/* Adds a gap for a piece that was counted, but overwritten before it could be fetched. */
void census__add_missed(struct census *census, const struct piece *piece);
