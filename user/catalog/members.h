/* SPDX-License-Identifier: GPL-2.0 */
/* Expands groups, globs and subtractions against a list of event names. */
#pragma once

#include "catalog/member_set.h"

#define SPEC_TEXT_MAX (256 * KIB)
#define GROUP_DEPTH_MAX 16

struct name_list {
	char **names;
	/*
	 * Either a kernel's tracepoints, beside which every sampled event exists, or all that a
	 * trace has. Specs that begin with a subtraction take it from the whole of a trace.
	 */
	bool of_kernel;
	/* Checks a filter, and tells for each member whether it applies. NULL ignores filters. */
	int (*check_filter)(const char *filter, const GPtrArray *members, bool *ret_applies);
};

/*
 * Gives each event once, in the order of first mention, as an array that frees its items.
 * `filter`, which may be NULL, narrows the filters of all that it applies to.
 */
int members_expand(char **specs, const char *filter, const struct name_list *list, GPtrArray **ret);
