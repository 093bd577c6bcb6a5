/* SPDX-License-Identifier: GPL-2.0 */
/* Where events come from: a pinned trace (live.h) or a perf.data (saved.h). */
#pragma once

#include "stream/info.h"

/* The first member of each source's own state. */
struct source {
	struct trace_info *info;
	/* Optional: a source that keeps such a table, and finds event.other in it, saves the stream
	 * that. */
	struct task_table *tasks;
	/* Gives 1 and the next event in time order, 0 at the end, or an error. */
	int (*next)(struct source *source, const struct event **ret);
	/*
	 * Optional, and only before the first next(): samples outside from <= time <= until are
	 * not wanted, so the source need not fetch them. It may still deliver some.
	 */
	void (*narrow)(struct source *source, u64 from, u64 until);
	void (*free)(struct source *source);
};

static inline void source__free(struct source *source)
{
	if (source)
		source->free(source);
}
DEFINE_OWNED(source)
