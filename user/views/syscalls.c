// SPDX-License-Identifier: GPL-2.0
/* System calls by task, and the ones that fail. */
#include "base/names.h"
#include "views/grouper.h"
#include "views/latency.h"

#define MAX_ERRNO 4095

struct call_row {
	struct timed timed; /* group, number */
	u64 errors;
	struct portion *errnos;
};

struct syscalls {
	struct grouper grouper;
	struct tally *rows;
	struct tally *errnos;
};

static void on_call(void *data, const struct interval *call)
{
	struct syscalls *view = data;
	struct group *group = grouper__interval(&view->grouper, call);
	s64 result = call->syscall.result;
	struct call_row *row;

	if (!group)
		return;
	row = tally__get(view->rows, group, call->syscall.number);
	latency__add_interval(&row->timed.latency, call);
	if (result >= 0 || result < -MAX_ERRNO)
		return;
	row->errors++;
	portions__add(
		view->errnos, &row->errnos,
		errno_name(-result) ?: pass__format(view->grouper.pass, "errno %lld", -result), 1);
}

static void *start(struct pass *pass, const struct view_options *options)
{
	struct syscalls *view = pass__alloc(pass, sizeof(*view));

	view->grouper = grouper__of(pass, options, BY_COMM);
	view->rows = timed_tally__new(pass, sizeof(struct call_row));
	view->errnos = portions__new(pass);
	return pass__on_interval(pass, INTERVAL_SYSCALL, on_call, view) ? view : NULL;
}

static void fill(struct syscalls *view, struct report *report, struct table *table, u64 min_errors)
{
	const struct syscall_table *names = syscall_table__of(report->info->arch);

	grouper__add_columns(&view->grouper, table);
	table__add_column(table, "syscall", "call", CELL_TEXT);
	table__add_latency_columns(table, "calls", "total");
	table__add_column(table, "errors", "errors", CELL_COUNT)->is_rare = true;
	table__add_column(table, "errnos", "by errno", CELL_PARTS)->part_type = CELL_COUNT;
	for_each_tallied(struct call_row, row, view->rows) {
		s64 number = (s64)row->timed.key.detail;

		if (row->errors < min_errors)
			continue;
		grouper__put(&view->grouper, table, row->timed.key.owner);
		table__put_text(table,
				syscall_table__name(names, number)
					?: pass__format(report->pass, "syscall %lld", number));
		table__put_latency(table, &row->timed.latency);
		table__put_number(table, row->errors);
		table__put_portions(table, row->errnos, MAX_ERRNO);
	}
}

static void finish(void *data, struct report *report)
{
	struct table *table = report__add_table(report, "syscalls", "System calls");

	table->order = "count";
	fill(data, report, table, 0);
	table = report__add_table(report, "syscall_errors", "System calls that fail");
	table->order = "errors";
	fill(data, report, table, 1);
}

const struct view syscalls_view = {
	.name = "syscalls",
	.summary = "system calls by command: count, time and errors",
	.attach = "syscalls",
	.start = start,
	.finish = finish,
};
