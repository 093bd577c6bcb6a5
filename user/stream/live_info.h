/* SPDX-License-Identifier: GPL-2.0 */
/* The trace_info of a pinned trace. */
#pragma once

#include "pinned/snapshot.h"
#include "stream/info.h"

/* A follower gets the types of marks and triggers even if there are none yet. */
int live_info_make(struct snapshot *snapshot, bool will_follow, struct trace_info **ret);
/* Replaces the span, the counts and the notes with those of a later snapshot. */
int live_info_update(struct trace_info *info, struct snapshot *snapshot);
