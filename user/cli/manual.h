/* SPDX-License-Identifier: GPL-2.0 */
/* The commands' descriptions as man pages and as Markdown. */
#pragma once

#include <stdio.h>

#include "cli/command.h"

#define PROGRAM_SUMMARY "A tracer that keeps recording when no tool is running"
#define PROGRAM_EXAMPLE                                                      \
	"  bpfpersist attach io\n  bpfpersist status\n  bpfpersist report\n" \
	"  bpfpersist drain > perf.data\n  bpfpersist detach"

/* Without a command, the page of the program itself. */
void manual_write_man(const struct command *command, FILE *out);
/* Without a command, all of them. */
void manual_write_markdown(const struct command *command, FILE *out);
