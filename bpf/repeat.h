/* SPDX-License-Identifier: GPL-2.0 */
/* Finds what a chunk already holds, so that a later record can point back to it. */
#pragma once

#include "bpf/event.h"
#include "bpf/hash.h"

#define REPEAT_BITS 9

/* By a 64-bit hash of the contents. Two that share a slot are merely stored again. */
struct repeats {
	__u64 hashes[1 << REPEAT_BITS];
	__u16 offsets[1 << REPEAT_BITS];
};

static __always_inline __u32 lane_offset(const struct lane *lane)
{
	return lane->position - lane->start;
}

/* Gives the offset of those contents in the lane's chunk, or 0: then the caller puts them next. */
static __always_inline __u32 repeats_find(struct repeats *repeats, const struct lane *lane,
					  __u32 index, __u64 contents)
{
	__u64 hash = hash_add(hash_add(contents, lane->serial), index);
	__u64 slot = hash >> (64 - REPEAT_BITS);

	if (repeats->hashes[slot] == hash)
		return repeats->offsets[slot];
	repeats->hashes[slot] = hash;
	repeats->offsets[slot] = lane_offset(lane);
	return 0;
}
