// SPDX-License-Identifier: GPL-2.0
#include "cli/input.h"
#include "cli/view_options.h"
#include "output/page.h"
#include "output/tables.h"

#define OVERVIEW_ROWS 5
#define VIEW_ROWS 15

/* In the order of --format's argument. */
enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_HTML,
	FORMAT_FOLDED,
};

static char *format_name;
static char **stop_on;

static const GOptionEntry options[] = {
	{ "format", 0, 0, G_OPTION_ARG_FILENAME, &format_name, "The output (default: text)",
	  "text|json|html|folded" },
	{ "stop-on", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &stop_on,
	  "Tell how often this trigger would have fired", "TRIGGER" },
	{ 0 },
};

static void tell_if_empty(const struct report *report)
{
	if (!report->info->last_time)
		tell("the trace holds no events");
	else if (report->from == report->until && !selection__is_empty(&input.selection))
		tell("the selection leaves no time to sum up");
}

static int write_report(struct report *report, enum format format)
{
	struct page *page = format == FORMAT_HTML ? page__new(report) : NULL;
	int err = report__run(report);

	if (err)
		return err;
	tell_if_empty(report);
	if (page)
		return page__write(page, stdout);
	if (format == FORMAT_FOLDED)
		return report__write_folded(report, stdout);
	if (format == FORMAT_JSON)
		return report__write_json(report, stdout);
	if (!report->view)
		report__drop_minor_tables(report);
	return report__write_text(report, 0, stdout);
}

static int run(const struct arguments *arguments)
{
	const char *name = arguments->operands[0];
	int format = option_choice(options, "format", format_name ?: "text");
	u32 rows = format == FORMAT_JSON	   ? 0
		   : name || format == FORMAT_HTML ? VIEW_ROWS
						   : OVERVIEW_ROWS;
	OWNED(stream) struct stream *stream = NULL;
	OWNED(report) struct report *report = NULL;
	struct view_options view_options;
	const struct view *view;
	int err = MIN(format, 0);

	if (format == FORMAT_FOLDED && !name)
		name = "functions";
	if (!err && name)
		err = view__find(name, &view);
	if (!err)
		err = view_options_read(arguments, stop_on && !name ? 0 : rows, &view_options);
	view_options.stop_on = stop_on;
	if (!err)
		err = input_open(arguments, STREAM_SUMMARY, &stream);
	if (!err)
		err = report__new(stream, name, &view_options, &report);
	return err ?: write_report(report, format);
}

static char *list_views(void)
{
	GString *list = g_string_new(NULL);

	for (const struct view *const *view = views; *view; view++)
		g_string_append_printf(list, "%s  %-11s%s", list->len ? "\n" : "", (*view)->name,
				       (*view)->summary);
	return g_string_free(list, false);
}

const struct command report_command = {
	.name = "report",
	.operands = "[VIEW]",
	.max_operands = 1,
	.summary = "Sum up a trace, and name the causes of its stalls",
	.description =
		"Without a view, shows the head of each view that the trace's events allow.\n"
		"--pid, --comm, --cgroup and --cpu choose the victims; culprits are named regardless.",
	.describe_more = list_views,
	.example = "  bpfpersist report\n"
		   "  bpfpersist report stalls --comm postgres --last 1m\n"
		   "  bpfpersist report sched --by cgroup --sort total\n"
		   "  bpfpersist report --stop-on 'runq > 5ms' --stop-on 'runq > 50ms'\n"
		   "  bpfpersist report -i perf.data --format folded > stacks.txt",
	.options = { options, view_option_entries, input_options },
	.run = run,
};
