/* SPDX-License-Identifier: GPL-2.0 */
/* The options that say what ends a recording, and the guard on what a trigger has caught. */
#pragma once

#include "cli/command.h"
#include "pinned/trigger_plan.h"

extern const GOptionEntry trigger_options[];

/* The request lives as long as the process. */
int trigger_options_parse(const struct trigger_request **ret);

/* --discard, with which start and reset pass over the guard. */
extern const GOptionEntry discard_options[];
extern gboolean discards_trigger;

/* Refuses, naming `command`, if a trigger has fired and was not drained. The trace is locked. */
int guard_trigger(const struct trace *trace, const char *command);
