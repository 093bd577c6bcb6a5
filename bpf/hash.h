/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include <linux/types.h>

/* One to one in each argument, so sequences that differ in a single word never collide. */
static __always_inline __u64 hash_add(__u64 hash, __u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 29;
}
