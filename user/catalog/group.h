/* SPDX-License-Identifier: GPL-2.0 */
/* Named sets of events: the built-in files of groups/, and users' own. */
#pragma once

#include "catalog/item.h"

#define GROUP_FILE_MAX (256 * KIB)
#define GROUP_LINE_MAX 4096
#define GROUP_ALL_SUFFIX "-all"

/* An "events" line, and the keys that follow it. */
struct group_block {
	GPtrArray *items; /* of struct item */
	unsigned line;
	bool only_in_all;
	char **subject; /* "current", "none" or field names; NULL if not stated */
	char *filter;
	char *stacks_filter;
};

struct event_group {
	char *name;
	char *path;
	bool is_built_in;
	char *description;
	GPtrArray *blocks; /* of struct group_block */
	/* What is wrong with the file. It fails only those who use this group. */
	char *error;
};

/* Never fails: see `error`. */
struct event_group *event_group__parse(const char *path, const char *text, size_t size);
void event_group__free(struct event_group *group);
DEFINE_OWNED(event_group)

/* Also those that a user has replaced. */
const GPtrArray *groups_built_in(void);
/* Read once, and sorted by name. A user's group replaces a built-in one of its name. */
const GPtrArray *groups_all(void);
/* Takes "NAME" and "NAME-all", in lower case. NULL if there is none. */
const struct event_group *groups_find(const char *name, bool *ret_all);
