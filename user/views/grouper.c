// SPDX-License-Identifier: GPL-2.0
#include "views/grouper.h"

static const char *const grouping_names[GROUPINGS] = {
	[BY_COMM] = "comm",	[BY_PID] = "pid", [BY_TID] = "tid",
	[BY_CGROUP] = "cgroup", [BY_CPU] = "cpu",
};

int parse_grouping(const char *text, enum grouping *ret)
{
	for (enum grouping by = BY_COMM; by < GROUPINGS; by++) {
		if (!g_ascii_strcasecmp(text, grouping_names[by])) {
			*ret = by;
			return 0;
		}
	}
	return fail_usage("cannot group by '%s'; --by takes comm, pid, tid, cgroup or cpu", text);
}

struct grouper grouper__of(struct pass *pass, const struct view_options *options,
			   enum grouping by_default)
{
	return (struct grouper){ pass, pass__threads(pass), options->by ?: by_default };
}

static bool has_id(enum grouping by)
{
	return by == BY_PID || by == BY_TID || by == BY_CPU;
}

void grouper__add_columns(const struct grouper *grouper, struct table *table)
{
	const char *key = grouping_names[grouper->by];

	if (grouper->by == BY_CGROUP)
		table__add_column(table, key, key, CELL_TEXT);
	else if (grouper->by != BY_CPU)
		table__add_column(table, "comm", "command", CELL_TEXT);
	if (has_id(grouper->by))
		table__add_column(table, key, key, CELL_ID);
}

void grouper__put(const struct grouper *grouper, struct table *table, const struct group *group)
{
	if (grouper->by != BY_CPU)
		table__put_text(table, group->name);
	if (has_id(grouper->by))
		table__put_number(table, group->id);
}

const char *waker__label(const struct waker *waker, struct pass *pass)
{
	if (!waker->thread)
		return waker->interrupt;
	return pass__format(pass, "%s[%d]", waker->thread->task.comm, waker->thread->task.tid);
}
