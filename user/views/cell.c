// SPDX-License-Identifier: GPL-2.0
/* Cells as people read them. */
#include "base/units.h"
#include "stream/clock.h"
#include "views/table.h"

#define NSEC_PER_DAY (86400 * NSEC_PER_SEC)

/* Anything above zero gets a bar, so that a rare outlier shows. */
static void append_bars(GString *out, const u64 *counts, u32 length)
{
	static const char *const bars[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	u64 highest = 0;

	for (u32 i = 0; i < length; i++)
		highest = MAX(highest, counts[i]);
	for (u32 i = 0; i < length; i++)
		g_string_append(out, counts[i] ? bars[counts[i] * 7 / highest] : " ");
}

static void append_histogram(GString *out, const u64 *buckets)
{
	u32 first = 0, end = HISTOGRAM_BUCKETS;

	while (end > first && !buckets[end - 1])
		end--;
	while (first < end && !buckets[first])
		first++;
	if (first == end)
		return;
	g_string_append_printf(out, "%6s ", format_duration(first ? 1ULL << first : 0).text);
	append_bars(out, buckets + first, end - first);
	g_string_append_printf(out, " %s", format_duration(1ULL << end).text);
}

static void append_parts(GString *out, const GArray *parts, enum cell_type type)
{
	for (u32 i = 0; i < parts->len; i++) {
		const struct part *part = &g_array_index(parts, struct part, i);

		g_string_append_printf(out, "%s%s %s", i ? ", " : "", part->name,
				       type == CELL_DURATION ? format_duration(part->amount).text
							     : format_count(part->amount).text);
	}
}

/* The heading has the date, which tables need repeat only if a time of day can be on two. */
static struct time_text format_time(const struct trace_info *info, u64 time, bool has_room)
{
	return has_room || info->last_time - info->first_time >= NSEC_PER_DAY
		       ? format_date_time(info, time)
		       : format_time_of_day(info, time);
}

char *cell__text(const struct cell *cell, const struct column *column,
		 const struct trace_info *info)
{
	GString *out;

	if (!cell->is_set || (column->is_rare && !cell->number))
		return g_strdup("");
	switch (column->type) {
	case CELL_TEXT:
		return g_strdup(cell->text);
	case CELL_ID:
		return g_strdup_printf("%lld", (s64)cell->number);
	case CELL_COUNT:
		return g_strdup(format_count(cell->number).text);
	case CELL_DURATION:
		return g_strdup(cell->number ? format_duration(cell->number).text : "0");
	case CELL_BYTES:
		return g_strdup(format_size(cell->number).text);
	case CELL_TIME:
		return g_strdup(format_time(info, cell->number, column->is_detail).text);
	case CELL_SHARE:
		return g_strdup_printf("%.1f%%", cell->share * 100);
	case CELL_STACK:
		return g_strjoinv(" < ", cell->frames);
	default:
		break;
	}
	out = g_string_new(NULL);
	if (column->type == CELL_HISTOGRAM)
		append_histogram(out, cell->buckets);
	else if (column->type == CELL_SERIES)
		append_bars(out, (const u64 *)cell->series->data, cell->series->len);
	else
		append_parts(out, cell->parts, column->part_type);
	return g_string_free(out, false);
}
