/* SPDX-License-Identifier: GPL-2.0 */
/* A trace's buffers as plain memory, which the programs keep writing to. */
#pragma once

#include "pinned/trace.h"

struct buffers {
	struct geometry geometry;
	struct control *control;
	const u8 *lanes;
	const struct ring_slot *ring;
	const u8 *slabs;
	/* Of a ringbuf. Its data is mapped twice in a row, so that no record wraps. */
	u64 *consumer_position;
	const u64 *producer_position;
	const u8 *ringbuf;

	struct mapped *maps[3];
};

/* The trace must be locked, and must outlive the result. */
int buffers__open(const struct trace *trace, struct buffers **ret);
void buffers__free(struct buffers *buffers);
DEFINE_OWNED(buffers)

#define load_acquire(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)

/* Lanes are numbered by pool, then CPU, then nesting level. */
static inline u32 buffers__lane_count(const struct buffers *buffers)
{
	return POOL_COUNT * geometry_lanes_per_pool(&buffers->geometry);
}

static inline enum pool_id buffers__pool_of_lane(const struct buffers *buffers, u32 lane)
{
	return lane / geometry_lanes_per_pool(&buffers->geometry);
}

static inline u32 buffers__cpu_of_lane(const struct buffers *buffers, u32 lane)
{
	return lane / LANES_PER_CPU % buffers->geometry.cpus;
}

static inline const struct lane *buffers__lane(const struct buffers *buffers, u32 lane)
{
	return (const void *)(buffers->lanes +
			      (size_t)lane * geometry_lane_size(&buffers->geometry));
}

static inline const struct chunk *buffers__chunk(const struct buffers *buffers, u32 name)
{
	return (const void *)(buffers->slabs + geometry_chunk_offset(&buffers->geometry, name));
}
