// SPDX-License-Identifier: GPL-2.0
/* Waits for contended kernel locks. */
#include "views/frames.h"
#include "views/grouper.h"
#include "views/latency.h"

struct lock_row {
	struct timed timed; /* group or NULL; the caller's name mixed with the lock's kind */
	const char *caller;
	const char *kind;
	const struct stack *stack; /* of the longest wait */
};

struct lock {
	struct grouper grouper;
	bool is_grouped;
	struct tally *rows;
	struct slots *callers; /* of each stack */
};

static const char *caller_of(struct lock *view, const struct stack *stack)
{
	const char **caller =
		stack && stack->depth ? slots__get(view->callers, stack->index) : NULL;

	if (!caller)
		return NULL;
	if (!*caller) {
		u32 frame = MIN(stack__skip_plumbing(stack, 0), stack->depth - 1);

		*caller = symbol__label(stack->frames[frame].symbol);
	}
	return *caller;
}

static void on_wait(void *data, const struct interval *wait)
{
	struct lock *view = data;
	struct group *group = grouper__interval(&view->grouper, wait);
	const char *caller = caller_of(view, wait->stack);
	struct lock_row *row;

	if (!group)
		return;
	row = tally__get(view->rows, view->is_grouped ? group : NULL,
			 (u64)(uintptr_t)caller << 8 | (u8)wait->lock.flags);
	row->caller = caller;
	row->kind = lock_name(wait->lock.flags);
	if (latency__add_interval(&row->timed.latency, wait))
		row->stack = wait->stack;
}

static void *start(struct pass *pass, const struct view_options *options)
{
	struct lock *view = pass__alloc(pass, sizeof(*view));

	view->grouper = grouper__of(pass, options, BY_COMM);
	view->is_grouped = options->by;
	view->rows = timed_tally__new(pass, sizeof(struct lock_row));
	view->callers = slots__new(pass, sizeof(const char *), NULL);
	return pass__on_interval(pass, INTERVAL_LOCK, on_wait, view) ? view : NULL;
}

static void finish(void *data, struct report *report)
{
	struct lock *view = data;
	struct table *table = report__add_table(report, "lock", "Waits for kernel locks");

	if (view->is_grouped)
		grouper__add_columns(&view->grouper, table);
	table__add_column(table, "caller", "caller", CELL_TEXT);
	table__add_column(table, "kind", "lock", CELL_TEXT);
	table__add_latency_columns(table, "waits", "total");
	table__add_column(table, "where", "max in", CELL_TEXT)->is_detail = true;
	table->order = "total";
	for_each_tallied(struct lock_row, row, view->rows) {
		if (view->is_grouped)
			grouper__put(&view->grouper, table, row->timed.key.owner);
		table__put_text(table, row->caller);
		table__put_text(table, row->kind);
		table__put_latency(table, &row->timed.latency);
		table__put_place(table, row->stack);
	}
}

const struct view lock_view = {
	.name = "lock",
	.summary = "waits for contended kernel locks, by caller",
	.attach = "lock",
	.start = start,
	.finish = finish,
};
