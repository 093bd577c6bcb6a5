// SPDX-License-Identifier: GPL-2.0
#include "base/units.h"
#include "catalog/spec.h"
#include "cli/drain.h"
#include "pinned/change.h"
#include "pinned/snapshot.h"
#include "cli/trigger_options.h"

static char *output;
static gboolean discard;

static const GOptionEntry options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Drain to this file first", "FILE" },
	{ "discard", 0, 0, G_OPTION_ARG_NONE, &discard, "Throw away what was never drained", NULL },
	{ 0 },
};

static int detach_events(struct trace *trace, char **specs)
{
	g_autoptr(GPtrArray) attached = g_ptr_array_new();
	g_autoptr(GPtrArray) names = NULL;
	int err;

	for_each_item(struct manifest_event, event, trace->manifest->events)
		if (event->attached)
			g_ptr_array_add(attached, event->name);
	g_ptr_array_add(attached, NULL);
	err = specs_match(specs, (char **)attached->pdata, &names) ?: trace__detach(trace, names);
	if (!err)
		tell("trace '%s' has %u fewer event%s; their records stay readable",
		     trace->pins->name, names->len, names->len == 1 ? "" : "s");
	return err;
}

static int check_nothing_is_thrown_away(struct trace *trace, u64 *ret_undrained)
{
	OWNED(snapshot) struct snapshot *snapshot = NULL;
	int err = snapshot__take(trace, SNAPSHOT_UNDRAINED, NULL, &snapshot);
	u64 held = err ? 0 : snapshot__total_counts(snapshot).held;

	err = err ?: trace__relock(trace) ?: guard_trigger(trace, "detach");
	if (!err && held && !snapshot->ledger->drains)
		return fail(EBUSY,
			    "trace '%s' holds %s events and was never drained; save them with "
			    "'detach -o FILE', or drop them with 'detach --discard'",
			    trace->pins->name, format_count(held).text);
	*ret_undrained = held;
	return err;
}

/* Stops first, so that nothing arrives between the drain and the end. */
static int drain_to_the_end(const struct arguments *arguments, struct trace *trace)
{
	bool was_paused = trace__is_paused(trace);
	g_autofree char *cause = NULL;
	int err = trace__stop(trace);

	pins__unlock(trace->pins);
	if (!err)
		err = drain(arguments, &(struct drain_request){ .output = output });
	if (!err)
		return trace__relock(trace);
	cause = g_strdup(error_message());
	if (!was_paused && (trace__relock(trace) || trace__start(trace)))
		tell("%s", error_message());
	error_set(0, "%s", cause);
	return err;
}

static int run(const struct arguments *arguments)
{
	OWNED(trace) struct trace *trace = NULL;
	u64 undrained = 0;
	int err;

	if (output && discard)
		return fail_usage("-o saves the events and --discard drops them; give one");
	if (arguments->operands[0] && (output || discard))
		return fail_usage(
			"-o and --discard are for ending a trace; removing events loses none");
	if (discard)
		return trace_discard(arguments->bpffs, arguments->name);
	err = trace__open(arguments->bpffs, arguments->name, &trace);
	if (err)
		return err;
	if (arguments->operands[0])
		return detach_events(trace, arguments->operands);
	err = output ? drain_to_the_end(arguments, trace)
		     : check_nothing_is_thrown_away(trace, &undrained);
	if (!err)
		err = trace__remove(trace);
	if (!err && undrained)
		tell("dropped %s event%s recorded since the last drain",
		     format_count(undrained).text, undrained == 1 ? "" : "s");
	return err;
}

const struct command detach_command = {
	.name = "detach",
	.operands = "[SPEC...]",
	.max_operands = ANY_NUMBER,
	.summary = "End a trace and free its memory, or remove events from it",
	.description =
		"With a SPEC, removes those events, whose records stay readable. Without, ends the\n"
		"trace, unless it holds events and was never drained, or a trigger that was not.",
	.example = "  bpfpersist detach sched:sched_stat_runtime\n  bpfpersist detach -o perf.data",
	.options = { options },
	.run = run,
};
