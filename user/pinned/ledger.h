/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What resets and drains have done. Neither touches the buffer: each records a checkpoint, and
 * readers count from there. The ledger is replaced in one step, so either happens whole or not
 * at all.
 */
#pragma once

#include "pinned/trace.h"

struct progress {
	u64 written; /* events that were stored, whether or not they are still held */
	u64 dropped;
};

/* How far the trace had come just before a time. */
struct checkpoint {
	u64 time;
	struct progress types[TYPE_LIMIT];
	struct progress lanes[];
};

size_t checkpoint_size(const struct geometry *geometry);

struct ledger {
	u64 drains; /* since the reset */
	u64 ringbuf_position;
	u64 tickets_before_mark;
	u64 reserved[5];
	u64 lost[TYPE_LIMIT];  /* between the reset and the mark */
	u64 freed[TYPE_LIMIT]; /* from the ringbuf, which has no other way of overwriting */
	s64 skipped_at_reset[MAX_EVENTS];
	/* The checkpoints of the reset and of the drain mark follow. */
};

/* A trace that has had neither has a ledger of zeros. Free it with g_free(). */
int ledger__load(const struct trace *trace, struct ledger **ret);
int ledger__store(const struct trace *trace, const struct ledger *ledger);

static inline struct checkpoint *ledger__reset(const struct ledger *ledger)
{
	return (struct checkpoint *)(ledger + 1);
}

static inline struct checkpoint *ledger__mark(const struct ledger *ledger,
					      const struct geometry *geometry)
{
	return (struct checkpoint *)((char *)(ledger + 1) + checkpoint_size(geometry));
}
