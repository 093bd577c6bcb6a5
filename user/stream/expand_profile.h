/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of the expander that knows samples, stacks and mappings. Each function puts what the
 * event points to in `room`, which is aligned for a u64, and gives the end of what it has used.
 */
#pragma once

#include "pinned/decode.h"
#include "stream/event.h"

/* What the mapping of an expanded event is the first member of. */
struct recorded_mapping {
	struct mapping mapping;
	const char *device_path; /* from the root of its file system */
	u64 since;
	char paths[];
};

#define MAPPING_ROOM(record_size) (sizeof(struct recorded_mapping) + (record_size) + 2)

u8 *expand_sample(const struct record *record, struct event *event, u8 *room);
/* For a record that has a stack, after all else. */
u8 *expand_stack(const struct record *record, struct event *event, u8 *room);
u8 *expand_mapping(const struct record *record, struct event *event, u8 *room);
