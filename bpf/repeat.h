/* SPDX-License-Identifier: GPL-2.0 */
/* Finds what a chunk already holds, so that a later record can point back to it. */
#pragma once

#include "bpf/hash.h"
#include "bpf/layout.h"

#define REPEAT_BITS 9

/*
 * By a 64-bit hash of the contents, in pairs of slots, the newer first. With single slots, two that
 * are used in turn, like the halves of a stack, could evict each other until the chunk is full.
 */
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
	__u64 pair = hash >> (65 - REPEAT_BITS);
	__u64 *hashes = &repeats->hashes[2 * pair];
	__u16 *offsets = &repeats->offsets[2 * pair];

	if (hashes[0] == hash)
		return offsets[0];
	if (hashes[1] == hash)
		return offsets[1];
	hashes[1] = hashes[0];
	offsets[1] = offsets[0];
	hashes[0] = hash;
	offsets[0] = lane_offset(lane);
	return 0;
}
