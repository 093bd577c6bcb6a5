/* SPDX-License-Identifier: GPL-2.0 */
/* One reader's view of a trace: its events from some moment up to a cut, and their counts. */
#pragma once

#include "pinned/census.h"
#include "pinned/notes.h"

enum snapshot_flags {
	/* Start at the drain mark, not at the last reset. */
	SNAPSHOT_UNDRAINED = 1 << 0,
	/* Wait out the writers, so that the next snapshot can go on exactly at this one's cut. */
	SNAPSHOT_EXACT_CUT = 1 << 1,
	/* Copy all records now, before a slow reader can be lapped. */
	SNAPSHOT_EAGER = 1 << 2,
};

struct snapshot {
	struct trace *trace;
	unsigned flags;
	struct buffers *buffers;
	struct ledger *ledger;
	struct notes *notes;
	s64 *skipped; /* by event type, since the trace was made */
	struct type_table types;
	struct checkpoint *since;
	u64 cut;
	u64 tickets_before_cut;
	struct capture *capture;
	struct census *census;
};

/*
 * The trace must be locked, and is unlocked on return; it must outlive the snapshot. If `after` is
 * not NULL, the snapshot starts at that one's cut.
 */
int snapshot__take(struct trace *trace, unsigned flags, const struct snapshot *after,
		   struct snapshot **ret);
/*
 * The same once the trace has been detached: its buffers last as long as `after` maps them. Takes
 * them from `after`, which can then only be freed.
 */
int snapshot__take_remains(struct snapshot *after, unsigned flags, struct snapshot **ret);
void snapshot__free(struct snapshot *snapshot);
DEFINE_OWNED(snapshot)

/* What became of a type's events in the snapshot's time. */
struct event_counts snapshot__counts(const struct snapshot *snapshot, u32 type);
struct event_counts snapshot__tracking_counts(const struct snapshot *snapshot);
/* Of all the trace's events together. */
struct event_counts snapshot__total_counts(const struct snapshot *snapshot);
/* Held events that the snapshot leaves out because they have been drained. */
u64 snapshot__left_out(const struct snapshot *snapshot);
/* Adds the bytes that each type takes in a sample of the chunks to `bytes[TYPE_LIMIT]`. */
int snapshot__sample_sizes(struct snapshot *snapshot, u64 *bytes);
/* Calls `visit` with each tracking record of the type, in no order. */
int snapshot__visit_tracking(struct snapshot *snapshot, u32 type,
			     void (*visit)(void *context, const struct record *record),
			     void *context);
