/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who held one CPU or disk, and when. The last thousand turns are exact. Older ones are merged
 * into blocks no longer than an eighth of their age, so memory grows only with the logarithm of
 * the trace's length, and an answer errs only within the block in which its question begins.
 */
#pragma once

#include "views/thread.h"

struct turn {
	u64 start;
	u64 end;
	u64 held;	       /* ns; less than the length once it is a block's */
	struct thread *holder; /* NULL for a block's lesser holders */
};

static inline bool turn__outweighs(const struct turn *a, const struct turn *b)
{
	return a->held != b->held ? a->held > b->held : a->holder->task.tid < b->holder->task.tid;
}

/* Starts as zeros. */
struct turn_ledger {
	struct turn *turns; /* by their ends */
	u32 count;
	u32 capacity;
};

void turn_ledger__clear(struct turn_ledger *ledger);
void turn_ledger__make_room(struct turn_ledger *ledger);

static inline void turn_ledger__add(struct turn_ledger *ledger, struct thread *holder, u64 start,
				    u64 end)
{
	if (ledger->count == ledger->capacity)
		turn_ledger__make_room(ledger);
	ledger->turns[ledger->count++] = (struct turn){ start, end, end - start, holder };
}

/* Sums by holder, in each thread's `scratch`. Only one may be in use at a time. */
struct holdings {
	GArray *turns; /* one for each holder */
	u64 unnamed;
	u64 total;
};

void holdings__add(struct holdings *holdings, struct thread *holder, u64 held);
void holdings__add_ledger(struct holdings *holdings, const struct turn_ledger *ledger, u64 from,
			  u64 until);
/* Ends the summing, and gives struct turn, in no order. */
GArray *holdings__finish(struct holdings *holdings);
