// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "pinned/consume.h"
#include "cli/trigger_options.h"

static int run(const struct arguments *arguments)
{
	OWNED(trace) struct trace *trace = NULL;
	int err = trace__open(arguments->bpffs, arguments->name, &trace);

	if (!err && !discards_trigger)
		err = guard_trigger(trace, "reset");
	return err ?: trace__reset(trace);
}

const struct command reset_command = {
	.name = "reset",
	.summary = "Empty the buffer and the counts",
	.description = "The trace keeps its events, and goes on recording or stays stopped.",
	.example = "  bpfpersist reset && make && bpfpersist stop",
	.options = { discard_options },
	.run = run,
};
