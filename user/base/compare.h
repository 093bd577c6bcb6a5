/* SPDX-License-Identifier: GPL-2.0 */
/* For sorting. */
#pragma once

#include <string.h>

/* -1, 0 or 1. A difference could overflow. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* For an array of strings. */
static inline int compare_strings(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}
