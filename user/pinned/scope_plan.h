/* SPDX-License-Identifier: GPL-2.0 */
/* From the options of a scope to what its map holds. */
#pragma once

#include "bpf/scope_layout.h"
#include "pinned/scope.h"

#define SCOPE_COMMS 16

struct scope_plan {
	/* Sorted and spelled one way, so that equal scopes compare equal. */
	char *pids;
	char *comms;
	char *cgroups;
	char *cpus;
	struct scope *map; /* without its marks */
};

int scope_plan__new(const struct scope_request *request, struct scope_plan **ret);
void scope_plan__free(struct scope_plan *plan);
DEFINE_OWNED(scope_plan)
