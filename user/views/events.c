// SPDX-License-Identifier: GPL-2.0
/* How often each event fired, and when; and the marks. */
#include "views/grouper.h"
#include "views/tally.h"

#define STEPS 48

struct event_row {
	struct tally_key key; /* group or NULL, type */
	u64 count;
	u64 steps[STEPS];
};

struct events {
	struct grouper grouper;
	bool is_grouped;
	u64 from;
	u64 step_length;
	struct tally *rows;
	struct event_row **of_type; /* spares the look-up when not grouped */
};

static void on_sample(void *data, const struct event *event)
{
	struct events *view = data;
	struct group *group = grouper__event(&view->grouper, event);
	u32 type = event->type->index;
	struct event_row *row;

	if (!group)
		return;
	row = view->is_grouped ? tally__get(view->rows, group, type) : view->of_type[type];
	row->count++;
	row->steps[MIN((event->time - view->from) / view->step_length, STEPS - 1)]++;
}

static void *start(struct pass *pass, const struct view_options *options)
{
	struct events *view = pass__alloc(pass, sizeof(*view));
	const GPtrArray *types = pass__info(pass)->types;
	u64 until;

	view->grouper = grouper__of(pass, options, BY_COMM);
	view->is_grouped = options->by;
	stream__span(pass__stream(pass), &view->from, &until);
	view->step_length = (until - view->from) / STEPS + 1;
	view->rows = tally__new(pass, sizeof(struct event_row), NULL);
	view->of_type = pass__alloc(pass, types->len * sizeof(struct event_row *));
	for_each_item(struct event_type, type, types) {
		pass__on_type(pass, type, on_sample, view);
		view->of_type[type->index] = tally__get(view->rows, NULL, type->index);
	}
	return view;
}

static void add_marks(struct report *report)
{
	struct table *table = report__add_table(report, "marks", "Marks");

	table__add_column(table, "time", "time", CELL_TIME);
	table__add_column(table, "text", "text", CELL_TEXT);
	for_each_item(struct note, note, report->info->notes) {
		if (note->is_trigger ||
		    !stream__selects_time(pass__stream(report->pass), note->time))
			continue;
		table__put_number(table, note->time);
		table__put_text(table, note->text);
	}
}

static const struct column event_columns[] = {
	{ "event", "event", .type = CELL_TEXT },
	{ "count", "count", .type = CELL_COUNT },
	{ "rate", "per second", .type = CELL_COUNT },
	{ "activity", "activity over the span", .type = CELL_SERIES },
	{ 0 },
};

static void finish(void *data, struct report *report)
{
	struct events *view = data;
	u64 length = report->until - report->from;
	struct table *table;

	add_marks(report);
	table = report__add_table(report, "events", "Events");
	if (view->is_grouped)
		grouper__add_columns(&view->grouper, table);
	table__add_columns(table, event_columns);
	table->order = "count";
	for_each_tallied(struct event_row, row, view->rows) {
		const struct event_type *type = report->info->types->pdata[row->key.detail];

		if (!row->count)
			continue;
		if (view->is_grouped)
			grouper__put(&view->grouper, table, row->key.owner);
		table__put_text(table, type->name);
		table__put_number(table, row->count);
		table__put_number_if(table, length,
				     (unsigned __int128)row->count * NSEC_PER_SEC / MAX(length, 1));
		table__put_series(table, row->steps, STEPS);
	}
}

const struct view events_view = {
	.name = "events",
	.summary = "the marks, and each event's count and activity over time",
	.attach = "sched",
	.start = start,
	.finish = finish,
};
