/* SPDX-License-Identifier: GPL-2.0 */
/* The two ways of being done with events: draining them, and resetting the trace. */
#pragma once

#include "pinned/snapshot.h"

/* Gives a descriptor to keep open during the drain. It holds up other drains, and nothing else. */
int trace__lock_drain(const struct trace *trace);

/* Moves the drain mark to the cut, which must be exact. */
int snapshot__mark_drained(const struct snapshot *snapshot);

/* The trace must be locked for these. */
int trace__reset(struct trace *trace);
/* Lets a buffer that stops when full reuse what lies before the mark, unless that was done. */
int trace__make_room(const struct trace *trace);
