/* SPDX-License-Identifier: GPL-2.0 */
/* attach --dry-run: records for a second into a trace that nobody else can see. */
#pragma once

#include "pinned/scope.h"

/* Prints each event's rate, and how long a buffer as planned would last. */
int dry_run(GPtrArray *specs, const struct scope_request *scope,
	    const struct buffer_plan *requested);
