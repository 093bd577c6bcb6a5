/* SPDX-License-Identifier: GPL-2.0 */
/* The events of all of a snapshot's lanes, decoded on several CPUs and put in time order. */
#pragma once

#include "pinned/snapshot.h"
#include "stream/expand.h"

struct merge;

/* Events of the main buffer are wanted from `from`, and tracking records from `tracking_from`. */
struct merge_window {
	u64 from;
	u64 tracking_from;
	u64 until;
};

/* Copies the chunks that it needs. One that has been overwritten since joins the census's gaps. */
int merge__new(struct snapshot *snapshot, const struct expander *expander,
	       const struct merge_window *window, struct merge **ret);
void merge__free(struct merge *merge);
DEFINE_OWNED(merge)

/* Gives 1 and an event that is valid until the next call, 0 at the end, or an error. */
int merge__next(struct merge *merge, const struct event **ret);
