// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "pinned/notes.h"

static int run(const struct arguments *arguments)
{
	g_autofree char *text = g_strjoinv(" ", arguments->operands);
	OWNED(trace) struct trace *trace = NULL;

	return trace__open(arguments->bpffs, arguments->name, &trace)
		       ?: notes_add_mark(trace, text);
}

const struct command mark_command = {
	.name = "mark",
	.operands = "TEXT...",
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.summary = "Put a note in the timeline",
	.description =
		"show, report and perf print it, and --around TEXT selects that moment. A trace keeps\n"
		"its last 4096 marks, of up to 1024 bytes each, however full its buffer is.",
	.example = "  bpfpersist mark 'deploy begins'",
	.run = run,
};
