/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a pinned trace's records into events. Many threads may use one expander at once. */
#pragma once

#include "pinned/fast.h"
#include "stream/expand_profile.h"
#include "stream/info.h"

/* The most that one event points to, apart from its tasks. */
#define MAX_EXPANDED_SIZE \
	(MAX(MAX_RAW_SIZE, MAPPING_ROOM(MAX_BYTES)) + (MAX_STACK_SIZE + 1) * sizeof(u64))

struct expander;

/* The first of info->types are the manifest's events. */
struct expander *expander__new(const struct manifest *manifest, const struct trace_info *info);
void expander__free(struct expander *expander);

/*
 * The event's tasks are the record's. All else that it points to goes into `room`, which is aligned
 * for a u64. Gives the aligned end of that, or NULL for a record that is no event.
 */
u8 *expander__expand(const struct expander *expander, const struct record *record, u32 cpu,
		     struct event *event, u8 *room);
