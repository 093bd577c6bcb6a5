// SPDX-License-Identifier: GPL-2.0
#include "base/units.h"
#include "catalog/spec.h"
#include "cli/buffer_options.h"
#include "pinned/change.h"
#include "pinned/kernel.h"

static gboolean stacks;
static gboolean branches;

static const GOptionEntry event_options[] = {
	{ "stacks", 'g', 0, G_OPTION_ARG_NONE, &stacks, "Record a stack with each of these events",
	  NULL },
	{ "branches", 'b', 0, G_OPTION_ARG_NONE, &branches,
	  "Record the last branches with each hardware sample", NULL },
	{ 0 },
};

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
		tell("it is stopped; 'bpfpersist start' resumes it");
}

static int run(const struct arguments *arguments)
{
	const struct spec_request request = { .specs = arguments->operands,
					      .stacks = stacks,
					      .branches = branches };
	g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) specs = NULL;
	OWNED(trace) struct trace *trace = NULL;
	struct buffer_plan plan;
	bool is_new;
	u32 added;
	int err = buffer_options_parse(&plan) ?: kernel_check_access();

	if (!err)
		err = specs_resolve(&request, notes, &specs);
	if (!err)
		err = trace__open_or_reserve(arguments->bpffs, arguments->name, &trace);
	if (err)
		return err;
	is_new = !trace->manifest;
	err = is_new ? trace__create(trace, &plan) : buffer_options_check(&plan, trace);
	if (!err)
		err = trace__attach(trace, specs, &added);
	if (err)
		return err;
	for_each_item(char, note, notes)
		tell("%s", note);
	tell_outcome(trace, is_new, added);
	return 0;
}

const struct command attach_command = {
	.name = "attach",
	.operands = "SPEC...",
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.summary = "Start a trace, or add events to one, and exit",
	.description =
		"A SPEC is a group (io), a tracepoint (sched:sched_switch) or a glob ('ext4:*');\n"
		"'io,-block:block_rq_insert' subtracts. 'bpfpersist list' names the groups. The\n"
		"kernel goes on recording, with no process, until 'bpfpersist detach' or a reboot.",
	.example = "  bpfpersist attach io\n  bpfpersist attach -n long sched --size 1G",
	.options = { event_options, buffer_options },
	.run = run,
};
