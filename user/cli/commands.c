// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"

/* Each is defined in the file of its name. */
#define COMMANDS(X) X(list) X(show) /* end */

#define DECLARE(name) extern const struct command name##_command;
#define ADDRESS(name) &name##_command,

COMMANDS(DECLARE)

const struct command *const commands[] = { COMMANDS(ADDRESS) NULL };
