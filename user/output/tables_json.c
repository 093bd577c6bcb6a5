// SPDX-License-Identifier: GPL-2.0
#include "base/text.h"
#include "output/json_add.h"
#include "output/tables.h"

static const char *const type_names[] = {
	[CELL_TEXT] = "text",	  [CELL_ID] = "id",
	[CELL_COUNT] = "count",	  [CELL_DURATION] = "duration",
	[CELL_BYTES] = "bytes",	  [CELL_TIME] = "time",
	[CELL_SHARE] = "share",	  [CELL_HISTOGRAM] = "histogram",
	[CELL_SERIES] = "series", [CELL_STACK] = "stack",
	[CELL_PARTS] = "parts",
};

static struct json_object *append_object(struct json_object *array)
{
	struct json_object *object = json_object_new_object();

	json_object_array_add(array, object);
	return object;
}

static void fill_list(struct json_object *list, const struct cell *cell, enum cell_type type)
{
	for (u32 i = 0; type == CELL_HISTOGRAM && i < HISTOGRAM_BUCKETS; i++) {
		struct json_object *bucket = cell->buckets[i] ? append_object(list) : NULL;

		if (!bucket)
			continue;
		json_add_number(bucket, "from", i ? 1ULL << i : 0);
		json_add_number(bucket, "count", cell->buckets[i]);
	}
	for (u32 i = 0; type == CELL_SERIES && i < cell->series->len; i++)
		json_object_array_add(list,
				      json_object_new_uint64(g_array_index(cell->series, u64, i)));
	for (u32 i = 0; type == CELL_STACK && cell->frames[i]; i++)
		json_object_array_add(list, json_object_new_string(cell->frames[i]));
	for (u32 i = 0; type == CELL_PARTS && i < cell->parts->len; i++) {
		const struct part *part = &g_array_index(cell->parts, struct part, i);
		struct json_object *object = append_object(list);

		json_add_text(object, "name", part->name);
		json_add_number(object, "amount", part->amount);
	}
}

static void add_cell(struct json_object *row, const struct column *column, const struct cell *cell)
{
	const char *key = column->key;

	if (!cell->is_set) {
		json_add_text(row, key, NULL);
		return;
	}
	switch (column->type) {
	case CELL_TEXT:
		json_add_text(row, key, cell->text);
		break;
	case CELL_ID:
		json_object_object_add(row, key, json_object_new_int64((s64)cell->number));
		break;
	case CELL_SHARE:
		json_object_object_add(row, key, json_object_new_double(cell->share));
		break;
	case CELL_COUNT:
	case CELL_DURATION:
	case CELL_BYTES:
	case CELL_TIME:
		json_add_number(row, key, cell->number);
		break;
	default:
		fill_list(json_add_array(row, key), cell, column->type);
		break;
	}
}

static struct json_object *table_to_json(const struct table *table)
{
	struct json_object *object = json_object_new_object(), *list;

	json_add_text(object, "title", table->title);
	list = json_add_array(object, "columns");
	for (u32 i = 0; i < table->columns->len; i++) {
		struct json_object *column = append_object(list);

		json_add_text(column, "key", table__column(table, i)->key);
		json_add_text(column, "type", type_names[table__column(table, i)->type]);
	}
	list = json_add_array(object, "rows");
	for (u32 row = 0; row < table->shown; row++) {
		struct json_object *cells = append_object(list);

		for (u32 i = 0; i < table->columns->len; i++)
			add_cell(cells, table__column(table, i), &table__row(table, row)[i]);
	}
	json_add_number(object, "omitted", table->rows->len - table->shown);
	list = json_add_array(object, "footnotes");
	for_each_item(char, footnote, table->footnotes)
		json_object_array_add(list, json_object_new_string(footnote));
	json_add_text(object, "command", table->command);
	return object;
}

static struct json_object *report_to_json(const struct report *report)
{
	struct json_object *object = json_object_new_object(), *tables = json_object_new_object();
	const struct trace_info *info = report->info;

	json_add_text(object, "view", report->view ? report->view->name : NULL);
	json_object_object_add(object, "wall_offset",
			       info->has_wall_clock ? json_object_new_int64(info->wall_offset)
						    : NULL);
	json_object_object_add(object, "tables", tables);
	for_each_item(struct table, table, report->tables) {
		g_autofree char *key = text_printable(table->key);

		json_object_object_add(tables, key, table_to_json(table));
	}
	return object;
}

int report__write_json(const struct report *report, FILE *out)
{
	struct json_object *object = report_to_json(report);
	const char *text = json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE);

	if (text)
		fprintf(out, "%s\n", text);
	json_object_put(object);
	return text ? 0 : fail(ENOMEM, "the report is too large for JSON; lower --limit");
}
