// SPDX-License-Identifier: GPL-2.0
#include "base/units.h"
#include "cli/input.h"
#include "cli/terminal.h"
#include "output/listing.h"

/* More would only wait for the one thread that reads. */
#define MAX_THREADS 6

static char *format;
static gboolean no_stacks;

static const GOptionEntry options[] = {
	{ "format", 0, 0, G_OPTION_ARG_FILENAME, &format,
	  "text (default), json (an object a line) or ftrace (for Perfetto)", "FORMAT" },
	{ "no-stacks", 0, 0, G_OPTION_ARG_NONE, &no_stacks, "Leave stacks out", NULL },
	{ 0 },
};

static int choose_format(enum line_format *ret)
{
	bool has_colour;
	int err = terminal_wants_colour(&has_colour);

	if (err)
		return err;
	if (!format || !strcmp(format, "text"))
		*ret = has_colour ? LINE_COLOURED_TEXT : LINE_TEXT;
	else if (!strcmp(format, "json"))
		*ret = LINE_JSON;
	else if (!strcmp(format, "ftrace"))
		*ret = LINE_FTRACE;
	else
		return fail_usage("show has the formats text, json and ftrace, not '%s'", format);
	return 0;
}

static void tell_losses(const struct stream *stream)
{
	const struct trace_info *info = stream__info(stream);
	u64 overwritten = 0, dropped = 0, from, until;

	for_each_item(struct event_type, type, info->types) {
		overwritten += type->counts.overwritten;
		dropped += type->counts.dropped;
	}
	stream__span(stream, &from, &until);
	if (overwritten && from <= MAX(info->complete_from, info->first_time))
		tell("%s older events were overwritten; all CPUs are complete from %s",
		     format_count(overwritten).text,
		     format_date_time(info, MAX(info->complete_from, info->first_time)).text);
	if (dropped)
		tell("the trace dropped %s events", format_count(dropped).text);
}

static int show_once(const struct arguments *arguments, const struct listing *listing)
{
	OWNED(stream) struct stream *stream = NULL;
	u64 count = 0;
	int err = input_open(arguments, STREAM_SELECTED, &stream);

	if (err)
		return err;
	pager_start();
	fputs(line_format__header(listing->format), stdout);
	err = listing__write(listing, stream, &count);
	pager_finish();
	/* Whoever reads the output has seen enough. */
	if (err)
		return err == -EPIPE ? 0 : err;
	if (!count)
		tell(selection__is_empty(&input.selection) ? "the trace holds no events"
							   : "no event matches the selection");
	tell_losses(stream);
	return 0;
}

static int run(const struct arguments *arguments)
{
	struct listing listing = { .out = stdout, .hides_stacks = no_stacks };
	int err = choose_format(&listing.format);

	if (err)
		return err;
	listing.hides_stacks |= listing.format == LINE_FTRACE;
	listing.threads = g_get_num_processors() > 1 ? MIN(g_get_num_processors(), MAX_THREADS) : 0;
	return show_once(arguments, &listing);
}

const struct command show_command = {
	.name = "show",
	.summary = "Print events in time order",
	.description =
		"Each line has the time, the CPU, the task with its pid or pid/tid, and the event.\n"
		"Marks, triggers and gaps of lost events stand among them. Reading leaves the trace\n"
		"as it is, and events that were drained still show.",
	.example = "  bpfpersist show --last 2s --comm postgres\n"
		   "  bpfpersist show --follow -e sched:sched_process_exec\n"
		   "  bpfpersist show -i perf.data --format json",
	.options = { options, input_options, terminal_options },
	.run = run,
};
