// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/input.h"
#include "cli/screen.h"
#include "cli/view_options.h"
#include "output/tables.h"
#include "stream/clock.h"

#define DEFAULT_SPAN "5s"
#define DEFAULT_VIEW "functions"
#define DEFAULT_ROWS 15
#define KEYS " q quit   space %s   left, right: view   up, down: scroll   b: regroup"

/* Beside the directions -1 and 1. */
#define TO_OVERVIEW 2

static char *interval_text;
static int count;

static const GOptionEntry options[] = {
	{ "interval", 'd', 0, G_OPTION_ARG_FILENAME, &interval_text,
	  "Time between refreshes (default: 1s)", "DURATION" },
	{ "count", 0, 0, G_OPTION_ARG_INT, &count, "End after this many refreshes", "N" },
	{ 0 },
};

struct top {
	const struct arguments *arguments;
	struct view_options options;
	const char *view; /* NULL for the overview */
	u64 interval;
	u32 width;
	int refreshes;
	bool is_paused;
	u32 scroll;
	char *heading;
	char **lines;
};

/* The overview stands between the last view and the first. */
static const char *view_beside(const char *name, int direction)
{
	int total = 0, index = -1;

	for (; views[total]; total++)
		if (!g_strcmp0(views[total]->name, name))
			index = total;
	index = ((index < 0 ? total : index) + direction + total + 1) % (total + 1);
	return views[index] ? views[index]->name : NULL;
}

static int render(struct top *top, const struct report *report)
{
	g_autofree char *host = text_printable(report->info->host ?: "?");
	const char *view = top->view ?: "overview";
	char *body = NULL;
	size_t size;
	FILE *memory = open_memstream(&body, &size);
	int err;

	if (!memory)
		return fail_errno("cannot lay out the tables");
	err = report__write_text(report, top->width, memory);
	fclose(memory);
	g_strfreev(top->lines);
	top->lines = g_strsplit(body, "\n", -1);
	free(body);
	g_free(top->heading);
	if (report->until)
		top->heading = g_strdup_printf(" %s on %s: %s up to %s", view, host,
					       format_duration(report->until - report->from).text,
					       format_date_time(report->info, report->until).text);
	else
		top->heading = g_strdup_printf(" %s on %s: no events", view, host);
	return err;
}

/* If the trace lacks the view's events, tries the next in `direction`, or with 0 gives up. */
static int refresh(struct top *top, int direction)
{
	OWNED(stream) struct stream *stream = NULL;
	OWNED(report) struct report *report = NULL;
	int err = input_open(top->arguments, STREAM_SUMMARY, &stream);

	if (err)
		return err;
	while ((err = report__new(stream, top->view, &top->options, &report)) && top->view &&
	       direction)
		top->view = direction == TO_OVERVIEW ? NULL : view_beside(top->view, direction);
	err = err ?: report__run(report);
	if (err)
		return err;
	if (!top->view)
		report__drop_minor_tables(report);
	return render(top, report);
}

static bool has_done_enough(const struct top *top)
{
	return count > 0 && top->refreshes >= count;
}

static int print_refreshes(struct top *top)
{
	for (int err = 0;; err = refresh(top, 0)) {
		if (err)
			return err;
		puts(top->heading + 1);
		for (char **line = top->lines; *line; line++)
			puts(*line);
		top->refreshes++;
		if (fflush(stdout) || input.path || has_done_enough(top))
			return 0;
		g_usleep(top->interval / NSEC_PER_USEC);
	}
}

static void draw(struct top *top)
{
	u32 length = g_strv_length(top->lines);
	g_autofree char *heading =
		g_strconcat(top->heading, top->is_paused ? ", paused" : "", NULL);
	g_autofree char *keys = g_strdup_printf(KEYS, top->is_paused ? "resume" : "pause");

	top->scroll = MIN(top->scroll, length - MIN(length, screen_rows()));
	screen_draw(heading, top->lines + top->scroll, keys);
}

static int obey(struct top *top, int key)
{
	u32 distance = key == KEY_PAGE_UP || key == KEY_PAGE_DOWN ? screen_rows() : 1;
	int direction = key == KEY_LEFT ? -1 : 1;

	switch (key) {
	case KEY_UP:
	case KEY_PAGE_UP:
		top->scroll -= MIN(top->scroll, distance);
		return 0;
	case KEY_DOWN:
	case KEY_PAGE_DOWN:
		top->scroll += distance;
		return 0;
	case ' ':
		top->is_paused = !top->is_paused;
		return 0;
	case 'b':
		top->options.by = (top->options.by + 1) % GROUPINGS;
		top->options.sort = NULL;
		return refresh(top, 0);
	case KEY_LEFT:
	case KEY_RIGHT:
	case '\t':
		top->view = view_beside(top->view, direction);
		top->options.sort = NULL;
		top->scroll = 0;
		return refresh(top, direction);
	default:
		return 0;
	}
}

static int interact(struct top *top)
{
	s64 interval_us = (s64)(top->interval / NSEC_PER_USEC);
	s64 due = g_get_monotonic_time() + interval_us;
	int err = 0;

	while (!err) {
		bool stands_still = top->is_paused || input.path;
		s64 wait_ms = (due - g_get_monotonic_time() + 999) / 1000;
		int key;

		draw(top);
		key = screen_read_key(stands_still ? -1 : (int)CLAMP(wait_ms, 0, G_MAXINT));
		if (key == 'q' || key == KEY_HANGUP)
			break;
		top->width = screen_columns();
		err = obey(top, key);
		if (err || top->is_paused || input.path || g_get_monotonic_time() < due)
			continue;
		top->refreshes++;
		if (has_done_enough(top))
			break;
		err = refresh(top, 0);
		/* Counted from here, so that a slow refresh still leaves the machine a rest. */
		due = g_get_monotonic_time() + interval_us;
	}
	return err;
}

static int run(const struct arguments *arguments)
{
	struct top top = { .arguments = arguments, .view = arguments->operands[0] ?: DEFAULT_VIEW };
	struct selection *selection = &input.selection;
	bool has_screen = screen_is_available();
	int err = parse_duration(interval_text ?: "1s", &top.interval);

	if (!err && !top.interval)
		return fail_usage("--interval must be longer than 0");
	if (!input.path && !selection->last && !selection->since && !selection->until &&
	    !selection->around)
		selection->last = DEFAULT_SPAN;
	top.width = has_screen ? screen_columns() : 0;
	err = err ?: view_options_read(arguments, DEFAULT_ROWS, &top.options);
	err = err ?: refresh(&top, arguments->operands[0] ? 0 : TO_OVERVIEW);
	if (!err && !has_screen) {
		err = print_refreshes(&top);
	} else if (!err && !(err = screen_open())) {
		err = interact(&top);
		screen_close();
	}
	g_free(top.heading);
	g_strfreev(top.lines);
	return err;
}

const struct command top_command = {
	.name = "top",
	.operands = "[VIEW]",
	.max_operands = 1,
	.summary = "Show a summary of the last seconds, refreshed live",
	.description =
		"Takes the views of 'report', by default the functions that cause the traced events,\n"
		"over the last " DEFAULT_SPAN
		" unless --last says otherwise. The arrow keys change the view\n"
		"and scroll, b regroups, space pauses and q quits.",
	.example = "  bpfpersist attach cpu sched && bpfpersist top\n"
		   "  bpfpersist top sched --by comm --last 10s",
	.options = { options, view_option_entries, input_options },
	.run = run,
};
