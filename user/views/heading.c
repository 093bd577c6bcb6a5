// SPDX-License-Identifier: GPL-2.0
#include "views/heading.h"

#include "base/units.h"
#include "stream/clock.h"

static const struct column heading_columns[] = {
	{ "trigger", "trigger", .type = CELL_TEXT },
	{ "host", "host", .type = CELL_TEXT },
	{ "kernel", "kernel", .type = CELL_TEXT },
	{ "scope", "scope", .type = CELL_TEXT },
	{ "from", "from", CELL_TIME, .is_detail = true },
	{ "length", "length", .type = CELL_DURATION },
	{ "overwritten", "overwritten", CELL_COUNT, .is_rare = true },
	{ "dropped", "dropped", CELL_COUNT, .is_rare = true },
	{ "discarded", "intervals cut by gaps", CELL_COUNT, .is_rare = true },
	{ 0 },
};

static void put_trigger(struct report *report, struct table *table)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const struct note *last = NULL;

	for_each_item(struct note, note, report->info->notes)
		if (note->is_trigger)
			last = note;
	if (!last) {
		table__put_nothing(table);
		return;
	}
	g_string_printf(text, "'%s' fired at %s for %s[%d]", last->text,
			format_date_time(report->info, last->time).text, last->task.comm,
			last->task.tid);
	if (last->value)
		g_string_append_printf(text, ", after %s", format_duration(last->value).text);
	table__put_text(table, text->str);
	table__offer_moment(table, last->time - MIN(last->value ?: NSEC_PER_MSEC, last->time),
			    last->time);
}

void report__add_heading(struct report *report)
{
	struct table *table = report__add_table(report, "trace", "Trace");
	const struct trace_info *info = report->info;
	u64 overwritten = 0, dropped = 0;

	for_each_item(struct event_type, type, info->types) {
		overwritten += type->counts.overwritten;
		dropped += type->counts.dropped;
	}
	table->is_record = table->is_heading = true;
	table__add_columns(table, heading_columns);
	put_trigger(report, table);
	table__put_text(table, info->host);
	table__put_text(table, info->kernel_release);
	table__put_text(table, info->scope);
	table__put_number_if(table, report->from, report->from);
	table__put_number(table, report->until - report->from);
	table__put_number(table, overwritten);
	table__put_number(table, dropped);
	table__put_number(table, pass__discarded(report->pass));
	if (info->complete_from > info->first_time || info->complete_until < info->last_time)
		table__add_footnote(
			table,
			"Only the time for which every CPU has all its events is summed up.");
}
