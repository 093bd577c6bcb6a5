// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "pinned/change.h"

static int run(const struct arguments *arguments)
{
	OWNED(trace) struct trace *trace = NULL;

	return trace__open(arguments->bpffs, arguments->name, &trace) ?: trace__stop(trace);
}

const struct command stop_command = {
	.name = "stop",
	.summary = "Pause recording, and keep what the trace holds",
	.description =
		"Events of the fast path then cost nothing at all, and the others very little.",
	.example = "  bpfpersist stop && bpfpersist report",
	.run = run,
};
