// SPDX-License-Identifier: GPL-2.0
#include "pinned/geometry.h"

#include "base/units.h"
#include "bpf/record.h"

/* The verifier keeps offsets into one map value below 512 MiB. */
#define MAX_SLAB_SIZE (256 * MIB)
#define MAX_RINGBUF_SIZE (2 * GIB)
#define MIN_TASK_SLOTS 16
#define MIN_TALLY_SIZE 64
/* A ringbuf_header has 16 bits for the lane. */
#define MAX_CPUS 8192

static u64 power_of_two_below(u64 value)
{
	return value ? 1ULL << (g_bit_storage(value) - 1) : 0;
}

u32 geometry_lane_size(const struct geometry *geometry)
{
	/* Whole pairs of cache lines, so that no two CPUs write to one. */
	return round_up(sizeof(struct lane) + geometry->task_slots * sizeof(struct task_slot), 128);
}

static u64 pool_overhead(const struct geometry *geometry)
{
	return (u64)geometry_lanes_per_pool(geometry) * geometry_lane_size(geometry) + SLAB_SLACK;
}

/* Every lane must find a chunk, with some left in the ring. */
static u64 pool_minimum(const struct geometry *geometry)
{
	u64 chunks = geometry_lanes_per_pool(geometry) + 8;

	return round_up(pool_overhead(geometry) +
				chunks * (MIN_CHUNK_SIZE + sizeof(struct ring_slot)),
			64 * KIB);
}

u64 geometry_minimum(u32 cpus)
{
	return pool_minimum(&(struct geometry){ .cpus = cpus, .task_slots = MIN_TASK_SLOTS });
}

u64 geometry_default_tracking_size(u64 size, u32 cpus)
{
	u64 most = 16 * MIB + cpus / 4 * MIB;

	return MAX(CLAMP(size / 16, MIB, most), round_up(4 * geometry_minimum(cpus), MIB));
}

static void plan_pool(const struct geometry *geometry, u64 size, struct pool_geometry *pool)
{
	u64 room = size - pool_overhead(geometry);

	/* Open chunks are partly empty, so keep them a small share of the pool. */
	pool->chunk_size = CLAMP(power_of_two_below(room / geometry->cpus / 16), MIN_CHUNK_SIZE,
				 MAX_CHUNK_SIZE);
	pool->chunk_count = room / (pool->chunk_size + sizeof(struct ring_slot));
	pool->tally_size =
		MAX(MIN_TALLY_SIZE, pool->chunk_size / (MAX_CHUNK_SIZE / MAX_TALLY_SIZE));
}

static int check_size(const char *option, u64 size, u32 cpus)
{
	if (size < geometry_minimum(cpus))
		return fail_usage("%s %s is too small for %u CPUs; the minimum is %lluK", option,
				  format_size(size).text, cpus, geometry_minimum(cpus) / KIB);
	if (size > MAX_BUFFER_SIZE)
		return fail_usage("%s %s is too large; the maximum is %s", option,
				  format_size(size).text, format_size(MAX_BUFFER_SIZE).text);
	return 0;
}

static u64 pool_end(const struct pool_geometry *pool)
{
	return (u64)pool->first_page * POOL_PAGE + (u64)pool->chunk_count * pool->chunk_size;
}

int geometry_plan(const struct buffer_plan *plan, struct geometry *ret)
{
	struct geometry geometry = { .cpus = plan->cpus, .task_slots = MAX_TASK_SLOTS };
	struct pool_geometry *events = &geometry.pools[POOL_EVENTS];
	struct pool_geometry *tracking = &geometry.pools[POOL_TRACKING];
	int err = check_size("--size", plan->size, plan->cpus)
			  ?: check_size("--tracking-size", plan->tracking_size, plan->cpus);

	if (err)
		return err;
	if (plan->ringbuf && plan->size > MAX_RINGBUF_SIZE)
		return fail_usage(
			"a ringbuf holds at most 2G; lower --size, or use --buffer percpu");
	while (geometry.task_slots > MIN_TASK_SLOTS &&
	       (pool_overhead(&geometry) > plan->size / 8 ||
		pool_minimum(&geometry) > plan->tracking_size / 2))
		geometry.task_slots /= 2;

	plan_pool(&geometry, plan->size, events);
	plan_pool(&geometry, plan->tracking_size, tracking);
	events->stops_when_full = plan->stops_when_full || plan->ringbuf;
	if (plan->ringbuf) {
		geometry.ringbuf_size = power_of_two_below(plan->size);
		events->chunk_size = MIN(events->chunk_size, SLAB_SLACK);
		events->chunk_count = geometry_lanes_per_pool(&geometry);
	}
	tracking->first_slot = events->chunk_count;
	tracking->first_page = round_up(pool_end(events), tracking->chunk_size) / POOL_PAGE;

	geometry.slab_count = round_up(pool_end(tracking), MAX_SLAB_SIZE) / MAX_SLAB_SIZE;
	geometry.slab_size =
		round_up(round_up(pool_end(tracking), geometry.slab_count) / geometry.slab_count,
			 MAX(events->chunk_size, tracking->chunk_size));
	*ret = geometry;
	return 0;
}

static bool is_power_of_two_within(u32 value, u32 least, u32 most)
{
	return value >= least && value <= most && !(value & (value - 1));
}

static bool pool_is_sane(const struct geometry *geometry, const struct pool_geometry *pool)
{
	return is_power_of_two_within(pool->chunk_size, MIN_CHUNK_SIZE, MAX_CHUNK_SIZE) &&
	       is_power_of_two_within(pool->tally_size, 1, MAX_TALLY_SIZE) && pool->chunk_count &&
	       pool_end(pool) <= (u64)geometry->slab_size * geometry->slab_count &&
	       pool_end(pool) <= 2 * MAX_BUFFER_SIZE &&
	       geometry->slab_size % pool->chunk_size == 0 &&
	       pool->first_page % (pool->chunk_size / POOL_PAGE) == 0 &&
	       (u64)pool->first_slot + pool->chunk_count <= geometry_ring_slots(geometry);
}

bool geometry_is_sane(const struct geometry *geometry)
{
	return geometry->cpus && geometry->cpus <= MAX_CPUS &&
	       is_power_of_two_within(geometry->task_slots, 1, MAX_TASK_SLOTS) &&
	       is_power_of_two_within(geometry->ringbuf_size, 0, MAX_RINGBUF_SIZE) &&
	       pool_is_sane(geometry, &geometry->pools[POOL_EVENTS]) &&
	       pool_is_sane(geometry, &geometry->pools[POOL_TRACKING]);
}

void geometry_fill_ring(const struct geometry *geometry, struct ring_slot *ring,
			struct pool_state *pools)
{
	for (int id = 0; id < POOL_COUNT; id++) {
		const struct pool_geometry *pool = &geometry->pools[id];

		for (u32 i = 0; i < pool->chunk_count; i++)
			ring[pool->first_slot + i].chunk = geometry_chunk_name(pool, i);
		pools[id].limit = pool->chunk_count;
	}
}
