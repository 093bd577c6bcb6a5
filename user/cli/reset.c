// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "pinned/consume.h"

static int run(const struct arguments *arguments)
{
	OWNED(trace) struct trace *trace = NULL;

	return trace__open(arguments->bpffs, arguments->name, &trace) ?: trace__reset(trace);
}

const struct command reset_command = {
	.name = "reset",
	.summary = "Empty the buffer and the counts",
	.description = "The trace keeps its events, and goes on recording or stays stopped.",
	.example = "  bpfpersist reset && ./experiment && bpfpersist stop",
	.run = run,
};
