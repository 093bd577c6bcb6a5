/* SPDX-License-Identifier: GPL-2.0 */
/* What the user probably meant by a name that does not exist. */
#pragma once

#include "base/base.h"

struct nearest {
	const char *typed;
	const char *name; /* the best so far, borrowed; NULL while nothing is close */
	size_t distance;
};

/* A "system:event" candidate is also compared by its second half. */
void nearest__offer(struct nearest *nearest, const char *candidate);
