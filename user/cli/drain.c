// SPDX-License-Identifier: GPL-2.0
#include "cli/drain.h"

#include <stdio.h>

#include "base/units.h"
#include "cli/destination.h"
#include "cli/input.h"
#include "output/perf.h"
#include "pinned/consume.h"
#include "stream/live.h"

#define BAR_WIDTH 30
#define BAR_DELAY_US (G_USEC_PER_SEC / 2)
#define BAR_INTERVAL_US (G_USEC_PER_SEC / 10)

struct progress_bar {
	u64 from;
	u64 until;
	gint64 next_drawing; /* G_MAXINT64 if there is no terminal */
	bool is_drawn;
	struct perf_progress latest;
};

static void draw_progress(const struct perf_progress *progress, void *context)
{
	struct progress_bar *bar = context;
	double done = (double)(CLAMP(progress->time, bar->from, bar->until) - bar->from) /
		      (double)(bar->until - bar->from + 1);
	char filled[BAR_WIDTH + 1] = "";

	bar->latest = *progress;
	if (g_get_monotonic_time() < bar->next_drawing)
		return;
	bar->next_drawing = g_get_monotonic_time() + BAR_INTERVAL_US;
	bar->is_drawn = true;
	memset(filled, '#', (size_t)(done * BAR_WIDTH));
	fprintf(stderr, "\r[%-*s] %3.0f%%  %s events, %s\033[K", BAR_WIDTH, filled, done * 100,
		format_count(progress->samples).text, format_size(progress->bytes).text);
}

static int write_stream(struct stream *stream, struct destination *destination, bool sync)
{
	struct progress_bar bar = {
		.next_drawing =
			isatty(STDERR_FILENO) ? g_get_monotonic_time() + BAR_DELAY_US : G_MAXINT64,
	};
	int err;

	stream__span(stream, &bar.from, &bar.until);
	err = perf_write(stream, destination->fd,
			 &(struct perf_write_options){ draw_progress, &bar });
	if (!err)
		err = destination__complete(destination, sync);
	if (bar.is_drawn)
		fputs("\r\033[K", stderr);
	if (!err)
		tell("wrote %s events (%s) to %s", format_count(bar.latest.samples).text,
		     format_size(bar.latest.bytes).text, destination->name);
	return err;
}

static void tell_what_is_missing(const struct snapshot *snapshot)
{
	struct event_counts total = snapshot__total_counts(snapshot);
	u64 left_out = snapshot__left_out(snapshot);

	if (total.lost)
		tell("%s events were lost because the buffer was full; a larger --size holds more",
		     format_count(total.lost).text);
	if (left_out)
		tell("left out %s events that were drained before; --all includes them",
		     format_count(left_out).text);
}

static int drain_file(const struct arguments *arguments, struct destination *destination)
{
	OWNED(stream) struct stream *stream = NULL;

	return input_open(arguments, STREAM_SELECTED, &stream)
		       ?: write_stream(stream, destination, false);
}

static int drain_trace(const struct arguments *arguments, const struct drain_request *request,
		       struct destination *destination)
{
	bool moves_mark = !request->keep && selection__is_empty(&input.selection);
	unsigned flags = (request->all ? 0 : SNAPSHOT_UNDRAINED) |
			 (moves_mark ? SNAPSHOT_EXACT_CUT : 0) |
			 (input_is_short() ? 0 : SNAPSHOT_EAGER);
	OWNED(stream) struct stream *stream = NULL;
	OWNED(trace) struct trace *trace = NULL;
	OWNED(fd) int lock = -1;
	struct source *source;
	int err = trace__open(arguments->bpffs, arguments->name, &trace);

	if (err)
		return err;
	lock = trace__lock_drain(trace);
	if (lock < 0)
		return lock;
	err = live_source__new(g_steal_pointer(&trace), flags, &source);
	if (!err)
		err = input_select(source, STREAM_SELECTED, &stream);
	if (!err)
		err = write_stream(stream, destination, moves_mark);
	if (err)
		return err;
	tell_what_is_missing(live_source__snapshot(source));
	return moves_mark ? snapshot__mark_drained(live_source__snapshot(source)) : 0;
}

int drain(const struct arguments *arguments, const struct drain_request *request)
{
	OWNED(destination) struct destination *destination = NULL;
	int err = destination__open(request->output, &destination);

	if (err)
		return err;
	return input.path ? drain_file(arguments, destination)
			  : drain_trace(arguments, request, destination);
}

static struct drain_request given;

static const GOptionEntry options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output,
	  "Write here, not to stdout; an existing FILE is kept as FILE.old", "FILE" },
	{ "keep", 0, 0, G_OPTION_ARG_NONE, &given.keep, "Leave the drain mark where it is", NULL },
	{ "all", 0, 0, G_OPTION_ARG_NONE, &given.all, "Also the events that were drained before",
	  NULL },
	{ 0 },
};

static int run(const struct arguments *arguments)
{
	return drain(arguments, &given);
}

const struct command drain_command = {
	.name = "drain",
	.summary = "Write the events as a perf.data",
	.description =
		"Writes the events that have not been drained yet, while recording goes on. They are\n"
		"marked as drained only once the output is complete and synced, and stay readable\n"
		"until their space is needed. --keep, or any selection, leaves the mark alone.",
	.example =
		"  bpfpersist drain > perf.data\n  bpfpersist drain --last 30s | perf script -i -",
	.options = { options, input_options },
	.run = run,
};
