/* SPDX-License-Identifier: GPL-2.0 */
/* attach's options for the scope, which is fixed once the trace exists. */
#pragma once

#include "catalog/spec.h"
#include "cli/command.h"
#include "pinned/scope.h"

extern const GOptionEntry scope_options[];
extern struct scope_request scope_request;

/* Names the events that the scope does not limit, and a bpffs that may not last. */
void tell_reach(const struct trace *trace, const GPtrArray *specs, bool is_new);
