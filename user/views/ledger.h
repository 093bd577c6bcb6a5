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

/* Sums by holder, kept in the threads themselves. Only one may be in use at a time. */
struct holdings {
	struct thread *holders;
	u64 total;
};

/* `holder` is NULL for time that only counts in the total. */
static inline void holdings__add(struct holdings *holdings, struct thread *holder, u64 held)
{
	holdings->total += held;
	if (!holder || !held)
		return;
	if (!holder->held) {
		holder->next_holder = holdings->holders;
		holdings->holders = holder;
	}
	holder->held += held;
}

void holdings__add_ledger(struct holdings *holdings, const struct turn_ledger *ledger, u64 from,
			  u64 until);
/* Takes out one holder's sum, in no order; false if none is left. All must be taken out. */
bool holdings__take(struct holdings *holdings, struct turn *ret);
