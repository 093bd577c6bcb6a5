// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"

/* Each is defined in the file of its name. */
/* clang-format off */
#define COMMANDS(X) \
	X(list) \
	X(attach) \
	X(status) \
	X(stop) \
	X(start) \
	X(reset) \
	X(mark) \
	X(trigger) \
	X(wait) \
	X(show) \
	X(report) \
	X(top) \
	X(drain) \
	X(detach) \
	X(help) \
	X(complete)
/* clang-format on */

#define DECLARE(name) extern const struct command name##_command;
#define ADDRESS(name) &name##_command,

COMMANDS(DECLARE)

const struct command *const commands[] = { COMMANDS(ADDRESS) NULL };
