/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The pool of chunks. Each lane fills a chunk of its own, outside the ring, and swaps it for the
 * one closed longest ago. A lane's first swap leaves a hole in the ring, which later swaps step
 * over, so an absent CPU holds no chunk. Include a platform first.
 */
#pragma once

#include "bpf/layout.h"
#include "bpf/record.h"
#include "bpf/trigger_freeze.h"

#define rarely(condition) __builtin_expect(!!(condition), 0)
#define load_once(place) (*(volatile typeof(place) *)&(place))

#define NO_SLOT MAX_TASK_SLOTS
#define TALLY_PROBES 16
#define MAX_DELTA_BITS 56

static __always_inline const volatile struct pool_geometry *geometry_of(__u32 pool)
{
	return &settings.geometry.pools[pool & 1];
}

static __always_inline __u32 pool_of_lane(__u32 index)
{
	return index >= settings.geometry.cpus * LANES_PER_CPU;
}

static __always_inline bool uses_ringbuf(__u32 pool)
{
	return pool == POOL_EVENTS && settings.geometry.ringbuf_size;
}

/* The offset is always in range, but the verifier needs to see a test of this very register. */
static __always_inline void *in_slab(__u8 *slab, __u64 offset)
{
	barrier_var(offset);
	if (rarely(!slab || offset > settings.geometry.slab_size))
		return NULL;
	return slab + offset;
}

static __always_inline struct chunk *chunk_at(__u32 name)
{
	__u32 pages = settings.geometry.slab_size / POOL_PAGE;

	return in_slab(slab_at((name - 1) / pages), (__u64)((name - 1) % pages) * POOL_PAGE);
}

/* The mask changes nothing, but shows the verifier that arm64's publish() is aligned. */
static __always_inline struct chunk *chunk_in(__u8 *slab, const struct lane *lane)
{
	return in_slab(slab, lane->start & -POOL_PAGE);
}

static __always_inline struct chunk *chunk_of(const struct lane *lane)
{
	return chunk_in(slab_at(lane->slab), lane);
}

static __always_inline struct type_count *tally_at(struct chunk *chunk, __u32 pool, __u64 position)
{
	return &chunk->tally[position & (geometry_of(pool)->tally_size - 1)];
}

static __always_inline __u32 chunk_header_size(__u32 pool)
{
	return sizeof(struct chunk) + geometry_of(pool)->tally_size * sizeof(struct type_count);
}

struct recycling {
	struct chunk *chunk;
};

static long count_as_overwritten(__u32 position, void *context)
{
	const struct recycling *recycling = context;
	struct type_count *tally = &recycling->chunk->tally[position & (MAX_TALLY_SIZE - 1)];
	__u64 type = (__u64)tally->type_plus_one - 1;

	barrier_var(type);
	if (type < TYPE_LIMIT)
		__sync_fetch_and_add(&control.overwritten[type], tally->count);
	*tally = (struct type_count){ 0 };
	return 0;
}

OUT_OF_LINE int chunk_recycle(__u32 pool, __u32 name)
{
	struct chunk *chunk = chunk_at(name);
	struct recycling recycling = { chunk };
	__u64 state;

	if (!chunk)
		return 0;
	state = ((chunk->state >> CHUNK_GENERATION_SHIFT) + 1) << CHUNK_GENERATION_SHIFT;
	/* A full barrier: a reader who copies any of the new contents sees the new generation. */
	__sync_lock_test_and_set(&chunk->state, state);
	bpf_loop(geometry_of(pool)->tally_size, count_as_overwritten, &recycling, 0);
	/* Orders those counts before the caller's step of `finished`. */
	publish(&chunk->state, state);
	return 0;
}

/* The chunk that is overwritten a sixteenth of a lap after this ticket's, or NULL. */
static __always_inline const struct chunk *chunk_ahead(__u32 pool, __u64 ticket)
{
	__u32 count = geometry_of(pool)->chunk_count;
	const struct ring_slot *slot =
		ring_slot_at(geometry_of(pool)->first_slot + (ticket + 1 + count / 16) % count);
	__u32 name = slot ? load_once(slot->chunk) : 0;

	return name ? chunk_at(name) : NULL;
}

/* Gives 1 when the lane has an empty chunk or the pool is full, and 0 to be called again. */
OUT_OF_LINE int pool_swap(__u32 index)
{
	__u32 pool = pool_of_lane(index), taken;
	const volatile struct pool_geometry *geometry = geometry_of(pool);
	struct pool_state *state = &control.pools[pool];
	struct lane *lane = lane_at(index);
	struct ring_slot *slot;
	__u64 ticket;

	if (!lane)
		return 1;
	if (geometry->stops_when_full) {
		ticket = load_once(state->head);
		if (ticket >= load_once(state->limit)) {
			control.full[pool] = 1;
			return 1;
		}
		if (__sync_val_compare_and_swap(&state->head, ticket, ticket + 1) != ticket)
			return 0;
	} else {
		ticket = __sync_fetch_and_add(&state->head, 1);
	}

	slot = ring_slot_at(geometry->first_slot + ticket % geometry->chunk_count);
	if (!slot)
		return 1;
	taken = __sync_lock_test_and_set(&slot->chunk, lane->chunk);
	slot->last_taken = taken;
	lane->chunk = taken;
	if (taken)
		chunk_recycle(pool, taken);
	__sync_fetch_and_add(&state->finished, 1);
	if (rarely(load_once(control.trigger.phase) == PHASE_FIRED) && !geometry->stops_when_full)
		limit_aftermath(pool, ticket, chunk_ahead(pool, ticket), lane->time);
	return taken != 0;
}

static long swap_again(__u32 attempt, void *index)
{
	return pool_swap(*(__u32 *)index) ? 1 : 0;
}

/* Points the lane at its chunk, with a decoder's view of it: no rows, tasks or context. */
static __always_inline bool lane_restart(struct lane *lane, __u32 pool, __u32 header_size)
{
	__u32 pages = settings.geometry.slab_size / POOL_PAGE;
	__u8 *record;

	lane->slab = (lane->chunk - 1) / pages;
	lane->start = (lane->chunk - 1) % pages * POOL_PAGE;
	record = in_slab(slab_at(lane->slab), lane->start + header_size);
	if (!record)
		return false;
	record[0] = RECORD_RESTART;
	store_word(record + 1, lane->time);
	lane->position = lane->start + header_size + RESTART_SIZE;
	lane->end = lane->start + geometry_of(pool)->chunk_size;
	lane->serial++;
	lane->current_slot = NO_SLOT;
	lane->context = 0;
	return true;
}

/* Gives 1 if the lane has a new chunk, which starts at lane->time. */
OUT_OF_LINE int lane_next_chunk(__u32 index)
{
	__u32 pool = pool_of_lane(index);
	struct lane *lane = lane_at(index);
	struct chunk *chunk;

	if (!lane)
		return 0;
	lane->end = 0;
	chunk = lane->chunk ? chunk_of(lane) : NULL;
	if (chunk)
		publish(&chunk->state, chunk->state | CHUNK_CLOSED);

	/* Each lane leaves at most one hole; the rest of the attempts are for lost races. */
	bpf_loop(2 * LANES_PER_CPU * settings.geometry.cpus + 64, swap_again, &index, 0);

	chunk = lane->chunk ? chunk_at(lane->chunk) : NULL;
	if (!chunk || chunk->state & CHUNK_CLOSED)
		return 0;
	lane->generation = chunk->state;
	chunk->first_time = lane->time;
	chunk->sequence = lane->sequence;
	chunk->drops = lane->drops;
	chunk->lane = index;
	lane->drops.from = 0;
	return lane_restart(lane, pool, chunk_header_size(pool));
}

/* Gives the type's position in the tally of the lane's chunk, or -1. */
OUT_OF_LINE int lane_find_tally(__u32 index, __u32 type)
{
	struct lane *lane = lane_at(index);
	struct chunk *chunk = lane ? chunk_of(lane) : NULL;
	__u64 mask = geometry_of(pool_of_lane(index))->tally_size - 1;

	if (!chunk)
		return -1;
	for (__u32 probe = 0; probe < TALLY_PROBES; probe++) {
		__u64 position = (type + probe) & mask & (MAX_TALLY_SIZE - 1);
		struct type_count *tally = &chunk->tally[position];

		if (!tally->type_plus_one || tally->type_plus_one == type + 1) {
			tally->type_plus_one = type + 1;
			return (int)position;
		}
	}
	return -1;
}

OUT_OF_LINE int count_drop(__u32 index, __u64 type, __u64 now)
{
	struct lane *lane = lane_at(index);

	if (type < TYPE_LIMIT)
		__sync_fetch_and_add(&control.dropped[this_cpu() % DROP_SHARDS][type], 1);
	if (!lane)
		return -1;
	if (!lane->drops.from)
		lane->drops.from = now;
	lane->drops.until = now;
	publish(&lane->drops.count, lane->drops.count + 1);
	return -1;
}

/* The slow way to `size` bytes. Gives a position in the tally, or -1 for a counted drop. */
OUT_OF_LINE int lane_make_room(__u32 index, __u32 type, __u32 size, __u64 now)
{
	__u32 pool = pool_of_lane(index);
	const volatile struct pool_geometry *geometry = geometry_of(pool);
	struct lane *lane = lane_at(index);
	int position;

	if (!lane || size > geometry->chunk_size - chunk_header_size(pool) - RESTART_SIZE)
		return count_drop(index, type, now);
	if (load_once(control.full[pool])) {
		/* Ends the chunk, so that the gap falls between two. */
		lane->end = 0;
		return count_drop(index, type, now);
	}
	if (uses_ringbuf(pool)) {
		lane->time = now;
		lane->chunk = geometry->first_page + index * (geometry->chunk_size / POOL_PAGE) + 1;
		return lane_restart(lane, pool, sizeof(struct ringbuf_header)) ? 0 : -1;
	}
	if (lane->position + size <= lane->end) {
		position = lane_find_tally(index, type);
		if (position >= 0)
			return position;
	}
	lane->time = now;
	if (!lane_next_chunk(index))
		return count_drop(index, type, now);
	return lane_find_tally(index, type);
}

/* For a writer that interrupted another. Gives a free lane of the same CPU, or -1. */
OUT_OF_LINE int find_nested_lane(__u32 first, __u32 type)
{
	for (__u32 level = 1; level < LANES_PER_CPU; level++) {
		const struct lane *lane = lane_at(first + level);

		if (lane && !lane->busy)
			return (int)(first + level);
	}
	return count_drop(-1, type, 0);
}

/* Sends the record in the lane's scratch chunk to the ringbuf. */
OUT_OF_LINE int lane_send(__u32 index, __u32 type)
{
	struct lane *lane = lane_at(index);
	struct ringbuf_header *header = lane ? (void *)chunk_of(lane) : NULL;
	__u64 size;

	if (!header || !settings.geometry.ringbuf_size)
		return 0;
	*header = (struct ringbuf_header){ lane->drops.count, index, type };
	size = lane->position - lane->start;
	barrier_var(size);
	if (size <= SLAB_SLACK && ringbuf_put(header, size)) {
		lane->drops.from = 0;
		return 0;
	}
	/* With the kernel's header and padding. */
	if (ringbuf_used() + size + 2 * BPF_RINGBUF_HDR_SZ > settings.geometry.ringbuf_size)
		control.full[POOL_EVENTS] = 1;
	return count_drop(index, type, lane->time);
}

/* A lane that one writer holds, with room for its records. */
struct claim {
	struct lane *lane;
	struct chunk *chunk;
	struct type_count *tally;
	__u8 *slab;
	__u64 now;
	__u32 index;
	__u32 pool;
	__u32 type;
};

static __always_inline bool claim_locate(struct claim *claim, __u32 tally_position)
{
	claim->slab = slab_at(claim->lane->slab);
	claim->chunk = chunk_in(claim->slab, claim->lane);
	if (!claim->chunk)
		return false;
	claim->tally = tally_at(claim->chunk, claim->pool, tally_position);
	return true;
}

static __always_inline void pool_release(struct claim *claim)
{
	barrier();
	claim->lane->busy = 0;
}

/* Preemption must be off until pool_commit(). If it fails, the drop has been counted. */
static __always_inline bool pool_claim(struct claim *claim, __u32 pool, __u32 type, __u32 size)
{
	__u32 index = (pool * settings.geometry.cpus + this_cpu()) * LANES_PER_CPU;
	struct lane *lane = lane_at(index);
	int position;

	if (rarely(lane && load_once(lane->busy))) {
		index = find_nested_lane(index, type);
		lane = lane_at(index);
	}
	if (rarely(!lane))
		return false;
	lane->busy = 1;
	barrier();

	/* Read only now, so that a lane's times are in order. The clock can step back a little. */
	claim->now = clock_now();
	if (rarely((claim->now - lane->time) >> MAX_DELTA_BITS)) {
		if (claim->now < lane->time)
			claim->now = lane->time;
		else
			lane->end = 0;
	}
	claim->lane = lane;
	claim->index = index;
	claim->pool = pool;
	claim->type = type;
	if (!rarely(uses_ringbuf(pool) || lane->position + size > lane->end ||
		    (geometry_of(pool)->stops_when_full && load_once(control.full[pool])) ||
		    !claim_locate(claim, type) || claim->tally->type_plus_one != type + 1))
		return true;

	position = lane_make_room(index, type, size, claim->now);
	if (position >= 0 && claim_locate(claim, position))
		return true;
	pool_release(claim);
	return false;
}

/* Shows readers all up to lane->position, which is one event and the state records before it. */
static __always_inline void pool_commit(struct claim *claim)
{
	struct lane *lane = claim->lane;

	lane->time = claim->now;
	if (uses_ringbuf(claim->pool)) {
		lane_send(claim->index, claim->type);
	} else {
		lane->sequence++;
		claim->tally->count++;
		claim->chunk->last_time = claim->now;
		publish(&claim->chunk->state, lane->generation | (lane->position - lane->start));
	}
	pool_release(claim);
}
