// SPDX-License-Identifier: GPL-2.0
#include "cli/input.h"

#include "stream/live.h"
#include "stream/saved.h"
#include "stream/symbols.h"

#define ONE(name, letter, target, help, value) \
	{ name, letter, 0, G_OPTION_ARG_FILENAME, &(target), help, value }
#define MANY(name, letter, target, help, value) \
	{ name, letter, 0, G_OPTION_ARG_FILENAME_ARRAY, &(target), help, value }

struct input input;

static gboolean on_filter(const char *, const char *value, void *, GError **error)
{
	return set_only_filter(&input.selection.filter, value, error);
}

const GOptionEntry input_options[] = {
	ONE("input", 'i', input.path, "Read a perf.data (- for stdin), not the pinned trace",
	    "FILE"),
	ONE("last", 0, input.selection.last, "Only this long before the trace's end", "DURATION"),
	ONE("since", 0, input.selection.since,
	    "From 14:03:07.25, '2027-01-02 14:03', '10m ago' or seconds on the trace's clock",
	    "TIME"),
	ONE("until", 0, input.selection.until, "Up to this time", "TIME"),
	ONE("around", 0, input.selection.around, "Near the trigger, or the mark with this text",
	    "trigger|MARK"),
	ONE("within", 0, input.selection.within, "How near, on each side (default: 1s)",
	    "DURATION"),
	MANY("event", 'e', input.selection.events, "Only these groups, events or globs", "SPEC"),
	MANY("pid", 0, input.selection.pids,
	     "Only these processes with their later children, or threads", "PID,..."),
	MANY("comm", 0, input.selection.comms, "Only tasks with these names or globs", "NAME,..."),
	MANY("cgroup", 0, input.selection.cgroups, "Only tasks in this cgroup or below it", "PATH"),
	MANY("cpu", 0, input.selection.cpus, "Only these CPUs, as in 0,4-7", "LIST"),
	{ "filter", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_filter,
	  "Only events whose fields pass, in perf's syntax", "EXPR" },
	ONE("symfs", 0, input.symfs, "Look for programs and libraries under this directory", "DIR"),
	{ 0 },
};

/* Once, although `top` and --follow open many streams. */
static void tell_machine_wide_types(const struct stream *stream)
{
	const char *example = NULL;
	static bool has_told;

	for_each_item(struct event_type, type, stream__info(stream)->types)
		if (!example && type->counts.held && stream__ignores_tasks_for(stream, type))
			example = type->name;
	if (example && !has_told)
		tell("events about no task, such as %s, stay machine-wide; leave them out with -e",
		     example);
	has_told |= example != NULL;
}

int input_select(struct source *source, enum stream_mode mode, struct stream **ret)
{
	int err = stream__new(source, &input.selection, mode, ret);

	if (err)
		return err;
	symbols__set_symfs(stream__symbols(*ret), input.symfs);
	tell_machine_wide_types(*ret);
	return 0;
}

bool input_is_short(void)
{
	return input.selection.last || input.selection.since || input.selection.around;
}

int input_open(const struct arguments *arguments, enum stream_mode mode, struct stream **ret)
{
	struct source *source;
	int err;

	if (input.path)
		err = saved_source__open(input.path, &source);
	else
		err = live_source__open(arguments->bpffs, arguments->name,
					input_is_short() ? 0 : SNAPSHOT_EAGER, &source);
	return err ?: input_select(source, mode, ret);
}
