// SPDX-License-Identifier: GPL-2.0
#include "views/table.h"

#include "base/text.h"

struct table *table__new(const char *key, const char *title)
{
	struct table *table = g_new0(struct table, 1);

	table->key = key;
	table->title = text_printable(title);
	table->columns = g_array_new(false, true, sizeof(struct column));
	table->rows = g_ptr_array_new_with_free_func(g_free);
	table->footnotes = g_ptr_array_new_with_free_func(g_free);
	return table;
}

static void cell__clear(struct cell *cell, enum cell_type type)
{
	if (!cell->is_set)
		return;
	switch (type) {
	case CELL_TEXT:
		g_free(cell->text);
		break;
	case CELL_HISTOGRAM:
		g_free(cell->buckets);
		break;
	case CELL_SERIES:
		g_array_unref(cell->series);
		break;
	case CELL_STACK:
		g_strfreev(cell->frames);
		break;
	case CELL_PARTS:
		g_array_unref(cell->parts);
		break;
	default:
		break;
	}
}

void table__free(struct table *table)
{
	if (!table)
		return;
	for_each_item(struct cell, row, table->rows)
		for (u32 i = 0; i < table->columns->len; i++)
			cell__clear(&row[i], table__column(table, i)->type);
	g_ptr_array_unref(table->rows);
	g_ptr_array_unref(table->footnotes);
	g_array_unref(table->columns);
	g_free(table->title);
	g_free(table->command);
	g_free(table);
}

struct column *table__add_column(struct table *table, const char *key, const char *title,
				 enum cell_type type)
{
	struct column column = { .key = key, .title = title, .type = type };

	g_array_append_val(table->columns, column);
	return &g_array_index(table->columns, struct column, table->columns->len - 1);
}

void table__add_columns(struct table *table, const struct column *columns)
{
	for (; columns->key; columns++)
		g_array_append_vals(table->columns, columns, 1);
}

int table__find_column(const struct table *table, const char *key)
{
	for (u32 i = 0; i < table->columns->len; i++)
		if (!g_ascii_strcasecmp(table__column(table, i)->key, key))
			return (int)i;
	return -1;
}

void table__add_footnote(struct table *table, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	g_ptr_array_add(table->footnotes, text_printable(text));
}

void table__offer_moment(struct table *table, u64 from, u64 until)
{
	u64 longest = table->moment_until - table->moment_from;

	if (until - from > longest || (until - from == longest && from < table->moment_from)) {
		table->moment_from = from;
		table->moment_until = until;
	}
}

static struct cell *last_cell(struct table *table)
{
	return (struct cell *)table->rows->pdata[table->rows->len - 1] + table->filled - 1;
}

static void put(struct table *table, struct cell cell)
{
	if (!table->filled || table->filled == table->columns->len) {
		g_ptr_array_add(table->rows, g_new0(struct cell, table->columns->len));
		table->shown = table->rows->len;
		table->filled = 0;
	}
	table->filled++;
	*last_cell(table) = cell;
}

void table__put_nothing(struct table *table)
{
	put(table, (struct cell){ 0 });
}

void table__put_number(struct table *table, u64 number)
{
	table__put_number_if(table, true, number);
}

void table__put_number_if(struct table *table, bool is_known, u64 number)
{
	put(table, (struct cell){ is_known, .number = is_known ? number : 0 });
}

void table__put_share(struct table *table, u64 part, u64 whole)
{
	put(table, (struct cell){ whole != 0, .share = whole ? (double)part / (double)whole : 0 });
}

void table__put_text(struct table *table, const char *text)
{
	put(table, (struct cell){ text != NULL, .text = text ? text_printable(text) : NULL });
}

void table__put_histogram(struct table *table, const u64 buckets[HISTOGRAM_BUCKETS])
{
	put(table,
	    (struct cell){ true, .buckets = g_memdup2(buckets, HISTOGRAM_BUCKETS * sizeof(u64)) });
}

void table__put_series(struct table *table, const u64 *counts, u32 steps)
{
	GArray *series = g_array_sized_new(false, false, sizeof(u64), steps);

	put(table, (struct cell){ true, .series = g_array_append_vals(series, counts, steps) });
}

void table__put_stack(struct table *table, const char *const *frames, u32 depth)
{
	char **copy = g_new0(char *, depth + 1);

	for (u32 i = 0; i < depth; i++)
		copy[i] = text_printable(frames[i]);
	put(table, (struct cell){ true, .frames = copy });
}

static void clear_part(void *part)
{
	g_free(((struct part *)part)->name);
}

void table__add_part(struct table *table, const char *name, u64 amount)
{
	struct part part = { text_printable(name), amount };
	struct cell *cell = last_cell(table);

	if (!cell->is_set) {
		cell->is_set = true;
		cell->parts = g_array_new(false, false, sizeof(part));
		g_array_set_clear_func(cell->parts, clear_part);
	}
	g_array_append_val(cell->parts, part);
}

static int compare_frames(char **a, char **b)
{
	for (; *a && *b && !strcmp(*a, *b); a++, b++)
		;
	return g_strcmp0(*a, *b);
}

static int compare_cells(const struct cell *a, const struct cell *b, enum cell_type type)
{
	if (!a->is_set || !b->is_set)
		return b->is_set - a->is_set;
	switch (type) {
	case CELL_TEXT:
		return strcmp(a->text, b->text);
	case CELL_ID:
	case CELL_TIME:
		return COMPARE((s64)a->number, (s64)b->number);
	case CELL_COUNT:
	case CELL_DURATION:
	case CELL_BYTES:
		return COMPARE(b->number, a->number);
	case CELL_SHARE:
		return COMPARE(b->share, a->share);
	case CELL_STACK:
		return compare_frames(a->frames, b->frames);
	case CELL_PARTS:
		return COMPARE(g_array_index(b->parts, struct part, 0).amount,
			       g_array_index(a->parts, struct part, 0).amount);
	default:
		return 0;
	}
}

struct ordering {
	const struct table *table;
	u32 column;
};

static int compare_rows(const void *left, const void *right, void *data)
{
	const struct cell *a = *(struct cell *const *)left, *b = *(struct cell *const *)right;
	const struct ordering *ordering = data;
	const struct table *table = ordering->table;
	u32 first = ordering->column;
	int order = compare_cells(&a[first], &b[first], table__column(table, first)->type);

	for (u32 i = 0; !order && i < table->columns->len; i++)
		order = compare_cells(&a[i], &b[i], table__column(table, i)->type);
	return order;
}

void table__sort(struct table *table, u32 column)
{
	struct ordering ordering = { table, column };

	g_ptr_array_sort_with_data(table->rows, compare_rows, &ordering);
}

bool table__is_column_blank(const struct table *table, u32 column)
{
	for (u32 i = 0; i < table->shown; i++) {
		const struct cell *cell = &table__row(table, i)[column];

		if (cell->is_set && (cell->number || !table__column(table, column)->is_rare))
			return false;
	}
	return true;
}
