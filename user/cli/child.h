/* SPDX-License-Identifier: GPL-2.0 */
/* The process of "attach -- COMMAND", which exists before the trace and runs only after it. */
#pragma once

#include "base/base.h"

struct child {
	pid_t pid;
	const char *program;
	int channel;
};

/* Before the trace is opened, so that the child does not share its lock. */
int child__fork(char **command_line, struct child **ret);
/* A child that was never started ends without running anything. */
void child__free(struct child *child);
DEFINE_OWNED(child)

/* Returns when it has begun to run the command. */
int child__start(struct child *child);
/* Gives its exit status as a shell does. Signals that would end this process go to it instead. */
int child__wait(struct child *child);
