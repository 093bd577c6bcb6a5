// SPDX-License-Identifier: GPL-2.0
#include "base/compare.h"
#include "pinned/census.h"

struct counting {
	struct census *census;
	struct capture *capture;
	const u64 *bounds;
	struct decoder *decoder;
};

static void count_events(struct counting *counting, struct piece *piece, u32 type, u64 time,
			 u64 count)
{
	for (int bound = 0; bound < BOUND_COUNT; bound++)
		if (time < counting->bounds[bound])
			counting->census->before[bound][type] += count;
	piece->events += count;
	if (piece->recycled)
		counting->census->gone[type] -= count;
}

static void count_extent(struct counting *counting, enum pool_id pool, u64 first, u64 last,
			 u64 size)
{
	struct census *census = counting->census;

	if (first < counting->bounds[BOUND_SINCE])
		return;
	census->used[pool] += size;
	if (pool == POOL_EVENTS) {
		census->first_time = MIN(census->first_time ?: first, first);
		census->last_time = MAX(census->last_time, last);
	}
}

static void count_by_tally(struct counting *counting, struct piece *piece, enum pool_id pool)
{
	const struct pool_geometry *geometry = &counting->capture->buffers->geometry.pools[pool];

	for (u32 i = 0; i < geometry->tally_size; i++) {
		u32 type = piece->tally[i].type_plus_one - 1;

		if (type < TYPE_LIMIT)
			count_events(counting, piece, type, piece->last_time,
				     piece->tally[i].count);
	}
	count_extent(counting, pool, piece->first_time, piece->last_time, geometry->chunk_size);
}

static int count_by_decoding(struct counting *counting, struct piece *piece, enum pool_id pool)
{
	struct decoder *decoder = counting->decoder;
	const struct record *record = &decoder->record;
	const u8 *start = piece->records;
	int result;

	decoder__start(decoder, piece->records, piece->size);
	while ((result = decoder__next(decoder)) > 0) {
		count_events(counting, piece, record->type, record->time, 1);
		count_extent(counting, pool, record->time, record->time, decoder->at - start);
		piece->last_time = record->time;
		start = decoder->at;
	}
	return MIN(result, 0);
}

static void add_gap(struct counting *counting, u32 lane, u64 from, u64 until, u64 lost)
{
	struct gap gap = { .lost = lost, .lane = lane };

	if (buffers__pool_of_lane(counting->capture->buffers, lane) != POOL_EVENTS)
		return;
	gap.until = MIN(MAX(until, counting->bounds[BOUND_SINCE]), counting->bounds[BOUND_CUT] - 1);
	gap.from = MIN(from, gap.until);
	g_array_append_val(counting->census->gaps, gap);
}

static void pass_drops(struct counting *counting, u32 lane, const struct drops *drops)
{
	struct progress *progress = &counting->census->at_cut->lanes[lane];
	u64 from = drops->from ?: drops->until;

	if (drops->count <= progress->dropped || from >= counting->bounds[BOUND_CUT])
		return;
	add_gap(counting, lane, from, drops->until, drops->count - progress->dropped);
	progress->dropped = drops->count;
}

static void pass_piece(struct counting *counting, const struct piece *piece,
		       const struct piece *previous)
{
	struct progress *progress = &counting->census->at_cut->lanes[piece->lane];

	pass_drops(counting, piece->lane, &piece->drops);
	if (!piece->name)
		return;
	if (piece->sequence > progress->written)
		add_gap(counting, piece->lane,
			previous && previous->lane == piece->lane ? previous->last_time : 0,
			piece->first_time, piece->sequence - progress->written);
	progress->written = MAX(progress->written, piece->sequence + piece->events);
}

static int compare_starts(const void *a, const void *b)
{
	const struct gap *x = a, *y = b;

	return COMPARE(x->from, y->from);
}

static int compare_ends(const void *a, const void *b)
{
	const struct gap *x = a, *y = b;

	return COMPARE(x->until, y->until);
}

static void find_complete_span(struct census *census)
{
	u64 start = census->first_time;

	census->complete_from = census->complete_until = census->last_time;
	g_array_sort(census->gaps, compare_starts);
	for (u32 i = 0; i <= census->gaps->len; i++) {
		const struct gap *gap =
			i < census->gaps->len ? &g_array_index(census->gaps, struct gap, i) : NULL;
		u64 end = gap ? MIN(gap->from, census->last_time) : census->last_time;

		if (end > start && end - start >= census->complete_until - census->complete_from) {
			census->complete_from = start;
			census->complete_until = end;
		}
		start = MAX(start, gap ? gap->until : 0);
	}
	g_array_sort(census->gaps, compare_ends);
}

static int count_pieces(struct counting *counting)
{
	struct capture *capture = counting->capture;

	for (u32 i = 0; i < capture->pieces->len; i++) {
		struct piece *piece = capture__piece(capture, i);
		enum pool_id pool = buffers__pool_of_lane(capture->buffers, piece->lane);
		int err = 0;

		if (piece->tally)
			count_by_tally(counting, piece, pool);
		else
			err = count_by_decoding(counting, piece, pool);
		if (err)
			return err;
		pass_piece(counting, piece, i ? piece - 1 : NULL);
	}
	for (u32 lane = 0; lane < buffers__lane_count(capture->buffers); lane++)
		pass_drops(counting, lane, &capture->lane_drops[lane]);
	return 0;
}

int census__new(struct capture *capture, const struct type_table *types,
		const struct checkpoint *since, const u64 *freed, struct census **ret)
{
	OWNED(census) struct census *census = g_new0(struct census, 1);
	OWNED(decoder)
	struct decoder *decoder = decoder__new(types, capture->request.bounds[BOUND_CUT]);
	int err;

	census->gaps = g_array_new(false, false, sizeof(struct gap));
	census->at_cut = g_memdup2(since, checkpoint_size(&capture->buffers->geometry));
	census->at_cut->time = capture->request.bounds[BOUND_CUT];
	err = count_pieces(&(struct counting){ census, capture, capture->request.bounds, decoder });
	if (err)
		return err;
	for (u32 type = 0; type < TYPE_LIMIT; type++) {
		census->gone[type] += capture->overwritten[type] + freed[type];
		census->at_cut->types[type] = (struct progress){
			.written = census->gone[type] + census->before[BOUND_CUT][type],
			.dropped = capture->dropped[type],
		};
	}
	if (capture->buffers->ringbuf)
		census->used[POOL_EVENTS] = capture->ringbuf_used;
	find_complete_span(census);
	*ret = g_steal_pointer(&census);
	return 0;
}

void census__free(struct census *census)
{
	if (!census)
		return;
	g_array_unref(census->gaps);
	g_free(census->at_cut);
	g_free(census);
}

struct event_counts census__count(const struct census *census, u32 type, enum bound bound,
				  const struct checkpoint *checkpoint)
{
	const struct progress *then = &checkpoint->types[type];
	u64 not_held = census->gone[type] + census->before[bound][type];
	struct event_counts counts = {
		.held = census->before[BOUND_CUT][type] - census->before[bound][type],
		.overwritten = not_held - MIN(not_held, then->written),
		.dropped = census->at_cut->types[type].dropped - then->dropped,
		.skipped = -1,
	};

	counts.lost = counts.overwritten + counts.dropped;
	counts.fired = counts.held + counts.lost;
	return counts;
}

void census__add_missed(struct census *census, const struct piece *piece)
{
	struct gap gap = { piece->first_time, piece->last_time, piece->events, piece->lane };
	u32 position = census->gaps->len;

	while (position && g_array_index(census->gaps, struct gap, position - 1).until > gap.until)
		position--;
	g_array_insert_val(census->gaps, position, gap);
}
