/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A report on events told one to a line, with times in microseconds:
 *
 *	"100 0 db/7 block:block_rq_issue dev=1 sector=8 rwbs=W"	time, CPU, task, event, fields
 *	"200 0 db/7 switch hog/8 2"				next task, prev_state
 *	"300 1 db/7 gap 5", "fork child/9", "exec /bin/cc", "exit 256"
 *
 * `context=` sets common_flags, `period=` the period, and `stack=a,b` kernel frames, leaf first.
 * A first line such as "--comm db" is the trace's scope.
 */
#pragma once

#include "views/view.h"

/* The report lasts until the next is made. `selection` may be NULL. */
const struct report *tell_story(const char *view, const struct selection *selection,
				const char *const *lines);
#define STORY(view, ...) tell_story(view, NULL, (const char *const[]){ __VA_ARGS__, NULL })

/* The cells of those space-separated columns as people read them: "a|b\nc|d". */
const char *story_cells(const struct report *told, const char *table_key, const char *keys);
