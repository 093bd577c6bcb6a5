/* SPDX-License-Identifier: GPL-2.0 */
/* From the sizes that the user asked for to chunks, lanes and slabs. */
#pragma once

#include "base/base.h"
#include "bpf/layout.h"

#define MAX_BUFFER_SIZE (256 * GIB)

struct buffer_plan {
	u64 size; /* all that the events' pool takes, its lanes included */
	u64 tracking_size;
	bool ringbuf;
	bool stops_when_full;
	u32 cpus;
};

/* The least `size` that works. */
u64 geometry_minimum(u32 cpus);
u64 geometry_default_tracking_size(u64 size, u32 cpus);
int geometry_plan(const struct buffer_plan *plan, struct geometry *ret);
/* Whether every offset that follows from a pinned geometry is in range. */
bool geometry_is_sane(const struct geometry *geometry);

u32 geometry_lane_size(const struct geometry *geometry);

static inline u32 geometry_lanes_per_pool(const struct geometry *geometry)
{
	return geometry->cpus * LANES_PER_CPU;
}

/* The bytes that events can fill. */
static inline u64 geometry_capacity(const struct geometry *geometry)
{
	const struct pool_geometry *pool = &geometry->pools[POOL_EVENTS];

	return geometry->ringbuf_size ?: (u64)pool->chunk_count * pool->chunk_size;
}

static inline u32 geometry_ring_slots(const struct geometry *geometry)
{
	return geometry->pools[POOL_TRACKING].first_slot +
	       geometry->pools[POOL_TRACKING].chunk_count;
}

static inline u32 geometry_chunk_name(const struct pool_geometry *pool, u32 index)
{
	return pool->first_page + index * (pool->chunk_size / POOL_PAGE) + 1;
}

/* Where a chunk starts in the slabs map. */
static inline u64 geometry_chunk_offset(const struct geometry *geometry, u32 name)
{
	u64 offset = (u64)(name - 1) * POOL_PAGE;

	return offset + offset / geometry->slab_size * SLAB_SLACK;
}

/* Puts every chunk into the ring, and lets a pool that stops when full use each once. */
void geometry_fill_ring(const struct geometry *geometry, struct ring_slot *ring,
			struct pool_state *pools);
