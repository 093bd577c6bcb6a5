// SPDX-License-Identifier: GPL-2.0
#include "stream/merge.h"

struct cursor {
	struct decoder *decoder;
	GPtrArray *pieces;
	u32 next_piece;
	u32 lane;
	u32 cpu;
	u64 from;
};

struct heap_entry {
	u64 time;
	struct cursor *cursor;
};

struct merge {
	GPtrArray *cursors;
	struct heap_entry *heap; /* the earliest first */
	u32 heap_size;
	bool has_started;
};

static void free_cursor(void *item)
{
	struct cursor *cursor = item;

	decoder__free(cursor->decoder);
	g_ptr_array_unref(cursor->pieces);
	g_free(cursor);
}

static inline int advance(struct cursor *cursor)
{
	struct decoder *decoder = cursor->decoder;

	for (;;) {
		int result = decoder__next(decoder);
		const struct piece *piece;

		if (G_LIKELY(result > 0 && decoder->record.time >= cursor->from) || result < 0)
			return result;
		if (result)
			continue;
		if (cursor->next_piece == cursor->pieces->len)
			return 0;
		piece = cursor->pieces->pdata[cursor->next_piece++];
		decoder__start(decoder, piece->records, piece->size);
	}
}

static inline bool is_earlier(const struct heap_entry *a, const struct heap_entry *b)
{
	return a->time < b->time || (a->time == b->time && a->cursor->lane < b->cursor->lane);
}

static inline void sift_down(struct merge *merge, u32 at)
{
	struct heap_entry *heap = merge->heap, entry = heap[at];

	for (u32 child; (child = 2 * at + 1) < merge->heap_size; at = child) {
		if (child + 1 < merge->heap_size && is_earlier(&heap[child + 1], &heap[child]))
			child++;
		if (!is_earlier(&heap[child], &entry))
			break;
		heap[at] = heap[child];
	}
	heap[at] = entry;
}

/* Pieces come lane by lane, so a lane's cursor can only be the last one. */
static void add_piece(struct merge *merge, const struct snapshot *snapshot, struct piece *piece,
		      u64 from)
{
	GPtrArray *cursors = merge->cursors;
	struct cursor *cursor = cursors->len ? cursors->pdata[cursors->len - 1] : NULL;

	if (!cursor || cursor->lane != piece->lane) {
		cursor = g_new(struct cursor, 1);
		*cursor = (struct cursor){
			.decoder = decoder__new(&snapshot->types, snapshot->cut),
			.pieces = g_ptr_array_new(),
			.lane = piece->lane,
			.cpu = buffers__cpu_of_lane(snapshot->buffers, piece->lane),
			.from = from,
		};
		g_ptr_array_add(cursors, cursor);
	}
	g_ptr_array_add(cursor->pieces, piece);
}

int merge__new(struct snapshot *snapshot, const struct merge_window *window, struct merge **ret)
{
	OWNED(merge) struct merge *merge = g_new0(struct merge, 1);

	merge->cursors = g_ptr_array_new_with_free_func(free_cursor);
	for (u32 i = 0; i < snapshot->capture->pieces->len; i++) {
		struct piece *piece = capture__piece(snapshot->capture, i);
		bool is_tracking =
			buffers__pool_of_lane(snapshot->buffers, piece->lane) == POOL_TRACKING;
		u64 from = is_tracking ? window->tracking_from : window->from;

		if (piece->last_time < from || piece->first_time > window->until)
			continue;
		if (capture__fetch(snapshot->capture, piece))
			add_piece(merge, snapshot, piece, from);
		else if (!is_tracking)
			census__add_missed(snapshot->census, piece);
	}

	merge->heap = g_new(struct heap_entry, merge->cursors->len + 1);
	for_each_item(struct cursor, cursor, merge->cursors) {
		int result = advance(cursor);

		if (result < 0)
			return result;
		if (result)
			merge->heap[merge->heap_size++] =
				(struct heap_entry){ cursor->decoder->record.time, cursor };
	}
	for (u32 at = merge->heap_size / 2; at--;)
		sift_down(merge, at);
	*ret = g_steal_pointer(&merge);
	return 0;
}

void merge__free(struct merge *merge)
{
	if (!merge)
		return;
	g_ptr_array_unref(merge->cursors);
	g_free(merge->heap);
	g_free(merge);
}

int merge__next(struct merge *merge, const struct record **ret_record, u32 *ret_cpu)
{
	struct heap_entry *top = merge->heap;

	if (G_LIKELY(merge->has_started && merge->heap_size)) {
		int result = advance(top->cursor);

		if (G_UNLIKELY(result < 0))
			return result;
		if (G_LIKELY(result))
			top->time = top->cursor->decoder->record.time;
		else
			*top = merge->heap[--merge->heap_size];
		sift_down(merge, 0);
	}
	merge->has_started = true;
	if (G_UNLIKELY(!merge->heap_size))
		return 0;
	*ret_record = &top->cursor->decoder->record;
	*ret_cpu = top->cursor->cpu;
	return 1;
}
