// SPDX-License-Identifier: GPL-2.0
/* Page faults, stalls for memory, and OOM kills. */
#include "views/grouper.h"
#include "views/latency.h"
#include "views/pairing.h"

enum fault_kind {
	FAULT_ANY,
	FAULT_MAJOR,
	FAULT_KINDS
};

struct fault_row {
	struct tally_key key; /* group */
	u64 faults[FAULT_KINDS];
};

struct stall_row {
	struct timed timed; /* group, and the cause's name */
	const char *cause;
	u64 pages;
};

struct victim {
	struct tally_key key; /* thread */
	u64 time;
	u64 kilobytes;
	const char *killer;
};

struct mm {
	struct grouper grouper;
	const struct event_type *fault_types[FAULT_KINDS];
	struct tally *faults;
	struct tally *stalls;
	struct tally *victims;
	bool has_stalls;
	struct field pid, comm, anon_rss;
};

static void on_fault(void *data, const struct event *event)
{
	struct mm *view = data;
	struct group *group = grouper__event(&view->grouper, event);
	struct fault_row *row = group ? tally__get(view->faults, group, 0) : NULL;

	if (row)
		row->faults[event->type == view->fault_types[FAULT_MAJOR]] += event->period ?: 1;
}

static void on_stall(void *data, const struct interval *interval)
{
	struct mm *view = data;
	struct group *group = grouper__interval(&view->grouper, interval);
	bool reclaims = interval->kind == INTERVAL_RECLAIM;
	const char *cause = reclaims && interval->reclaim.is_cgroup
				    ? "cgroup reclaim"
				    : interval_names[interval->kind];
	struct stall_row *row;

	if (!group)
		return;
	row = tally__get(view->stalls, group, (uintptr_t)cause);
	row->cause = cause;
	row->pages += reclaims ? interval->reclaim.pages : 0;
	latency__add_interval(&row->timed.latency, interval);
}

static void on_victim(void *data, const struct event *event)
{
	struct mm *view = data;
	struct threads *threads = view->grouper.threads;
	struct thread *thread = thread_in_record(threads, event, &view->pid, &view->comm);
	struct waker killer = { .thread = threads__current(threads, event->task) };
	struct victim *victim;

	if (!thread->is_selected)
		return;
	victim = tally__get(view->victims, thread, 0);
	victim->time = event->time;
	victim->kilobytes = field__number(&view->anon_rss, event);
	victim->killer = waker__label(&killer, view->grouper.pass);
}

static const struct event_type *find_software(struct pass *pass, u64 config)
{
	for_each_item(struct event_type, type, pass__info(pass)->types)
		if (!type->format && type->attr.type == PERF_TYPE_SOFTWARE &&
		    type->attr.config == config)
			return type;
	return NULL;
}

static void *start(struct pass *pass, const struct view_options *options)
{
	struct mm *view = pass__alloc(pass, sizeof(*view));
	const struct event_type *oom = pass__on_event(pass, "oom:mark_victim", on_victim, view);
	const struct event_type **faults = view->fault_types;

	view->grouper = grouper__of(pass, options, BY_PID);
	view->faults = tally__new(pass, sizeof(struct fault_row), NULL);
	view->stalls = timed_tally__new(pass, sizeof(struct stall_row));
	view->victims = tally__new(pass, sizeof(struct victim), NULL);
	view->pid = field__find(oom, "pid");
	view->comm = field__find(oom, "comm");
	view->anon_rss = field__find(oom, "anon_rss");
	faults[FAULT_ANY] = trace_info__find_type(pass__info(pass), "exceptions:page_fault_user")
				    ?: find_software(pass, PERF_COUNT_SW_PAGE_FAULTS);
	faults[FAULT_MAJOR] = find_software(pass, PERF_COUNT_SW_PAGE_FAULTS_MAJ);
	for (int kind = 0; kind < FAULT_KINDS; kind++)
		if (faults[kind])
			pass__on_type(pass, faults[kind], on_fault, view);
	view->has_stalls = pass__on_interval(pass, INTERVAL_RECLAIM, on_stall, view);
	view->has_stalls |= pass__on_interval(pass, INTERVAL_COMPACTION, on_stall, view);
	return oom || view->has_stalls || faults[FAULT_ANY] || faults[FAULT_MAJOR] ? view : NULL;
}

static void add_faults(struct mm *view, struct report *report)
{
	struct table *table = report__add_table(report, "faults", "Page faults");

	grouper__add_columns(&view->grouper, table);
	table__add_column(table, "faults", "faults", CELL_COUNT);
	table__add_column(table, "major", "major", CELL_COUNT);
	table->order = view->fault_types[FAULT_ANY] ? "faults" : "major";
	for_each_tallied(struct fault_row, row, view->faults) {
		grouper__put(&view->grouper, table, row->key.owner);
		for (int kind = 0; kind < FAULT_KINDS; kind++)
			table__put_number_if(table, view->fault_types[kind], row->faults[kind]);
	}
	table__add_footnote(table,
			    "A sample counts for its period; 'report functions' tells where.");
}

static void add_stalls(struct mm *view, struct report *report)
{
	struct table *table = report__add_table(report, "mm_stalls", "Stalls for memory");

	grouper__add_columns(&view->grouper, table);
	table__add_column(table, "cause", "cause", CELL_TEXT);
	table__add_column(table, "pages", "pages freed", CELL_COUNT)->is_rare = true;
	table__add_latency_columns(table, "stalls", "total");
	table->order = "total";
	for_each_tallied(struct stall_row, row, view->stalls) {
		grouper__put(&view->grouper, table, row->timed.key.owner);
		table__put_text(table, row->cause);
		table__put_number(table, row->pages);
		table__put_latency(table, &row->timed.latency);
	}
}

static const struct column victim_columns[] = {
	{ "time", "time", .type = CELL_TIME },
	{ "comm", "victim", .type = CELL_TEXT },
	{ "tid", "tid", .type = CELL_ID },
	{ "anonymous", "anonymous memory", .type = CELL_BYTES },
	{ "allocator", "out of memory in", .type = CELL_TEXT },
	{ 0 },
};

static void add_victims(struct mm *view, struct report *report)
{
	struct table *table = report__add_table(report, "oom", "OOM kills");

	table__add_columns(table, victim_columns);
	for_each_tallied(struct victim, victim, view->victims) {
		const struct thread *thread = victim->key.owner;

		table__put_number(table, victim->time);
		table__put_text(table, thread->task.comm);
		table__put_number(table, thread->task.tid);
		table__put_number_if(table, view->anon_rss.size, victim->kilobytes * KIB);
		table__put_text(table, victim->killer);
	}
}

static void finish(void *data, struct report *report)
{
	struct mm *view = data;

	if (view->fault_types[FAULT_ANY] || view->fault_types[FAULT_MAJOR])
		add_faults(view, report);
	if (view->has_stalls)
		add_stalls(view, report);
	if (view->pid.size)
		add_victims(view, report);
}

const struct view mm_view = {
	.name = "mm",
	.summary = "page faults, reclaim and compaction stalls, and OOM kills",
	.attach = "mm",
	.start = start,
	.finish = finish,
};
