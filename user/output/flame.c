// SPDX-License-Identifier: GPL-2.0
#include "output/flame.h"

#include "output/append.h"
#include "output/page_data.h"

/* A frame with a smaller share of the whole is left to its caller. */
#define SMALLEST_SHARE 20000

struct branch {
	const char **frames; /* root first */
	u32 depth;
	u64 weight;
};

struct flame {
	GArray *branches;
	GStringChunk *names; /* makes equal names one pointer */
	struct numbering *numbers;
	u64 smallest;
};

static void clear_branch(void *item)
{
	g_free(((struct branch *)item)->frames);
}

/* The first column, which names the task or group, is the root. */
static void add_branch(struct flame *flame, const struct table *table, u32 row, u64 weight)
{
	const struct cell *cells = table__row(table, row);
	const struct cell *stack = &cells[table__find_column(table, "stack")];
	g_autofree char *root = cell__text(cells, table__column(table, 0), NULL);
	u32 depth = stack->is_set ? g_strv_length(stack->frames) : 0;
	struct branch branch = { .frames = g_new(const char *, depth + 1), .weight = weight };

	branch.frames[branch.depth++] = g_string_chunk_insert_const(flame->names, root);
	while (depth--)
		branch.frames[branch.depth++] =
			g_string_chunk_insert_const(flame->names, stack->frames[depth]);
	g_array_append_val(flame->branches, branch);
}

static int compare_branches(const void *first, const void *second)
{
	const struct branch *a = first, *b = second;

	for (u32 i = 0; i < a->depth && i < b->depth; i++)
		if (a->frames[i] != b->frames[i])
			return strcmp(a->frames[i], b->frames[i]);
	return (int)a->depth - (int)b->depth;
}

/* The branches share their first `depth` frames. Each node is its depth, name and weight. */
static void append_children(const struct flame *flame, const struct branch *from,
			    const struct branch *end, u32 depth, GString *out)
{
	while (from < end && from->depth == depth)
		from++;
	for (const struct branch *to = from; from < end; from = to) {
		u64 weight = 0;

		for (; to < end && to->frames[depth] == from->frames[depth]; to++)
			weight += to->weight;
		if (weight < flame->smallest)
			continue;
		json_list__add(out, depth + 1);
		json_list__add(out, numbering__of(flame->numbers, from->frames[depth]));
		json_list__add(out, weight);
		append_children(flame, from, to, depth + 1, out);
	}
}

void flame__append_json(const struct table *table, GString *out)
{
	g_autoptr(GArray) branches = g_array_new(false, false, sizeof(struct branch));
	g_autoptr(GStringChunk) names = g_string_chunk_new(64 * KIB);
	OWNED(numbering) struct numbering *numbers = numbering__new();
	struct flame flame = { .branches = branches, .names = names, .numbers = numbers };
	int weights = table__find_column(table, table->weight);
	const struct branch *first;
	u64 total = 0;

	g_array_set_clear_func(branches, clear_branch);
	for (u32 row = 0; row < table->rows->len; row++) {
		add_branch(&flame, table, row, table__row(table, row)[weights].number);
		total += table__row(table, row)[weights].number;
	}
	g_array_sort(branches, compare_branches);
	first = (const struct branch *)branches->data;
	flame.smallest = MAX(total / SMALLEST_SHARE, 1);

	g_string_append_printf(out, "{\"isTime\":%d,\"total\":%llu,\"nodes\":[",
			       table__column(table, weights)->type == CELL_DURATION, total);
	if (branches->len)
		append_children(&flame, first, first + branches->len, 0, out);
	json_list__end(out, ",\"names\":[");
	for_each_item(const char, name, numbers->items) {
		append_json_text(out, name);
		append_char(out, ',');
	}
	json_list__end(out, "}");
}
