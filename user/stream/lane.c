// SPDX-License-Identifier: GPL-2.0
#include "stream/lane.h"

#include "base/errand.h"

#define RECENT_TASKS 64
#define MAX_EVENT_ROOM (MAX_EXPANDED_SIZE + 2 * sizeof(struct task))

struct batch {
	struct event *events;
	u8 *room; /* for what they point to */
	u32 count;
};

struct lane_reader {
	const struct expander *expander;
	u32 cpu;
	u64 from;
	GPtrArray *pieces;
	u64 size;
	u32 max_events; /* of a batch */
	size_t room_size;
	struct batch taken;
	GThreadPool *errands;

	struct errand decoding; /* which has the rest */
	struct decoder *decoder;
	u32 next_piece;
	struct batch next;
};

struct lane_reader *lane_reader__new(const struct snapshot *snapshot,
				     const struct expander *expander, u32 lane, u64 from)
{
	struct lane_reader *reader = alloc_apart(sizeof(*reader));

	reader->expander = expander;
	reader->cpu = buffers__cpu_of_lane(snapshot->buffers, lane);
	reader->from = from;
	reader->pieces = g_ptr_array_new();
	reader->decoder = decoder__new(&snapshot->types, snapshot->cut);
	return reader;
}

void lane_reader__free(struct lane_reader *reader)
{
	errand__clear(&reader->decoding);
	decoder__free(reader->decoder);
	g_ptr_array_unref(reader->pieces);
	g_free(reader->taken.events);
	g_free(reader->next.events);
	g_aligned_free(reader);
}

void lane_reader__add(struct lane_reader *reader, const struct piece *piece)
{
	g_ptr_array_add(reader->pieces, (void *)piece);
	reader->size += piece->size;
}

u64 lane_reader__size(const struct lane_reader *reader)
{
	return reader->size;
}

static inline int decode_next(struct lane_reader *reader)
{
	struct decoder *decoder = reader->decoder;

	for (;;) {
		int result = decoder__next(decoder);
		const struct piece *piece;

		if (G_LIKELY(result > 0 && decoder->record.time >= reader->from) || result < 0)
			return result;
		if (result)
			continue;
		if (reader->next_piece == reader->pieces->len)
			return 0;
		piece = reader->pieces->pdata[reader->next_piece++];
		decoder__start(decoder, piece->records, piece->size);
	}
}

/* Events share copies, since each byte of a batch has to cross to another core. */
static inline const struct task *keep_task(const struct task **recent, const struct task *task,
					   u8 **room)
{
	const struct task **copy = &recent[(u32)task->tid % RECENT_TASKS];

	if (!*copy || memcmp(*copy, task, sizeof(*task)) != 0) {
		*copy = memcpy(*room, task, sizeof(*task));
		*room += sizeof(*task);
	}
	return *copy;
}

/* Gives 1 if more may follow the batch, 0 at the end, or an error. */
static int decode_batch(void *state)
{
	struct lane_reader *reader = state;
	struct batch *batch = &reader->next;
	const struct task *recent[RECENT_TASKS] = {};
	struct event *event = batch->events, *events_end = event + reader->max_events;
	u8 *room = batch->room, *room_end = room + reader->room_size;
	int result = 0;

	while (event < events_end && room < room_end && (result = decode_next(reader)) > 0) {
		u8 *end = expander__expand(reader->expander, &reader->decoder->record, reader->cpu,
					   event, room);

		if (G_UNLIKELY(!end))
			continue;
		room = end;
		event->task = keep_task(recent, event->task, &room);
		if (event->other)
			event->other = keep_task(recent, event->other, &room);
		event++;
	}
	batch->count = event - batch->events;
	return result;
}

static struct batch make_batch(const struct lane_reader *reader)
{
	struct event *events =
		g_malloc(reader->max_events * sizeof(*events) + reader->room_size + MAX_EVENT_ROOM);

	return (struct batch){ events, (u8 *)&events[reader->max_events], 0 };
}

void lane_reader__start(struct lane_reader *reader, size_t batch_size, GThreadPool *errands)
{
	reader->room_size = batch_size / 2;
	reader->max_events = batch_size / 2 / sizeof(struct event);
	reader->taken = make_batch(reader);
	reader->next = make_batch(reader);
	reader->errands = errands;
	reader->decoding = (struct errand){ .run = decode_batch, .state = reader };
	errand__order(&reader->decoding, errands);
}

int lane_reader__take(struct lane_reader *reader, const struct event **ret)
{
	int result = errand__collect(&reader->decoding);
	struct batch spent = reader->taken;

	reader->taken = reader->next;
	reader->next = (struct batch){ spent.events, spent.room, 0 };
	if (result > 0)
		errand__order(&reader->decoding, reader->errands);
	*ret = reader->taken.events;
	/* The events before an error come first; the next call collects it again. */
	return (int)reader->taken.count ?: result;
}
