// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "pinned/change.h"
#include "cli/trigger_options.h"
#include "pinned/trigger.h"

static int run(const struct arguments *arguments)
{
	OWNED(trace) struct trace *trace = NULL;
	int err = trace__open(arguments->bpffs, arguments->name, &trace);

	if (!err && trace__needs_rearming(trace))
		err = (discards_trigger ? 0 : guard_trigger(trace, "start")) ?: trace__rearm(trace);
	return err ?: trace__start(trace);
}

const struct command start_command = {
	.name = "start",
	.summary = "Go on recording after a stop or a trigger",
	.description =
		"New events follow those that the trace already holds. Triggers are armed again,\n"
		"and a --duration begins anew. It also re-arms samplers, which die on a CPU that\n"
		"goes offline, as all but one do in a suspend.",
	.example = "  bpfpersist start",
	.options = { discard_options },
	.run = run,
};
