// SPDX-License-Identifier: GPL-2.0
#include "pinned/snapshot.h"

#include "pinned/clock.h"
#include "pinned/links.h"
#include "pinned/memory.h"

#define SAMPLED_PIECES 48

static struct checkpoint *mark_of(const struct snapshot *snapshot)
{
	return ledger__mark(snapshot->ledger, &snapshot->trace->geometry);
}

static const struct checkpoint *choose_start(const struct snapshot *snapshot,
					     const struct snapshot *after)
{
	const struct checkpoint *reset = ledger__reset(snapshot->ledger);

	if (after && after->cut > reset->time)
		return after->census->at_cut;
	return snapshot->flags & SNAPSHOT_UNDRAINED ? mark_of(snapshot) : reset;
}

/* Under the lock, no mark can be on its way into the time before the cut. */
static int read_under_lock(struct snapshot *snapshot)
{
	const struct trace *trace = snapshot->trace;
	int err =
		buffers__open(trace, &snapshot->buffers) ?: ledger__load(trace, &snapshot->ledger);

	if (!err)
		err = links_count_skipped(trace, &snapshot->skipped);
	snapshot->tickets_before_cut = load_acquire(trace->control->pools[POOL_EVENTS].head);
	/* A trigger takes no lock, so it is looked for only after the cut. */
	return err ?: trace__now(trace, &snapshot->cut) ?: notes__load(trace, &snapshot->notes);
}

/* Unlocks the trace. */
static int count(struct snapshot *snapshot, const struct snapshot *after)
{
	struct capture_request request = { .eager = snapshot->flags & SNAPSHOT_EAGER };
	struct trace *trace = snapshot->trace;
	int err;

	type_table__add_manifest(&snapshot->types, trace->manifest);
	snapshot->since =
		g_memdup2(choose_start(snapshot, after), checkpoint_size(&trace->geometry));
	request.bounds[BOUND_RESET] = ledger__reset(snapshot->ledger)->time;
	request.bounds[BOUND_MARK] = mark_of(snapshot)->time;
	request.bounds[BOUND_SINCE] = snapshot->since->time;
	request.bounds[BOUND_CUT] = snapshot->cut;
	request.ringbuf_position = snapshot->ledger->ringbuf_position;

	/* Only the lock keeps a drain from freeing the ringbuf's records while they are copied. */
	if (!trace->geometry.ringbuf_size)
		pins__unlock(trace->pins);
	err = snapshot->flags & SNAPSHOT_EXACT_CUT ? wait_for_writers() : 0;
	if (!err)
		err = capture__new(snapshot->buffers, &request, &snapshot->capture);
	pins__unlock(trace->pins);
	return err
		       ?: census__new(snapshot->capture, &snapshot->types, snapshot->since,
				      snapshot->ledger->freed, &snapshot->census);
}

int snapshot__take(struct trace *trace, unsigned flags, const struct snapshot *after,
		   struct snapshot **ret)
{
	OWNED(snapshot) struct snapshot *snapshot = g_new0(struct snapshot, 1);
	int err;

	/* A copy may not fit beside the buffer, and killing a reader loses nothing. */
	memory_volunteer();
	snapshot->trace = trace;
	snapshot->flags = flags;
	type_table__init(&snapshot->types);
	err = read_under_lock(snapshot) ?: count(snapshot, after);
	if (err)
		return err;
	*ret = g_steal_pointer(&snapshot);
	return 0;
}

int snapshot__take_remains(struct snapshot *after, unsigned flags, struct snapshot **ret)
{
	OWNED(snapshot) struct snapshot *snapshot = g_new(struct snapshot, 1);
	int err;

	*snapshot = (struct snapshot){
		.trace = after->trace,
		.flags = flags,
		.buffers = g_steal_pointer(&after->buffers),
		.ledger = g_steal_pointer(&after->ledger),
		.notes = g_steal_pointer(&after->notes),
		.skipped = g_steal_pointer(&after->skipped),
	};
	if (snapshot->buffers->ringbuf)
		snapshot->ledger->ringbuf_position =
			load_acquire(*snapshot->buffers->consumer_position);
	/* The last manifest is gone, and may have had more events than ours. */
	type_table__init_lenient(&snapshot->types, MAX_EVENTS - 1);
	err = trace__now(snapshot->trace, &snapshot->cut) ?: count(snapshot, after);
	if (err)
		return err;
	*ret = g_steal_pointer(&snapshot);
	return 0;
}

void snapshot__free(struct snapshot *snapshot)
{
	if (!snapshot)
		return;
	census__free(snapshot->census);
	capture__free(snapshot->capture);
	notes__free(snapshot->notes);
	buffers__free(snapshot->buffers);
	g_free(snapshot->since);
	g_free(snapshot->skipped);
	g_free(snapshot->ledger);
	g_free(snapshot);
}

struct event_counts snapshot__counts(const struct snapshot *snapshot, u32 type)
{
	const struct ledger *ledger = snapshot->ledger;
	struct event_counts counts =
		census__count(snapshot->census, type, BOUND_SINCE, snapshot->since);

	/* What a drain wrote before it was overwritten is not lost. */
	if (snapshot->since->time == ledger__reset(ledger)->time)
		counts.lost =
			ledger->lost[type] +
			census__count(snapshot->census, type, BOUND_MARK, mark_of(snapshot)).lost;
	if (type < MAX_EVENTS && snapshot->skipped[type] >= 0)
		counts.skipped = snapshot->skipped[type] - MAX(ledger->skipped_at_reset[type], 0);
	return counts;
}

static struct event_counts sum_counts(const struct snapshot *snapshot, u32 first, u32 end)
{
	struct event_counts sum = { .skipped = -1 };

	for (u32 type = first; type < end; type++) {
		struct event_counts counts = snapshot__counts(snapshot, type);

		sum.fired += counts.fired;
		sum.held += counts.held;
		sum.overwritten += counts.overwritten;
		sum.dropped += counts.dropped;
		sum.lost += counts.lost;
		if (counts.skipped >= 0)
			sum.skipped = MAX(sum.skipped, 0) + counts.skipped;
	}
	return sum;
}

struct event_counts snapshot__tracking_counts(const struct snapshot *snapshot)
{
	return sum_counts(snapshot, MAX_EVENTS, TYPE_LIMIT);
}

struct event_counts snapshot__total_counts(const struct snapshot *snapshot)
{
	return sum_counts(snapshot, 0, snapshot->trace->manifest->events->len);
}

u64 snapshot__left_out(const struct snapshot *snapshot)
{
	const struct census *census = snapshot->census;
	u64 count = 0;

	for (u32 type = 0; type < MAX_EVENTS; type++)
		count += census->before[BOUND_SINCE][type] - census->before[BOUND_RESET][type];
	return count;
}

int snapshot__sample_sizes(struct snapshot *snapshot, u64 *bytes)
{
	OWNED(decoder) struct decoder *decoder = decoder__new(&snapshot->types, snapshot->cut);
	g_autoptr(GPtrArray) pieces = g_ptr_array_new();
	int result = 0;

	for (u32 i = 0; i < snapshot->capture->pieces->len; i++) {
		struct piece *piece = capture__piece(snapshot->capture, i);

		if (piece->last_time >= snapshot->since->time &&
		    buffers__pool_of_lane(snapshot->buffers, piece->lane) == POOL_EVENTS)
			g_ptr_array_add(pieces, piece);
	}
	for (u32 i = 0; i < pieces->len && !result; i += pieces->len / SAMPLED_PIECES + 1) {
		struct piece *piece = pieces->pdata[i];

		if (!capture__fetch(snapshot->capture, piece))
			continue;
		decoder__start(decoder, piece->records, piece->size);
		for (const u8 *start = decoder->at; (result = decoder__next(decoder)) > 0;
		     start = decoder->at)
			if (decoder->record.time >= snapshot->since->time)
				bytes[decoder->record.type] += decoder->at - start;
	}
	return result;
}

static bool may_hold(const struct snapshot *snapshot, const struct piece *piece, u32 type)
{
	if (buffers__pool_of_lane(snapshot->buffers, piece->lane) != POOL_TRACKING)
		return false;
	for (u32 i = 0;
	     piece->tally && i < snapshot->trace->geometry.pools[POOL_TRACKING].tally_size; i++)
		if (piece->tally[i].type_plus_one == type + 1)
			return true;
	return !piece->tally;
}

int snapshot__visit_tracking(struct snapshot *snapshot, u32 type,
			     void (*visit)(void *context, const struct record *record),
			     void *context)
{
	OWNED(decoder) struct decoder *decoder = decoder__new(&snapshot->types, snapshot->cut);
	int result = 0;

	for (u32 i = 0; i < snapshot->capture->pieces->len && !result; i++) {
		struct piece *piece = capture__piece(snapshot->capture, i);

		if (!may_hold(snapshot, piece, type) || !capture__fetch(snapshot->capture, piece))
			continue;
		decoder__start(decoder, piece->records, piece->size);
		while ((result = decoder__next(decoder)) > 0)
			if (decoder->record.type == type)
				visit(context, &decoder->record);
	}
	return result;
}
