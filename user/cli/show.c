// SPDX-License-Identifier: GPL-2.0
#include "base/threads.h"
#include "base/units.h"
#include "cli/input.h"
#include "cli/terminal.h"
#include "output/listing.h"
#include "stream/live.h"

#define FOLLOW_PERIOD_US 100000

static char *format;
static gboolean follow;
static gboolean no_stacks;

static const GOptionEntry options[] = {
	{ "format", 0, 0, G_OPTION_ARG_FILENAME, &format,
	  "Lines to read (default), an object a line, or the kernel's text for Perfetto",
	  "text|json|ftrace" },
	{ "follow", 'f', 0, G_OPTION_ARG_NONE, &follow,
	  "Print events as they happen, from now or from --last or --since", NULL },
	{ "no-stacks", 0, 0, G_OPTION_ARG_NONE, &no_stacks, "Leave stacks out", NULL },
	{ 0 },
};

static int choose_format(enum line_format *ret)
{
	static const enum line_format formats[] = { LINE_TEXT, LINE_JSON, LINE_FTRACE };
	int choice = option_choice(options, "format", format ?: "text");
	bool has_colour;
	int err = choice < 0 ? choice : terminal_wants_colour(&has_colour);

	if (err)
		return err;
	*ret = formats[choice] == LINE_TEXT && has_colour ? LINE_COLOURED_TEXT : formats[choice];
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

static int show_following(const struct arguments *arguments, struct listing *listing)
{
	struct selection *selection = &input.selection;
	OWNED(stream) struct stream *stream = NULL;
	struct source *source;
	u64 count = 0, now;
	int err;

	if (input.path || selection->until || selection->around)
		return fail_usage(
			"--follow reads on in the pinned trace, so it takes no -i, --until or --around");
	err = live_source__open(arguments->bpffs, arguments->name, LIVE_FOLLOW, &source);
	if (err)
		return err;
	now = live_source__snapshot(source)->cut;
	if (!selection->last && !selection->since)
		selection->since =
			g_strdup_printf("%llu.%09llu", now / NSEC_PER_SEC, now % NSEC_PER_SEC);
	listing->hidden_pid = source->info->reader_pid;
	err = input_select(source, STREAM_SELECTED, &stream);
	if (err)
		return err;

	fputs(line_format__header(listing->format), stdout);
	while (!err) {
		err = listing__write(listing, stream, &count);
		if (err)
			return err;
		g_usleep(FOLLOW_PERIOD_US);
		err = live_source__advance(source);
		stream__resume(stream);
	}
	if (err != -ENOENT)
		return err;
	tell("the trace '%s' was detached", arguments->name);
	return 0;
}

static int run(const struct arguments *arguments)
{
	struct listing listing = { .out = stdout, .hides_stacks = no_stacks };
	int err = choose_format(&listing.format);

	if (err)
		return err;
	listing.hides_stacks |= listing.format == LINE_FTRACE;
	if (follow)
		return show_following(arguments, &listing);
	/* Formatting takes longer than reading, so it gets the rest of the reader's CPU too. */
	listing.threads = spare_cpus() ? spare_cpus() + 1 : 0;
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
