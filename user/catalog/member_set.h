/* SPDX-License-Identifier: GPL-2.0 */
/* The events that specs ask for, each once. */
#pragma once

#include "catalog/counter.h"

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

/* Members in the order of first mention. */
struct member_set {
	GQueue order;
	GHashTable *links; /* name to its place in `order` */
};

struct member_set *member_set__new(void);
void member_set__free(void *pointer);
DEFINE_OWNED(member_set)

/* Copies it. An event that is asked for twice is recorded whenever either request wants it. */
struct member *member_set__add(struct member_set *set, const struct member *added);
void member_set__remove(struct member_set *set, const char *name);
/* Borrows those that are not missing. */
GPtrArray *member_set__present(const struct member_set *set);
/* Empties the set into an array that frees its items. */
GPtrArray *member_set__take_all(struct member_set *set);

/* Makes `*filter` need `other` to match too. NULL matches everything. */
void filter_narrow(char **filter, const char *other);
