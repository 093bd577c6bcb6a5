// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "pinned/change.h"

static int run(const struct arguments *arguments)
{
	OWNED(trace) struct trace *trace = NULL;

	return trace__open(arguments->bpffs, arguments->name, &trace) ?: trace__start(trace);
}

const struct command start_command = {
	.name = "start",
	.summary = "Go on recording after a stop",
	.description =
		"New events follow those that the trace already holds. It also re-arms samplers,\n"
		"which die on a CPU that goes offline, as all but one do in a suspend.",
	.example = "  bpfpersist start",
	.run = run,
};
