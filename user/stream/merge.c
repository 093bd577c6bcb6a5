// SPDX-License-Identifier: GPL-2.0
#include "stream/merge.h"

#include <stdint.h>

#include "base/errand.h"
#include "stream/lane.h"

/* Fewer bytes of records are read before a thread could help. */
#define WORTH_THREADS (256 * KIB)
/* Lanes share this by their sizes, so that their batches last about equally long. */
#define ALL_BATCHES_SIZE (8 * MIB)
#define MIN_BATCH_SIZE (4 * KIB)
/* One that crosses cores must outlast a thread's wakeup; one that does not should stay cached. */
#define MAX_SHARED_BATCH_SIZE MIB
#define MAX_LOCAL_BATCH_SIZE (16 * KIB)

/* A lane's next event, and the end of its batch. */
struct cursor {
	u64 time;
	const struct event *event;
	const struct event *end;
	u32 reader; /* in the order of the lanes */
};

struct merge {
	GPtrArray *readers;
	GThreadPool *errands; /* NULL if this thread decodes alone */
	struct cursor *heap;  /* the earliest first */
	u32 heap_size;
	bool has_started;
};

static int take_batch(const struct merge *merge, struct cursor *cursor)
{
	struct lane_reader *reader = merge->readers->pdata[cursor->reader];
	int count = lane_reader__take(reader, &cursor->event);

	if (count <= 0)
		return count;
	cursor->end = cursor->event + count;
	cursor->time = cursor->event->time;
	return 1;
}

static inline bool is_earlier(const struct cursor *a, const struct cursor *b)
{
	return a->time < b->time || (a->time == b->time && a->reader < b->reader);
}

static inline void sift_down(struct merge *merge, u32 at)
{
	struct cursor *heap = merge->heap;

	for (u32 child; (child = 2 * at + 1) < merge->heap_size; at = child) {
		struct cursor later;

		if (child + 1 < merge->heap_size && is_earlier(&heap[child + 1], &heap[child]))
			child++;
		if (!is_earlier(&heap[child], &heap[at]))
			break;
		later = heap[at];
		heap[at] = heap[child];
		heap[child] = later;
	}
}

/* Gives the bytes of all their records. */
static u64 add_readers(struct merge *merge, struct snapshot *snapshot,
		       const struct expander *expander, const struct merge_window *window)
{
	struct lane_reader *reader = NULL;
	u32 lane = 0;
	u64 size = 0;

	for (u32 i = 0; i < snapshot->capture->pieces->len; i++) {
		struct piece *piece = capture__piece(snapshot->capture, i);
		bool is_tracking =
			buffers__pool_of_lane(snapshot->buffers, piece->lane) == POOL_TRACKING;
		u64 from = is_tracking ? window->tracking_from : window->from;

		if (piece->last_time < from || piece->first_time > window->until)
			continue;
		if (!capture__fetch(snapshot->capture, piece)) {
			if (!is_tracking)
				census__add_missed(snapshot->census, piece);
			continue;
		}
		/* Pieces come lane by lane. */
		if (!reader || lane != piece->lane) {
			lane = piece->lane;
			reader = lane_reader__new(snapshot, expander, lane, from);
			g_ptr_array_add(merge->readers, reader);
		}
		lane_reader__add(reader, piece);
		size += piece->size;
	}
	return size;
}

static void start_readers(struct merge *merge, u64 total_size)
{
	size_t most;

	if (total_size >= WORTH_THREADS)
		merge->errands = errand_pool_start(MIN(spare_cpus(), merge->readers->len));
	most = merge->errands ? MAX_SHARED_BATCH_SIZE : MAX_LOCAL_BATCH_SIZE;
	for_each_item(struct lane_reader, reader, merge->readers) {
		size_t share = ALL_BATCHES_SIZE * lane_reader__size(reader) / (total_size + 1);

		lane_reader__start(reader, CLAMP(share, MIN_BATCH_SIZE, most), merge->errands);
	}
}

int merge__new(struct snapshot *snapshot, const struct expander *expander,
	       const struct merge_window *window, struct merge **ret)
{
	OWNED(merge) struct merge *merge = g_new0(struct merge, 1);
	int result = 0;

	merge->readers = g_ptr_array_new_with_free_func((GDestroyNotify)lane_reader__free);
	start_readers(merge, add_readers(merge, snapshot, expander, window));
	merge->heap = g_new(struct cursor, merge->readers->len + 1);
	for (u32 reader = 0; reader < merge->readers->len && result >= 0; reader++) {
		struct cursor cursor = { .reader = reader };

		result = take_batch(merge, &cursor);
		if (result > 0)
			merge->heap[merge->heap_size++] = cursor;
	}
	if (result < 0)
		return result;
	for (u32 at = merge->heap_size / 2; at--;)
		sift_down(merge, at);
	*ret = g_steal_pointer(&merge);
	return 0;
}

void merge__free(struct merge *merge)
{
	if (!merge)
		return;
	thread_pool_stop(merge->errands);
	g_ptr_array_unref(merge->readers);
	g_free(merge->heap);
	g_free(merge);
}

/* A batch comes from another core's cache, in too many streams for the CPU to notice. */
static inline void prefetch_after(const struct event *event)
{
	const uintptr_t line = 64;

	__builtin_prefetch((void *)((uintptr_t)event + 14 * line));
	__builtin_prefetch((void *)((uintptr_t)event + 15 * line));
	__builtin_prefetch((void *)((uintptr_t)event->raw + 8 * line));
}

int merge__next(struct merge *merge, const struct event **ret)
{
	struct cursor *top = merge->heap;

	if (G_LIKELY(merge->has_started && merge->heap_size)) {
		if (G_LIKELY(++top->event < top->end)) {
			top->time = top->event->time;
			prefetch_after(top->event);
		} else {
			int result = take_batch(merge, top);

			if (result < 0)
				return result;
			if (!result)
				*top = merge->heap[--merge->heap_size];
		}
		sift_down(merge, 0);
	}
	merge->has_started = true;
	if (G_UNLIKELY(!merge->heap_size))
		return 0;
	*ret = top->event;
	return 1;
}
