// SPDX-License-Identifier: GPL-2.0
#include "output/status.h"

#include "pinned/clock.h"

#define NSEC_PER_HOUR (3600 * NSEC_PER_SEC)

/* Before the snapshot, so that one of a frozen trace has all its events. */
static int describe_state(struct status *status)
{
	const struct trace *trace = status->trace;
	const struct trigger_state *state = &trace->control->trigger;
	bool is_paused = trace__is_paused(trace);
	int undrained;

	trace__read_firing(trace, &status->firing);
	status->state = status->firing.is_frozen ? "triggered"
			: is_paused		 ? "stopped"
						 : "recording";
	status->has_expired = trace__has_expired(trace);
	status->deadline = is_paused || status->firing.time ? 0 : state->deadline;
	status->firings = state->firings;
	status->unwatched = state->unwatched;
	undrained = trace__has_undrained_trigger(trace);
	status->has_undrained_trigger = undrained > 0;
	return MIN(undrained, 0);
}

static void describe_buffer(struct status *status, const struct snapshot *snapshot)
{
	const struct trace *trace = status->trace;
	const struct pool_geometry *pool = &trace->geometry.pools[POOL_EVENTS];
	u32 ringbuf_size = trace->geometry.ringbuf_size;

	status->kind = ringbuf_size ? "ringbuf" : "percpu";
	status->when_full = pool->stops_when_full ? "stop" : "overwrite";
	status->is_full = load_acquire(trace->control->full[POOL_EVENTS]);
	status->size = ringbuf_size ?: trace->manifest->size;
	status->capacity = geometry_capacity(&trace->geometry);
	status->used = snapshot->census->used[POOL_EVENTS];
	status->tracking_used = snapshot->census->used[POOL_TRACKING];
}

static void describe_time(struct status *status, const struct snapshot *snapshot)
{
	const struct census *census = snapshot->census;
	u64 mark = ledger__mark(snapshot->ledger, &status->trace->geometry)->time;

	status->first_time = census->first_time;
	status->last_time = census->last_time;
	status->complete_from = census->complete_from;
	status->complete_until = census->complete_until;
	status->drained_until = snapshot->ledger->drains ? mark : 0;
	for (u32 type = 0; type < MAX_EVENTS; type++)
		status->undrained +=
			census->before[BOUND_CUT][type] - census->before[BOUND_MARK][type];
	for_each_item(struct pinned_note, note, snapshot->notes->marks)
		status->marks += note->time >= snapshot->since->time;
	status->marks_overwritten = snapshot->notes->marks_overwritten;
}

/* Quiet time counts too, unless the buffer was not recording then, or no longer tells of it. */
static void project(struct status *status, const struct snapshot *snapshot)
{
	const struct trace *trace = status->trace;
	u64 from = MAX(snapshot->since->time, trace->manifest->created);
	u64 until = trace__is_paused(trace) || status->is_full ? status->last_time : snapshot->cut;
	double span;

	if (status->total.overwritten)
		from = status->complete_from;
	if (!status->total.held || !status->used || until <= from)
		return;
	span = (double)(until - from);
	status->events_per_second = (double)status->total.held * NSEC_PER_SEC / span;
	status->lasts_ns = (u64)MIN(span * (double)status->capacity / (double)status->used, 0x1p62);
	status->size_for_an_hour = round_up(
		(u64)MIN((double)status->size * NSEC_PER_HOUR / (double)status->lasts_ns, 0x1p62) +
			1,
		MIB);
}

static int list_events(struct status *status, struct snapshot *snapshot)
{
	g_autofree u64 *bytes = g_new0(u64, TYPE_LIMIT);
	int err = snapshot__sample_sizes(snapshot, bytes);
	u64 total = 0;

	for (u32 type = 0; type < MAX_EVENTS; type++)
		total += bytes[type];
	for_each_item(struct manifest_event, event, status->trace->manifest->events) {
		struct event_status entry = {
			.event = event,
			.counts = snapshot__counts(snapshot, event->type),
			.share = total ? (double)bytes[event->type] / (double)total : 0,
		};

		if (!err && event->attached && !event->format && !trace__is_paused(status->trace))
			err = sampler_examine(status->trace, event, &entry.sampler);
		if (event->attached || entry.counts.fired)
			g_array_append_val(status->events, entry);
	}
	return err;
}

static void clear_event(void *entry)
{
	sampler_state__free(((struct event_status *)entry)->sampler);
}

int status__gather(struct trace *trace, struct status **ret)
{
	OWNED(status) struct status *status = g_new0(struct status, 1);
	OWNED(snapshot) struct snapshot *snapshot = NULL;
	int err;

	status->trace = trace;
	status->events = g_array_new(false, false, sizeof(struct event_status));
	g_array_set_clear_func(status->events, clear_event);
	err = describe_state(status) ?: snapshot__take(trace, 0, NULL, &snapshot);
	if (!err)
		err = trace__wall_offset(trace, &status->wall_offset)
			      ?: list_events(status, snapshot);
	if (err)
		return err;
	status->total = snapshot__total_counts(snapshot);
	status->tracking = snapshot__tracking_counts(snapshot);
	describe_buffer(status, snapshot);
	describe_time(status, snapshot);
	project(status, snapshot);
	*ret = g_steal_pointer(&status);
	return 0;
}

void status__free(struct status *status)
{
	if (!status)
		return;
	g_array_unref(status->events);
	trace__free(status->trace);
	g_free(status);
}
