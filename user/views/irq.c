// SPDX-License-Identifier: GPL-2.0
/* Interrupt handlers, softirqs and work items. */
#include "views/grouper.h"
#include "views/latency.h"

struct handler_row {
	struct timed timed; /* group or NULL, name */
	const char *name;
	u64 delays;
	u64 delay_total;
	u64 delay_max;
};

struct irq {
	struct grouper grouper;
	bool is_grouped;
	struct tally *rows;
};

static void on_handler(void *data, const struct interval *interval)
{
	struct irq *view = data;
	struct group *group = grouper__interval(&view->grouper, interval);
	u64 length = interval__length(interval), delay = interval->start - interval->irq.raised;
	struct handler_row *row;

	if (!group)
		return;
	row = tally__get(view->rows, view->is_grouped ? group : NULL,
			 (uintptr_t)interval->irq.name);
	row->name = interval->irq.name;
	latency__add(&row->timed.latency, interval->start,
		     length - MIN(interval->irq.nested, length), interval->is_unfinished);
	if (!interval->irq.raised)
		return;
	row->delays++;
	row->delay_total += delay;
	row->delay_max = MAX(row->delay_max, delay);
}

static void *start(struct pass *pass, const struct view_options *options)
{
	struct irq *view = pass__alloc(pass, sizeof(*view));
	bool any = pass__on_interval(pass, INTERVAL_IRQ, on_handler, view);

	any |= pass__on_interval(pass, INTERVAL_SOFTIRQ, on_handler, view);
	any |= pass__on_interval(pass, INTERVAL_WORK, on_handler, view);
	view->grouper = grouper__of(pass, options, BY_COMM);
	view->is_grouped = options->by;
	view->rows = timed_tally__new(pass, sizeof(struct handler_row));
	return any ? view : NULL;
}

static void finish(void *data, struct report *report)
{
	struct irq *view = data;
	struct table *table =
		report__add_table(report, "irq", "Interrupts, softirqs and work items");

	if (view->is_grouped)
		grouper__add_columns(&view->grouper, table);
	table__add_column(table, "handler", "handler", CELL_TEXT);
	table__add_latency_columns(table, "runs", "total");
	table__add_column(table, "delay_mean", "delay avg", CELL_DURATION);
	table__add_column(table, "delay_max", "delay max", CELL_DURATION);
	table->order = "total";
	for_each_tallied(struct handler_row, row, view->rows) {
		if (view->is_grouped)
			grouper__put(&view->grouper, table, row->timed.key.owner);
		table__put_text(table, row->name);
		table__put_latency(table, &row->timed.latency);
		table__put_number_if(table, row->delays, row->delay_total / MAX(row->delays, 1));
		table__put_number_if(table, row->delays, row->delay_max);
	}
}

const struct view irq_view = {
	.name = "irq",
	.summary = "run time and delay of interrupts, softirqs and work items",
	.attach = "irq",
	.start = start,
	.finish = finish,
};
