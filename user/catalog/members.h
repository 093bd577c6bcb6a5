/* SPDX-License-Identifier: GPL-2.0 */
/* Expands groups, globs and subtractions against a list of event names. */
#pragma once

#include "catalog/counter.h"

#define SPEC_TEXT_MAX (256 * KIB)
#define GROUP_DEPTH_MAX 16

struct member {
	char *name;
	bool is_missing; /* a group names it, but it is not on the list */
	bool is_sampled;
	struct counter counter;
	struct terms terms;
	char *leader;
	char *filter;
	char *stacks_filter;
};

enum name_list {
	/* A kernel's tracepoints, beside which every sampled event exists. */
	NAMES_OF_KERNEL,
	/* All that a trace has. Specs that begin with a subtraction take it from the whole. */
	NAMES_OF_TRACE,
};

/* Gives each event once, in the order of first mention, as an array that frees its items. */
int members_expand(char **specs, char **names, enum name_list kind, GPtrArray **ret);
