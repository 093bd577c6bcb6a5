/* SPDX-License-Identifier: GPL-2.0 */
/* attach's options for the buffer, which are fixed once the trace exists. */
#pragma once

#include "cli/command.h"
#include "pinned/trace.h"

extern const GOptionEntry buffer_options[];

/* A size that was left out is 0. */
int buffer_options_parse(struct buffer_plan *ret);
/* A usage error if one that was given differs from the trace's. */
int buffer_options_check(const struct buffer_plan *plan, const struct trace *trace);
