// SPDX-License-Identifier: GPL-2.0
#include "views/stop_on.h"

#include "catalog/trigger.h"
#include "stream/devices.h"
#include "stream/selector.h"
#include "views/latency.h"

/* One trigger, played against the trace. */
struct rehearsal {
	const struct trigger_spec *spec;
	struct pass *pass;
	struct selector events;
	s64 syscall;
	u64 seen;
	u64 fired;
	u64 unfinished; /* of `fired`: hangs, or waits whose end was not recorded */
	u64 first_at;
	struct latency *waits;
	const struct thread *thread; /* of the longest wait, or the first event that fires */
};

static const struct {
	enum interval_kind kind;
	const char *attach;
} waits[WAIT_KINDS] = {
	[TRIGGER_RUNQ] = { INTERVAL_RUNQ, "sched" },
	[TRIGGER_BLOCKED] = { INTERVAL_BLOCKED, "sched" },
	[TRIGGER_IO] = { INTERVAL_IO, "io" },
	[TRIGGER_SYSCALL] = { INTERVAL_SYSCALL, "syscalls" },
};

static void rehearsal__free(void *data)
{
	selector__clear(&((struct rehearsal *)data)->events);
	g_free(data);
}

static void count_firing(struct rehearsal *rehearsal, u64 time)
{
	rehearsal->first_at = rehearsal->fired++ ? MIN(rehearsal->first_at, time) : time;
}

static bool is_watched(const struct rehearsal *rehearsal, const struct interval *wait)
{
	const struct pass *pass = rehearsal->pass;
	const char *disk = rehearsal->spec->subject;

	/* As in a trace's scope, a choice of tasks leaves requests alone. */
	if (wait->kind == INTERVAL_IO)
		return stream__selects_cpu(pass__stream(pass), wait->cpu) &&
		       (!disk ||
			g_str_equal(disk, format_device(pass__info(pass), wait->io.device).text));
	if (wait->kind == INTERVAL_BLOCKED && !(wait->blocked.state & STATE_UNINTERRUPTIBLE))
		return false;
	if (wait->kind == INTERVAL_SYSCALL && wait->syscall.number != rehearsal->syscall)
		return false;
	return pass__selects(pass, wait->thread, wait->cpu);
}

static void on_wait(void *data, const struct interval *wait)
{
	struct rehearsal *rehearsal = data;

	if (!is_watched(rehearsal, wait))
		return;
	rehearsal->seen++;
	if (latency__add_interval(rehearsal->waits, wait))
		rehearsal->thread = wait->thread;
	if (interval__length(wait) <= rehearsal->spec->threshold)
		return;
	rehearsal->unfinished += wait->is_unfinished;
	count_firing(rehearsal,
		     wait->is_unfinished ? wait->start + rehearsal->spec->threshold : wait->end);
}

static void on_event(void *data, const struct event *event)
{
	struct rehearsal *rehearsal = data;
	const struct thread *thread = threads__current(pass__threads(rehearsal->pass), event->task);

	if (!stream__selects_origin(pass__stream(rehearsal->pass), event))
		return;
	rehearsal->seen++;
	if (!selector__has_content(&rehearsal->events, event))
		return;
	rehearsal->thread = rehearsal->thread ?: thread;
	count_firing(rehearsal, event->time);
}

static int listen_to_events(struct rehearsal *rehearsal)
{
	const struct trace_info *info = pass__info(rehearsal->pass);
	const struct selection selection = { .events = (char *[]){ rehearsal->spec->subject, NULL },
					     .filter = rehearsal->spec->filter };
	int err = selector__init(&rehearsal->events, &selection, info);

	for_each_item(struct event_type, type, info->types)
		if (!err && rehearsal->events.rules[type->index].is_selected)
			pass__on_type(rehearsal->pass, type, on_event, rehearsal);
	return err;
}

static int listen_to_waits(struct rehearsal *rehearsal)
{
	const struct trace_info *info = pass__info(rehearsal->pass);
	enum trigger_kind kind = rehearsal->spec->kind;
	bool lacks_wakeups = (kind == TRIGGER_RUNQ || kind == TRIGGER_BLOCKED) &&
			     !trace_info__find_type(info, "sched:sched_waking") &&
			     !trace_info__find_type(info, "sched:sched_wakeup");

	if (kind == TRIGGER_SYSCALL)
		rehearsal->syscall = trigger_spec__syscall(rehearsal->spec, info->arch);
	if (rehearsal->syscall < 0)
		return (int)rehearsal->syscall;
	if (lacks_wakeups ||
	    !pass__on_interval(rehearsal->pass, waits[kind].kind, on_wait, rehearsal))
		return fail(
			ENODATA,
			"the trace lacks the events for it; 'bpfpersist attach %s' records them",
			waits[kind].attach);
	return 0;
}

int stop_on__start(struct pass *pass, char **texts, void **ret_state)
{
	GPtrArray *rehearsals = pass__own(pass, g_ptr_array_new_with_free_func(rehearsal__free),
					  (GDestroyNotify)g_ptr_array_unref);
	GPtrArray *specs;
	int err = trigger_specs_parse(texts, &specs);

	if (err)
		return err;
	pass__own(pass, specs, (GDestroyNotify)g_ptr_array_unref);
	for_each_item(struct trigger_spec, spec, specs) {
		struct rehearsal *rehearsal = g_new(struct rehearsal, 1);

		*rehearsal = (struct rehearsal){ spec, pass, .waits = latency__new(pass) };
		g_ptr_array_add(rehearsals, rehearsal);
		err = spec->kind == TRIGGER_ON_EVENT ? listen_to_events(rehearsal)
						     : listen_to_waits(rehearsal);
		if (err)
			return fail_within(err, "--stop-on '%s'", spec->text);
	}
	*ret_state = rehearsals;
	return 0;
}

static const struct column columns[] = {
	{ "trigger", "trigger", .type = CELL_TEXT },
	{ "fired", "fires", .type = CELL_COUNT },
	{ "seen", "out of", .type = CELL_COUNT },
	{ "unfinished", "unfinished", CELL_COUNT, .is_rare = true },
	{ "every", "once in", .type = CELL_DURATION },
	{ "first_at", "first at", .type = CELL_TIME },
	{ "p99", "p99", .type = CELL_DURATION },
	{ "max", "max", .type = CELL_DURATION },
	{ "comm", "task", .type = CELL_TEXT },
	{ "tid", "tid", .type = CELL_ID },
	{ 0 },
};

static void put_row(struct table *table, const struct rehearsal *rehearsal, u64 span)
{
	const struct latency *lengths = rehearsal->waits;
	const struct thread *thread = rehearsal->thread;

	table__put_text(table, rehearsal->spec->text);
	table__put_number(table, rehearsal->fired);
	table__put_number(table, rehearsal->seen);
	table__put_number(table, rehearsal->unfinished);
	table__put_number_if(table, rehearsal->fired, span / MAX(rehearsal->fired, 1));
	table__put_number_if(table, rehearsal->fired, rehearsal->first_at);
	table__put_number_if(table, lengths->count,
			     lengths->count ? latency__percentile(lengths, 99) : 0);
	table__put_number_if(table, lengths->count, lengths->max);
	table__put_text(table, thread ? thread->task.comm : NULL);
	table__put_number_if(table, thread, thread ? thread->task.tid : 0);
	if (lengths->count)
		table__offer_moment(table, lengths->max_start, lengths->max_start + lengths->max);
	if (!rehearsal->seen)
		table__add_footnote(table, "The trace has nothing for '%s' to judge.",
				    rehearsal->spec->text);
}

static void finish(void *state, struct report *report)
{
	struct table *table =
		report__add_table(report, "stop_on", "How often each trigger would have fired");

	table__add_columns(table, columns);
	for_each_item(struct rehearsal, rehearsal, (GPtrArray *)state)
		put_row(table, rehearsal, report->until - report->from);
}

const struct view stop_on_view = { .name = "stop-on", .finish = finish };
