// SPDX-License-Identifier: GPL-2.0
#include "base/units.h"
#include "cli/command.h"
#include "output/status.h"

static char *timeout;

static const GOptionEntry options[] = {
	{ "timeout", 0, 0, G_OPTION_ARG_FILENAME, &timeout,
	  "Give up after this long, with status 1", "DURATION" },
	{ 0 },
};

static int run(const struct arguments *arguments)
{
	OWNED(trace) struct trace *trace = NULL;
	g_autofree char *line = NULL;
	u64 limit = G_MAXUINT64;
	struct firing firing;
	int result = timeout ? parse_duration(timeout, &limit) : 0;

	if (!result)
		result = trace__open(arguments->bpffs, arguments->name, &trace)
				 ?: trace__wait(trace, limit);
	if (result < 0)
		return result;
	if (!result && trace->manifest->conditions->len)
		return fail(ETIMEDOUT,
			    "trace '%s' has come to the end of its --duration, and no "
			    "trigger has fired",
			    arguments->name);
	trace__read_firing(trace, &firing);
	line = firing.time ? firing__describe(&firing) : NULL;
	if (line)
		tell("trace '%s' is frozen by %s", arguments->name, line);
	return 0;
}

const struct command wait_command = {
	.name = "wait",
	.summary = "Sleep until a trigger has frozen the trace",
	.description =
		"Returns once --post-trigger is over, and at once if the trace is frozen already. The\n"
		"end of a --duration ends the wait too: with status 0, unless the trace has a\n"
		"--stop-on.",
	.example = "  bpfpersist wait && bpfpersist drain -o stall.data && bpfpersist start",
	.options = { options },
	.run = run,
};
