// SPDX-License-Identifier: GPL-2.0
#include "base/compare.h"
#include "pinned/capture.h"

#include <sys/mman.h>

#include "pinned/decode.h"

/* A writer that is stuck within a swap must not hang its readers. */
#define SETTLE_PATIENCE_US G_USEC_PER_SEC
#define NO_PIECE G_MAXUINT32

/* The copying of one pool. */
struct scan {
	struct capture *capture;
	enum pool_id id;
	const struct pool_geometry *pool;
	const struct pool_state *state;
	u32 *piece_of_chunk;
	gint64 deadline;
};

static void *copy_to_arena(struct capture *capture, const void *from, size_t size)
{
	void *copy = capture->arena + capture->arena_used;

	capture->arena_used += round_up(size, sizeof(u64));
	return memcpy(copy, from, size);
}

static u32 header_size(const struct pool_geometry *pool)
{
	return sizeof(struct chunk) + pool->tally_size * sizeof(struct type_count);
}

/* Comes after reading from the chunk, and tells whether what was read is good. */
static bool is_recycled(const struct capture *capture, const struct piece *piece)
{
	const struct chunk *chunk = buffers__chunk(capture->buffers, piece->name);

	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return (load_acquire(chunk->state) ^ piece->state) >> CHUNK_GENERATION_SHIFT;
}

bool capture__fetch(struct capture *capture, struct piece *piece)
{
	const u8 *chunk, *copy;

	if (piece->records)
		return true;
	if (is_recycled(capture, piece))
		return false;
	chunk = (const u8 *)buffers__chunk(capture->buffers, piece->name);
	copy = copy_to_arena(capture, chunk + (piece->state & CHUNK_LENGTH_MASK) - piece->size,
			     piece->size);
	if (!is_recycled(capture, piece))
		piece->records = copy;
	return piece->records;
}

static bool has_bound_inside(const struct capture *capture, const struct piece *piece)
{
	for (int bound = 0; bound < BOUND_COUNT; bound++)
		if (piece->first_time < capture->request.bounds[bound] &&
		    piece->last_time >= capture->request.bounds[bound])
			return true;
	return false;
}

static int add_chunk(struct scan *scan, u32 index)
{
	struct capture *capture = scan->capture;
	const struct capture_request *request = &capture->request;
	struct piece piece = { .name = geometry_chunk_name(scan->pool, index) };
	const struct chunk *chunk = buffers__chunk(capture->buffers, piece.name);
	u32 length;

	piece.state = load_acquire(chunk->state);
	length = piece.state & CHUNK_LENGTH_MASK;
	if (!length)
		return 0;
	piece.lane = chunk->lane;
	piece.first_time = chunk->first_time;
	piece.last_time = chunk->last_time;
	piece.sequence = chunk->sequence;
	piece.drops = chunk->drops;
	piece.size = length - header_size(scan->pool);
	if (piece.state & CHUNK_CLOSED && !has_bound_inside(capture, &piece))
		piece.tally = copy_to_arena(capture, chunk->tally,
					    scan->pool->tally_size * sizeof(struct type_count));
	if (is_recycled(capture, &piece) || piece.first_time >= request->bounds[BOUND_CUT])
		return 0;
	if (length > scan->pool->chunk_size || length < header_size(scan->pool) ||
	    buffers__pool_of_lane(capture->buffers, piece.lane) != scan->id)
		return fail(EBADMSG, "a chunk of the buffer has a damaged header");

	if ((!piece.tally || (request->eager && piece.last_time >= request->bounds[BOUND_SINCE])) &&
	    !capture__fetch(capture, &piece))
		return 0;
	scan->piece_of_chunk[index] = capture->pieces->len;
	g_array_append_val(capture->pieces, piece);
	return 0;
}

/* Gives the number of tickets at a moment when no swap was under way. */
static u64 wait_for_swaps(const struct scan *scan)
{
	for (;;) {
		u64 finished = load_acquire(scan->state->finished);
		u64 head = load_acquire(scan->state->head);

		if (finished == head || g_get_monotonic_time() > scan->deadline)
			return head;
	}
}

static const struct ring_slot *slot_of_ticket(const struct scan *scan, u64 ticket)
{
	return &scan->capture->buffers
			->ring[scan->pool->first_slot + ticket % scan->pool->chunk_count];
}

/* Gives chunk_count or more for a hole. */
static u32 index_of_chunk(const struct scan *scan, u32 name)
{
	return name ? (name - 1 - scan->pool->first_page) / (scan->pool->chunk_size / POOL_PAGE)
		    : G_MAXUINT32;
}

/* Oldest first, so as to stay ahead of the writers, and then the open ones. */
static int add_chunks(struct scan *scan, u64 head)
{
	u32 count = scan->pool->chunk_count;
	g_autofree bool *seen = g_new0(bool, count);
	int err = 0;

	for (u64 step = 0; step < 2ULL * count && !err; step++) {
		u32 index =
			step >= count
				? step - count
				: index_of_chunk(
					  scan,
					  load_acquire(slot_of_ticket(scan, head + step)->chunk));

		if (index < count && !seen[index]) {
			seen[index] = true;
			err = add_chunk(scan, index);
		}
	}
	return err;
}

static void check_chunk(const struct scan *scan, u32 index)
{
	struct piece *piece;

	if (index >= scan->pool->chunk_count || scan->piece_of_chunk[index] == NO_PIECE)
		return;
	piece = capture__piece(scan->capture, scan->piece_of_chunk[index]);
	piece->recycled = is_recycled(scan->capture, piece);
}

/* Reads the overwritten counts between two swaps, knowing which of our pieces they include. */
static void settle(struct scan *scan, u64 checked)
{
	u32 first = scan->id == POOL_EVENTS ? 0 : MAX_EVENTS;
	u32 end = scan->id == POOL_EVENTS ? MAX_EVENTS : TYPE_LIMIT;

	scan->deadline = g_get_monotonic_time() + SETTLE_PATIENCE_US;
	do {
		u64 head = wait_for_swaps(scan);

		if (head - checked >= scan->pool->chunk_count)
			for (u32 index = 0; index < scan->pool->chunk_count; index++)
				check_chunk(scan, index);
		else
			for (u64 ticket = checked; ticket < head; ticket++)
				check_chunk(
					scan,
					index_of_chunk(scan,
						       slot_of_ticket(scan, ticket)->last_taken));
		memcpy(&scan->capture->overwritten[first],
		       &scan->capture->buffers->control->overwritten[first],
		       (end - first) * sizeof(u64));
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		checked = head;
	} while (load_acquire(scan->state->head) != checked &&
		 g_get_monotonic_time() < scan->deadline);
}

static int add_pool(struct capture *capture, enum pool_id id)
{
	const struct pool_geometry *pool = &capture->buffers->geometry.pools[id];
	g_autofree u32 *piece_of_chunk = g_new(u32, pool->chunk_count);
	struct scan scan = {
		.capture = capture,
		.id = id,
		.pool = pool,
		.state = &capture->buffers->control->pools[id],
		.piece_of_chunk = memset(piece_of_chunk, 0xff, pool->chunk_count * sizeof(u32)),
		.deadline = g_get_monotonic_time() + SETTLE_PATIENCE_US,
	};
	u64 head = wait_for_swaps(&scan);
	int err = add_chunks(&scan, head);

	if (!err)
		settle(&scan, head);
	return err;
}

static void read_drops(struct capture *capture)
{
	const struct buffers *buffers = capture->buffers;

	capture->lane_drops = g_new(struct drops, buffers__lane_count(buffers));
	for (u32 lane = 0; lane < buffers__lane_count(buffers); lane++) {
		const struct drops *drops = &buffers__lane(buffers, lane)->drops;
		u64 count = load_acquire(drops->count);

		capture->lane_drops[lane] = (struct drops){ count, drops->from, drops->until };
	}
	for (int shard = 0; shard < DROP_SHARDS; shard++)
		for (int type = 0; type < TYPE_LIMIT; type++)
			capture->dropped[type] +=
				load_acquire(buffers->control->dropped[shard][type]);
}

static int compare_pieces(const void *a, const void *b)
{
	const struct piece *x = a, *y = b;

	if (x->lane != y->lane)
		return x->lane < y->lane ? -1 : 1;
	return COMPARE(x->sequence, y->sequence);
}

static int map_arena(struct capture *capture)
{
	const struct geometry *geometry = &capture->buffers->geometry;
	size_t size = (size_t)geometry->slab_size * geometry->slab_count + DECODE_PADDING;
	void *arena = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (arena == MAP_FAILED)
		return fail_errno("cannot make room for a copy of the buffer");
	madvise(arena, size, MADV_HUGEPAGE);
	capture->arena = arena;
	capture->arena_size = size;
	return 0;
}

int capture__new(const struct buffers *buffers, const struct capture_request *request,
		 struct capture **ret)
{
	OWNED(capture) struct capture *capture = g_new0(struct capture, 1);
	int err;

	capture->buffers = buffers;
	capture->request = *request;
	capture->pieces = g_array_new(false, false, sizeof(struct piece));
	capture->allocations = g_ptr_array_new_with_free_func(g_free);
	err = map_arena(capture);
	if (!err)
		err = buffers->ringbuf ? capture__add_ringbuf(capture)
				       : add_pool(capture, POOL_EVENTS);
	if (!err)
		err = add_pool(capture, POOL_TRACKING);
	if (err)
		return err;
	read_drops(capture);
	g_array_sort(capture->pieces, compare_pieces);
	*ret = g_steal_pointer(&capture);
	return 0;
}

void capture__free(struct capture *capture)
{
	if (!capture)
		return;
	if (capture->arena)
		munmap(capture->arena, capture->arena_size);
	g_array_unref(capture->pieces);
	g_ptr_array_unref(capture->allocations);
	g_free(capture->lane_drops);
	g_free(capture);
}
