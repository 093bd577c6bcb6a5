// SPDX-License-Identifier: GPL-2.0
#include "base/units.h"
#include "catalog/spec.h"
#include "cli/buffer_options.h"
#include "cli/child.h"
#include "cli/dry_run.h"
#include "cli/scope_options.h"
#include "pinned/change.h"
#include "pinned/kernel.h"
#include "cli/trigger_options.h"

static gboolean stacks;
static gboolean branches;
static char *filter;
static gboolean is_dry_run;

static gboolean on_filter(const char *, const char *value, void *, GError **error)
{
	return set_only_filter(&filter, value, error);
}

static const GOptionEntry event_options[] = {
	{ "stacks", 'g', 0, G_OPTION_ARG_NONE, &stacks, "Record a stack with each of these events",
	  NULL },
	{ "branches", 'b', 0, G_OPTION_ARG_NONE, &branches,
	  "Record the last branches with each hardware sample", NULL },
	{ "filter", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_filter,
	  "Only those of these events whose fields pass, in perf's syntax", "EXPR" },
	{ "dry-run", 0, 0, G_OPTION_ARG_NONE, &is_dry_run,
	  "Count for a second, and tell how long the buffer would last", NULL },
	{ 0 },
};

static void tell_all(const GPtrArray *lines)
{
	for_each_item(char, line, lines)
		tell("%s", line);
}

static void tell_outcome(const struct trace *trace, bool is_new, u32 added)
{
	const char *name = trace->pins->name, *plural = added == 1 ? "" : "s";

	if (is_new)
		tell("trace '%s' records %u event%s into %s", name, added, plural,
		     format_size(trace->geometry.ringbuf_size ?: trace->manifest->size).text);
	else if (added)
		tell("trace '%s' has %u more event%s", name, added, plural);
	else
		tell("trace '%s' has these events already", name);
	if (trace__is_paused(trace))
		tell("it is stopped; 'bpfpersist start%s' resumes it", name_option(name));
}

static int create_or_join(struct trace *trace, const struct buffer_plan *plan)
{
	if (!trace->manifest)
		return trace__create(trace, plan) ?: trace__set_scope(trace, &scope_request);
	if (scope_request.child)
		return fail_usage("trace '%s' exists, and a command needs one of its own; give "
				  "another with -n NAME",
				  trace->pins->name);
	return buffer_options_check(plan, trace) ?: trace__check_scope(trace, &scope_request);
}

static int fork_command(char **command_line, struct child **ret)
{
	int err = is_dry_run ? fail_usage("--dry-run runs no command; start it, and give --pid")
			     : child__fork(command_line, ret);

	if (err)
		return err;
	scope_request.child = (*ret)->pid;
	scope_request.command = (*ret)->program;
	return 0;
}

/* Gives the command's exit status. */
static int trace_command(struct trace *trace, struct child *child)
{
	int err = child__start(child), status;

	if (err) {
		g_autofree char *cause = g_strdup(error_message());

		return trace__remove(trace) ?: fail(-err, "%s", cause);
	}
	pins__unlock(trace->pins);
	status = child__wait(child);
	err = trace__relock(trace) ?: trace__stop(trace);
	/* Someone may have detached it meanwhile. */
	if (err && err != -ENOENT)
		return err;
	if (!err)
		tell("%s has ended, and trace '%s' is stopped; 'bpfpersist report%s' sums it up",
		     child->program, trace->pins->name, name_option(trace->pins->name));
	return status;
}

static int run(const struct arguments *arguments)
{
	const struct spec_request request = { .specs = arguments->operands,
					      .filter = filter,
					      .stacks = stacks,
					      .branches = branches };
	g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) specs = NULL;
	OWNED(child) struct child *child = NULL;
	OWNED(trace) struct trace *trace = NULL;
	const struct trigger_request *triggers;
	struct buffer_plan plan;
	bool is_new;
	u32 added;
	int err = trigger_options_parse(&triggers) ?: buffer_options_parse(&plan) ?: kernel_check_access();

	if (!err)
		err = specs_resolve(&request, notes, &specs);
	if (!err && arguments->command_line)
		err = fork_command(arguments->command_line, &child);
	if (!err && is_dry_run) {
		tell_all(notes);
		return dry_run(specs, &scope_request, &plan);
	}
	if (!err)
		err = trace__open_or_reserve(arguments->bpffs, arguments->name, &trace);
	if (err)
		return err;
	is_new = !trace->manifest;
	err = create_or_join(trace, &plan);
	if (!err)
		err = is_new ? trace__set_triggers(trace, triggers, specs, notes)
			     : trace__check_triggers(trace, triggers);
	if (!err)
		err = trace__attach(trace, specs, &added);
	if (err)
		return err;
	tell_all(notes);
	tell_reach(trace, specs, is_new);
	if (child)
		return trace_command(trace, child);
	tell_outcome(trace, is_new, added);
	return 0;
}

const struct command attach_command = {
	.name = "attach",
	.operands = "SPEC... [-- COMMAND...]",
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.takes_command_line = true,
	.summary = "Start a trace, or add events to one, and exit",
	.description =
		"A SPEC is a group (io), a tracepoint (sched:sched_switch) or a glob ('ext4:*');\n"
		"'io,-block:block_rq_insert' subtracts. 'bpfpersist list' names the groups. The\n"
		"kernel goes on recording, with no process, until 'bpfpersist detach' or a reboot.\n"
		"\n"
		"--pid, --comm and --cgroup follow the tasks that each event is about. With a\n"
		"COMMAND, attach traces it and its children, stops, and exits with its status.",
	.example = "  bpfpersist attach io\n  bpfpersist attach -n long sched --size 1G\n"
		   "  bpfpersist attach syscalls --filter 'id == fsync' --comm postgres",
	.options = { event_options, scope_options, buffer_options, trigger_options },
	.run = run,
};
