// SPDX-License-Identifier: GPL-2.0
/* Run time and run-queue delay. */
#include "views/blame.h"
#include "views/grouper.h"
#include "views/latency.h"
#include "views/tally.h"

/* Shorter waits are the cost of a switch, and nobody's fault. */
#define SHORTEST_BLAMED (10 * NSEC_PER_USEC)

struct sched_row {
	struct latency delay;
	const struct group *group;
	u64 runtime;
	u64 voluntary;
	u64 forced;
	u64 migrations;
	struct blame blame; /* for the longest delay */
};

struct sched {
	struct grouper grouper;
	struct cpu_ledgers *cpus;
	struct slots *rows;
	struct latency *all;
};

static struct sched_row *row_of(struct sched *view, const struct interval *interval)
{
	struct group *group = grouper__interval(&view->grouper, interval);
	struct sched_row *row;

	if (!group || thread__is_idle(interval->thread))
		return NULL;
	row = slots__get(view->rows, group->index);
	row->group = group;
	return row;
}

static void on_running(void *data, const struct interval *interval)
{
	struct sched_row *row = row_of(data, interval);

	if (!row)
		return;
	row->runtime += interval__length(interval);
	row->migrations += interval->running.has_migrated;
	if (interval->running.state & STATE_NOT_RUNNABLE)
		row->voluntary++;
	else if (!interval->is_unfinished)
		row->forced++;
}

static void on_runq(void *data, const struct interval *interval)
{
	struct sched *view = data;
	struct sched_row *row = row_of(view, interval);

	if (!row)
		return;
	latency__add_interval(view->all, interval);
	if (latency__add_interval(&row->delay, interval) && row->delay.max >= SHORTEST_BLAMED)
		row->blame = cpu_ledgers__blame(view->cpus, interval);
}

static void *start(struct pass *pass, const struct view_options *options)
{
	struct sched *view = pass__alloc(pass, sizeof(*view));

	view->cpus = cpu_ledgers__of(pass);
	if (!view->cpus)
		return NULL;
	view->grouper = grouper__of(pass, options, BY_TID);
	view->rows = slots__new(pass, sizeof(struct sched_row), (GDestroyNotify)latency__clear);
	view->all = latency__new(pass);
	pass__on_interval(pass, INTERVAL_RUNNING, on_running, view);
	pass__on_interval(pass, INTERVAL_RUNQ, on_runq, view);
	return view;
}

static const struct column run_columns[] = {
	{ "runtime", "run time", .type = CELL_DURATION },
	{ "voluntary", "slept", .type = CELL_COUNT },
	{ "forced", "preempted", .type = CELL_COUNT },
	{ "migrations", "moved", .type = CELL_COUNT },
	{ 0 },
};

static const struct column delay_columns[] = {
	{ "histogram", "delays", CELL_HISTOGRAM, .is_detail = true },
	{ "ran_instead", "ran during max", CELL_PARTS, CELL_DURATION, .is_detail = true },
	{ 0 },
};

static void finish(void *data, struct report *report)
{
	struct sched *view = data;
	struct table *table = report__add_table(report, "sched", "Run time and run-queue delay");

	grouper__add_columns(&view->grouper, table);
	table__add_columns(table, run_columns);
	table__add_latency_columns(table, "waits", "delay");
	table__add_columns(table, delay_columns);
	table->order = "max";
	for_each_item(struct sched_row, row, view->rows->items) {
		if (!row)
			continue;
		grouper__put(&view->grouper, table, row->group);
		table__put_number(table, row->runtime);
		table__put_number(table, row->voluntary);
		table__put_number(table, row->forced);
		table__put_number(table, row->migrations);
		table__put_latency(table, &row->delay);
		table__put_latency_histogram(table, &row->delay);
		table__put_blame(table, &row->blame);
	}
	if (!trace_info__find_type(report->info, "sched:sched_waking") &&
	    !trace_info__find_type(report->info, "sched:sched_wakeup"))
		table__add_footnote(
			table,
			"The trace has no wakeups, so these are only the delays after preemption.");

	table = report__add_table(report, "sched_all", "Run-queue delay of all these tasks");
	table->is_minor = true;
	table__add_latency_columns(table, "waits", "delay");
	table__add_column(table, "histogram", "delays", CELL_HISTOGRAM);
	table__put_latency(table, view->all);
	table__put_latency_histogram(table, view->all);
}

const struct view sched_view = {
	.name = "sched",
	.summary = "run time, switches and run-queue delay of each task, and who ran instead",
	.attach = "sched",
	.start = start,
	.finish = finish,
};
