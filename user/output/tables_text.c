// SPDX-License-Identifier: GPL-2.0
#include <libsmartcols.h>
#include <locale.h>

#include "base/units.h"
#include "output/tables.h"

struct writer {
	const struct report *report;
	u32 width;
	FILE *out;
};

static void write_line(const struct writer *writer, char *line)
{
	g_strchomp(line);
	if (writer->width && g_utf8_strlen(line, -1) > writer->width)
		*g_utf8_offset_to_pointer(line, writer->width) = '\0';
	fprintf(writer->out, "%s\n", line);
}

static char *text_at(const struct writer *writer, const struct table *table, u32 row, u32 column)
{
	return cell__text(&table__row(table, row)[column], table__column(table, column),
			  writer->report->info);
}

/* The cells of a row that get a line each, after their titles. */
static void write_labelled(const struct writer *writer, const struct table *table, u32 row)
{
	int indent = table->is_record ? 0 : 4, title_width = 0;

	for (u32 i = 0; i < table->columns->len; i++)
		if ((table->is_record || table__column(table, i)->is_detail) &&
		    !table__is_column_blank(table, i))
			title_width = MAX(title_width, (int)strlen(table__column(table, i)->title));
	for (u32 i = 0; i < table->columns->len; i++) {
		const struct column *column = table__column(table, i);
		g_autofree char *text = NULL;
		g_autofree char *line = NULL;

		if (!table->is_record && !column->is_detail)
			continue;
		text = text_at(writer, table, row, i);
		line = g_strdup_printf("%*s%-*s  %s", indent, "", title_width, column->title, text);
		if (*text)
			write_line(writer, line);
	}
}

static int lay_out(const struct writer *writer, const struct table *table, char **ret)
{
	g_autoptr(GArray) columns = g_array_new(false, false, sizeof(u32));
	struct libscols_table *grid = scols_new_table();
	int err = grid ? 0 : -ENOMEM;

	for (u32 i = 0; !err && i < table->columns->len; i++) {
		const struct column *column = table__column(table, i);
		g_autofree char *title = g_ascii_strup(column->title, -1);
		int flags = cell_type__is_numeric(column->type) ? SCOLS_FL_RIGHT : 0;

		if (column->is_detail || table__is_column_blank(table, i))
			continue;
		g_array_append_val(columns, i);
		err = scols_table_new_column(grid, title, 0, flags) ? 0 : -ENOMEM;
	}
	for (u32 row = 0; !err && row < table->shown; row++) {
		struct libscols_line *line = scols_table_new_line(grid, NULL);

		for (u32 i = 0; !err && i < columns->len; i++) {
			g_autofree char *text =
				text_at(writer, table, row, g_array_index(columns, u32, i));

			err = scols_line_set_data(line, i, text);
		}
	}
	if (!err) {
		scols_table_set_termforce(grid, SCOLS_TERMFORCE_NEVER);
		scols_table_enable_noencoding(grid, true);
		scols_table_set_column_separator(grid, "  ");
		err = scols_print_table_to_string(grid, ret);
	}
	scols_unref_table(grid);
	return err ? fail(ENOMEM, "cannot lay out the table '%s'", table->title) : 0;
}

/* No cell has a line break, so each line of the grid is a row, and details can go between. */
static int write_grid(const struct writer *writer, const struct table *table)
{
	g_autofree char *grid = NULL;
	int err = lay_out(writer, table, &grid);
	char *rest = grid;

	if (err)
		return err;
	write_line(writer, strsep(&rest, "\n"));
	for (u32 row = 0; rest && row < table->shown; row++) {
		write_line(writer, strsep(&rest, "\n"));
		write_labelled(writer, table, row);
	}
	return 0;
}

static int write_table(const struct writer *writer, const struct table *table)
{
	const struct report *report = writer->report;
	u32 hidden = table->rows->len - table->shown;
	int err = 0;

	if (table->is_record) {
		write_labelled(writer, table, 0);
	} else {
		fprintf(writer->out, "%s%s\n", table->title, table->shown ? "" : ": none");
		err = table->shown ? write_grid(writer, table) : 0;
	}
	if (hidden && report->view)
		fprintf(writer->out, "... and %s more: add --limit 0\n", format_count(hidden).text);
	else if (hidden)
		fprintf(writer->out, "... and %s more: add %s --limit 0\n",
			format_count(hidden).text, table->view);
	for_each_item(char, footnote, table->footnotes)
		fprintf(writer->out, "%s\n", footnote);
	if (table->command)
		fprintf(writer->out, "%s: %s\n", table->is_heading ? "That moment" : "The longest",
			table->command);
	return err;
}

int report__write_text(const struct report *report, u32 width, FILE *out)
{
	struct writer writer = { report, width, out };
	/* Cells are UTF-8 whatever the user's locale, and libsmartcols measures by the locale. */
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	locale_t before = uselocale(utf8);
	int err = 0;

	for (u32 i = 0; !err && i < report->tables->len; i++) {
		if (i)
			fputc('\n', out);
		err = write_table(&writer, report->tables->pdata[i]);
	}
	uselocale(before);
	if (utf8)
		freelocale(utf8);
	return err;
}
