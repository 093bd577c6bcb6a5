// SPDX-License-Identifier: GPL-2.0
#include "views/ledger.h"

#define EXACT_TURNS 1024
#define FIRST_CAPACITY 256
#define SPARE_TURNS 4096
#define AGE_PER_BLOCK_LENGTH 8
#define HOLDERS_PER_BLOCK 16

void turn_ledger__clear(struct turn_ledger *ledger)
{
	g_free(ledger->turns);
}

bool holdings__take(struct holdings *holdings, struct turn *ret)
{
	struct thread *holder = holdings->holders;

	if (!holder)
		return false;
	*ret = (struct turn){ .held = holder->held, .holder = holder };
	holder->held = 0;
	holdings->holders = holder->next_holder;
	return true;
}

void holdings__add_ledger(struct holdings *holdings, const struct turn_ledger *ledger, u64 from,
			  u64 until)
{
	for (u32 i = ledger->count; i-- && ledger->turns[i].end > from;) {
		const struct turn *turn = &ledger->turns[i];
		u64 start = MAX(turn->start, from), end = MIN(turn->end, until);
		u64 length = turn->end - turn->start;

		if (start < end && end - start == length)
			holdings__add(holdings, turn->holder, turn->held);
		else if (start < end)
			holdings__add(holdings, turn->holder,
				      (unsigned __int128)turn->held * (end - start) / length);
	}
}

/* Keeps the heaviest in order, without sorting the many that do not make it. */
static u32 keep_heaviest(struct turn *kept, u32 count, const struct turn *turn)
{
	u32 position = count;

	for (; position && turn__outweighs(turn, &kept[position - 1]); position--)
		if (position < HOLDERS_PER_BLOCK)
			kept[position] = kept[position - 1];
	if (position < HOLDERS_PER_BLOCK)
		kept[position] = *turn;
	return MIN(count + 1, HOLDERS_PER_BLOCK);
}

/* Writes no more turns than it has read, so `out` may be `turns`. */
static u32 merge_block(const struct turn *turns, u32 count, u64 start, struct turn *out)
{
	u64 end = turns[count - 1].end;
	struct holdings holdings = {};
	struct turn sum;
	u32 written = 0;

	for (u32 i = 0; i < count; i++)
		holdings__add(&holdings, turns[i].holder, turns[i].held);
	while (holdings__take(&holdings, &sum))
		written = keep_heaviest(out, written, &sum);
	for (u32 i = 0; i < written; i++) {
		out[i].start = start;
		out[i].end = end;
		holdings.total -= out[i].held;
	}
	if (holdings.total)
		out[written++] = (struct turn){ start, end, holdings.total, NULL };
	return written;
}

static void coarsen(struct turn_ledger *ledger)
{
	struct turn *turns = ledger->turns;
	u32 old = ledger->count - EXACT_TURNS, written = 0;
	u64 now = turns[ledger->count - 1].end;

	for (u32 first = 0, end; first < old; first = end) {
		u64 start = turns[first].start;

		for (end = first + 1; end < old; end++) {
			u64 earliest = MIN(start, turns[end].start);

			if (turns[end].end - earliest >
			    (now - turns[end].end) / AGE_PER_BLOCK_LENGTH)
				break;
			start = earliest;
		}
		if (end == first + 1)
			turns[written++] = turns[first];
		else
			written += merge_block(&turns[first], end - first, start, &turns[written]);
	}
	memmove(&turns[written], &turns[old], EXACT_TURNS * sizeof(*turns));
	ledger->count = written + EXACT_TURNS;
}

void turn_ledger__make_room(struct turn_ledger *ledger)
{
	if (ledger->count >= SPARE_TURNS)
		coarsen(ledger);
	if (ledger->count < ledger->capacity / 4)
		return;
	ledger->capacity = MAX(ledger->capacity * 2, FIRST_CAPACITY);
	ledger->turns = g_renew(struct turn, ledger->turns, ledger->capacity);
}
