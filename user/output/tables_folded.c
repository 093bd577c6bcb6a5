// SPDX-License-Identifier: GPL-2.0
#include "output/tables.h"

/* A semicolon would part the name into two frames. */
static void write_frame(const char *name, bool is_first, FILE *out)
{
	g_autofree char *whole = g_strdelimit(g_strdup(name), ";", ':');

	fprintf(out, "%s%s", is_first ? "" : ";", whole);
}

/* The first column, which names the task or group, is the root. */
static void write_stacks(const struct report *report, const struct table *table, FILE *out)
{
	int weight = table__find_column(table, table->weight);
	int stack = table__find_column(table, "stack");

	for_each_item(struct cell, row, table->rows) {
		g_autofree char *root = cell__text(row, table__column(table, 0), report->info);

		write_frame(root, true, out);
		for (u32 i = row[stack].is_set ? g_strv_length(row[stack].frames) : 0; i--;)
			write_frame(row[stack].frames[i], false, out);
		fprintf(out, " %llu\n", row[weight].number);
	}
}

int report__write_folded(const struct report *report, FILE *out)
{
	for_each_item(struct table, table, report->tables) {
		if (table->weight) {
			write_stacks(report, table, out);
			return 0;
		}
	}
	return fail_usage("only the functions and offcpu views have stacks to fold");
}
