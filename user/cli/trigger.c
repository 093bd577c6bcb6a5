// SPDX-License-Identifier: GPL-2.0
#include "pinned/trigger.h"

#include "cli/command.h"

static int run(const struct arguments *arguments)
{
	g_autofree char *text = g_strjoinv(" ", arguments->operands);
	OWNED(trace) struct trace *trace = NULL;
	struct firing firing;
	int result = trace__open(arguments->bpffs, arguments->name, &trace)
			     ?: trace__fire(trace, *text ? text : "manual");

	if (result)
		return MIN(result, 0);
	trace__read_firing(trace, &firing);
	tell("trace '%s' keeps the earlier trigger '%s'", arguments->name, firing.text);
	return 0;
}

const struct command trigger_command = {
	.name = "trigger",
	.operands = "[TEXT...]",
	.max_operands = ANY_NUMBER,
	.summary = "Freeze a trace, as a --stop-on would",
	.description =
		"For an alert hook, or a program that has missed its deadline. Any trace can be\n"
		"triggered. It goes on for its --post-trigger, and keeps the first trigger until\n"
		"'bpfpersist start'.",
	.example = "  bpfpersist trigger 'checkout took 4s'",
	.run = run,
};
