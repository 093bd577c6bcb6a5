/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A private copy of what the buffers hold, made while the programs go on writing, with the
 * counters of losses as they were at one moment.
 */
#pragma once

#include "pinned/buffers.h"

/* The times at which a reader wants events counted. None is later than BOUND_CUT. */
enum bound {
	BOUND_RESET,
	BOUND_MARK,
	BOUND_SINCE, /* the reader's events are those from here to the cut */
	BOUND_CUT,
	BOUND_COUNT,
};

/* A chunk, or records of one lane from the ringbuf. */
struct piece {
	u32 lane;
	u32 name; /* of the chunk; 0 for the ringbuf */
	u64 state;
	u64 first_time;
	u64 last_time;
	u64 sequence;
	struct drops drops;
	/* NULL if only decoding can count the piece: it is open, or has a bound inside. */
	const struct type_count *tally;
	const u8 *records; /* NULL until fetched */
	u32 size;
	u64 events;    /* before the cut; the census fills it in */
	bool recycled; /* since it was copied, so `overwritten` includes it */
};

struct capture_request {
	u64 bounds[BOUND_COUNT];
	/* Fetch the reader's records at once, rather than only those that have to be counted. */
	bool eager;
	u64 ringbuf_position;
};

struct capture {
	const struct buffers *buffers;
	struct capture_request request;
	GArray *pieces; /* that begin before the cut, by lane and then oldest first */
	u64 overwritten[TYPE_LIMIT];
	u64 dropped[TYPE_LIMIT];
	struct drops *lane_drops;

	/* The ringbuf's records up to this position are all before the cut, and these are they. */
	u64 ringbuf_position;
	u64 ringbuf_passed[TYPE_LIMIT];
	u64 ringbuf_used;

	u8 *arena;
	size_t arena_size;
	size_t arena_used;
	GPtrArray *allocations;
};

int capture__new(const struct buffers *buffers, const struct capture_request *request,
		 struct capture **ret);
void capture__free(struct capture *capture);
DEFINE_OWNED(capture)

/* Copies the records if that has not been done. False if the chunk has been recycled. */
bool capture__fetch(struct capture *capture, struct piece *piece);

static inline struct piece *capture__piece(const struct capture *capture, u32 index)
{
	return &g_array_index(capture->pieces, struct piece, index);
}

/* In ringbuf.c. */
int capture__add_ringbuf(struct capture *capture);
