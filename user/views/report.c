// SPDX-License-Identifier: GPL-2.0
#include "stream/clock.h"
#include "views/heading.h"
#include "views/stop_on.h"

/* Each is defined in the file of its name. */
#define VIEWS(X)  \
	X(events) \
	X(stalls) \
	X(sched) X(io) X(functions) X(offcpu) X(syscalls) X(procs) X(mm) X(irq) X(lock) X(net)

#define DECLARE(name) extern const struct view name##_view;
#define ADDRESS(name) &name##_view,

VIEWS(DECLARE)

const struct view *const views[] = { VIEWS(ADDRESS) NULL };

struct started {
	const struct view *view;
	void *state;
};

int view__find(const char *name, const struct view **ret)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (const struct view *const *view = views; *view; view++) {
		if (!strcmp((*view)->name, name)) {
			*ret = *view;
			return 0;
		}
		g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*view)->name);
	}
	return fail_usage("there is no view '%s'; the views are %s", name, names->str);
}

void report__free(struct report *report)
{
	if (!report)
		return;
	g_ptr_array_unref(report->tables);
	g_array_unref(report->started);
	pass__free(report->pass);
	g_free(report);
}

static bool start_view(struct report *report, const struct view *view)
{
	struct started started = { view, view->start(report->pass, &report->options) };

	if (started.state)
		g_array_append_val(report->started, started);
	return started.state;
}

static int start_stop_on(struct report *report)
{
	struct started started = { &stop_on_view, NULL };
	int err = stop_on__start(report->pass, report->options.stop_on, &started.state);

	report->view = &stop_on_view;
	g_array_append_val(report->started, started);
	return err;
}

int report__new(struct stream *stream, const char *view_name, const struct view_options *options,
		struct report **ret)
{
	OWNED(report) struct report *report = g_new0(struct report, 1);
	int err;

	report->info = stream__info(stream);
	stream__span(stream, &report->from, &report->until);
	report->until = MAX(report->until, report->from);
	report->tables = g_ptr_array_new_with_free_func((GDestroyNotify)table__free);
	report->pass = pass__new(stream);
	report->options = *options;
	report->started = g_array_new(false, false, sizeof(struct started));

	err = options->stop_on ? start_stop_on(report) : 0;
	if (err)
		return err;
	if (view_name) {
		err = view__find(view_name, &report->view);
		if (err)
			return err;
		if (!start_view(report, report->view))
			return fail(
				ENODATA,
				"the trace lacks the events for the %s view; 'bpfpersist attach %s' records them",
				view_name, report->view->attach);
	} else if (!report->view) {
		for (const struct view *const *view = views; *view; view++)
			start_view(report, *view);
	}
	*ret = g_steal_pointer(&report);
	return 0;
}

struct table *report__add_table(struct report *report, const char *key, const char *title)
{
	struct table *table = table__new(key, title);

	table->view = report->finishing;
	g_ptr_array_add(report->tables, table);
	return table;
}

static bool is_sortable(const struct column *column)
{
	return column->type != CELL_HISTOGRAM && column->type != CELL_SERIES;
}

/* By its key, or else by the title that people see. */
static int sort_column(const struct table *table, const char *name)
{
	int column;

	if (!name || table->is_record)
		return -1;
	column = table__find_column(table, name);
	for (u32 i = 0; column < 0 && i < table->columns->len; i++)
		if (!g_ascii_strcasecmp(table__column(table, i)->title, name))
			column = (int)i;
	return column >= 0 && is_sortable(table__column(table, column)) ? column : -1;
}

static int check_sort(const struct report *report)
{
	g_autoptr(GPtrArray) keys = g_ptr_array_new();
	g_autofree char *list = NULL;

	for_each_item(struct table, table, report->tables) {
		if (sort_column(table, report->options.sort) >= 0)
			return 0;
		for (u32 i = 0; i < table->columns->len; i++) {
			const char *key = table__column(table, i)->key;

			if (sort_column(table, key) >= 0 &&
			    !g_ptr_array_find_with_equal_func(keys, key, g_str_equal, NULL))
				g_ptr_array_add(keys, (char *)key);
		}
	}
	g_ptr_array_add(keys, NULL);
	list = g_strjoinv(", ", (char **)keys->pdata);
	return fail_usage("cannot sort by '%s'; the columns are %s", report->options.sort, list);
}

static void arrange(const struct report *report, struct table *table)
{
	const struct view_options *options = &report->options;
	int column = sort_column(table, options->sort);

	if (column < 0)
		column = sort_column(table, table->order);
	if (column >= 0)
		table__sort(table, column);
	if (options->limit)
		table->shown = MIN(table->shown, options->limit);
	if (table->moment_until)
		table->command = g_strdup_printf(
			"bpfpersist show%s --since %s --until %s", options->source_arguments ?: "",
			format_timestamp(report->info, table->moment_from).text,
			format_timestamp(report->info, table->moment_until).text);
}

int report__run(struct report *report)
{
	int err = pass__run(report->pass);

	if (err)
		return err;
	report->finishing = "events";
	report__add_heading(report);
	for (u32 i = 0; i < report->started->len; i++) {
		const struct started *started = &g_array_index(report->started, struct started, i);

		report->finishing = started->view->name;
		started->view->finish(started->state, report);
	}
	err = report->options.sort ? check_sort(report) : 0;
	if (err)
		return err;
	for_each_item(struct table, table, report->tables)
		arrange(report, table);
	return 0;
}

void report__drop_minor_tables(struct report *report)
{
	for (u32 i = report->tables->len; i--;) {
		const struct table *table = report->tables->pdata[i];

		if (table->is_minor || !table->rows->len)
			g_ptr_array_remove_index(report->tables, i);
	}
}
