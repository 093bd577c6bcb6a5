// SPDX-License-Identifier: GPL-2.0
#include "output/page_table.h"

#include "base/text.h"
#include "base/units.h"

void append_html_text(GString *out, const char *text)
{
	g_autofree char *printable = text_printable(text);
	g_autofree char *escaped = g_markup_escape_text(printable, -1);

	g_string_append(out, escaped);
}

static void append_element(GString *out, const char *tag, const char *text)
{
	g_string_append_printf(out, "<%s>", tag);
	append_html_text(out, text);
	g_string_append_printf(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}

/* Histograms in one column share their range, so that rows can be compared by eye. */
struct bucket_range {
	u32 first;
	u32 end;
};

/* Where a column's cells go. A record's, and a row's details, each take a line of their own. */
struct placement {
	enum {
		NOWHERE,
		IN_ROW,
		ON_LINE
	} place;
	struct bucket_range range;
};

static struct bucket_range bucket_range_of(const struct table *table, u32 column)
{
	struct bucket_range range = { HISTOGRAM_BUCKETS, 0 };

	for (u32 row = 0; row < table->shown; row++) {
		const struct cell *cell = &table__row(table, row)[column];

		for (u32 i = 0; cell->is_set && i < HISTOGRAM_BUCKETS; i++) {
			if (cell->buckets[i])
				range = (struct bucket_range){ MIN(range.first, i),
							       MAX(range.end, i + 1) };
		}
	}
	return range.end ? range : (struct bucket_range){ 0, 1 };
}

/* `first_bucket` is -1 unless the counts are those of a histogram. */
static void append_bars(const u64 *counts, u32 count, int first_bucket, GString *out)
{
	u64 most = 1;

	for (u32 i = 0; i < count; i++)
		most = MAX(most, counts[i]);
	g_string_append(out, "<span class=bars>");
	for (u32 i = 0; i < count; i++) {
		/* The rare outlier is what people look for, so it gets a bar that they can see. */
		u32 height = counts[i] ? 12 + (u32)(88.0 * (double)counts[i] / (double)most) : 0;

		g_string_append_printf(out, "<i style=--h:%u%% title=\"%s", height,
				       format_count(counts[i]).text);
		if (first_bucket >= 0)
			g_string_append_printf(out, " from %s",
					       format_duration(1ULL << (first_bucket + i)).text);
		g_string_append(out, "\"></i>");
	}
	g_string_append(out, "</span>");
}

static void append_stack(char **frames, GString *out)
{
	g_autofree char *line = g_strjoinv(" < ", frames);

	g_string_append(out, "<details>");
	append_element(out, "summary", line);
	for (; *frames; frames++)
		append_element(out, "div", *frames);
	g_string_append(out, "</details>");
}

static void append_cell(const struct report *report, const struct column *column,
			const struct cell *cell, struct bucket_range range, const char *tag,
			GString *out)
{
	g_autofree char *text = NULL;

	g_string_append_printf(out, "<%s%s", tag,
			       cell_type__is_numeric(column->type) ? " class=n" : "");
	if (!cell->is_set) {
		g_string_append_c(out, '>');
		return;
	}
	if (column->type == CELL_SHARE)
		g_string_append_printf(out, " data-value=%f style=--share:%.1f%%", cell->share,
				       100 * cell->share);
	else if (column->type == CELL_TIME)
		g_string_append_printf(out, " class=time data-value=%lld",
				       (s64)(cell->number - report->from));
	else if (cell_type__is_numeric(column->type))
		g_string_append_printf(out, " data-value=%lld", (s64)cell->number);
	else if (column->type == CELL_PARTS)
		g_string_append(out, " class=long");
	g_string_append_c(out, '>');

	if (column->type == CELL_HISTOGRAM) {
		append_bars(cell->buckets + range.first, range.end - range.first, (int)range.first,
			    out);
	} else if (column->type == CELL_SERIES) {
		append_bars((const u64 *)cell->series->data, cell->series->len, -1, out);
	} else if (column->type == CELL_STACK) {
		append_stack(cell->frames, out);
	} else {
		text = cell__text(cell, column, report->info);
		append_html_text(out, text);
	}
}

static void append_row(const struct report *report, const struct table *table,
		       const struct placement *placements, const struct cell *cells, GString *out)
{
	u32 columns = table->columns->len;
	bool has_lines = false;

	g_string_append(out, "<tbody><tr>");
	for (u32 i = 0; i < columns; i++)
		if (placements[i].place == IN_ROW)
			append_cell(report, table__column(table, i), &cells[i], placements[i].range,
				    "td", out);
	for (u32 i = 0; i < columns; i++) {
		if (placements[i].place != ON_LINE || !cells[i].is_set)
			continue;
		if (!has_lines)
			g_string_append_printf(out, "<tr><td colspan=%u><dl>", columns);
		has_lines = true;
		append_element(out, "dt", table__column(table, i)->title);
		append_cell(report, table__column(table, i), &cells[i], placements[i].range, "dd",
			    out);
	}
	g_string_append(out, has_lines ? "</dl></tbody>\n" : "</tbody>\n");
}

static void append_rows(const struct report *report, const struct table *table, GString *out)
{
	g_autofree struct placement *placements = g_new0(struct placement, table->columns->len);

	g_string_append(out, table->is_record ? "<table class=record>" : "<table><thead><tr>");
	for (u32 i = 0; i < table->columns->len; i++) {
		const struct column *column = table__column(table, i);
		bool is_long = column->is_detail && column->type != CELL_HISTOGRAM;

		if (table__is_column_blank(table, i))
			continue;
		placements[i].place = table->is_record || is_long ? ON_LINE : IN_ROW;
		if (column->type == CELL_HISTOGRAM)
			placements[i].range = bucket_range_of(table, i);
		if (placements[i].place == IN_ROW)
			append_element(out,
				       cell_type__is_numeric(column->type) ? "th class=n" : "th",
				       column->title);
	}
	for (u32 row = 0; row < table->shown; row++)
		append_row(report, table, placements, table__row(table, row), out);
	g_string_append(out, "</table>");
}

void append_html_table(const struct report *report, const struct table *table, GString *out)
{
	g_string_append(out, "<article>");
	append_element(out, "h3", table->title);
	if (table->weight && table->rows->len)
		g_string_append(out, "<div class=flame></div>");
	g_string_append(out, "<div class=scroll>");
	if (table->shown)
		append_rows(report, table, out);
	else
		append_element(out, "p class=note", "None.");
	g_string_append(out, "</div>");
	if (table->shown < table->rows->len)
		g_string_append_printf(out, "<p class=note>%u of %s rows; --limit 0 gives all.</p>",
				       table->shown, format_count(table->rows->len).text);
	for_each_item(char, footnote, table->footnotes)
		append_element(out, "p class=note", footnote);
	if (table->command) {
		g_string_append_printf(out, "<p class=moment data-from=%lld data-until=%lld>",
				       (s64)(table->moment_from - report->from),
				       (s64)(table->moment_until - report->from));
		append_element(out, "code", table->command);
		g_string_append(out, "</p>");
	}
	g_string_append(out, "</article>\n");
}
