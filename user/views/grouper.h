/* SPDX-License-Identifier: GPL-2.0 */
/* What every view does with tasks: select them, group them, and name the groups in a table. */
#pragma once

#include "views/view.h"

struct grouper {
	struct pass *pass;
	struct threads *threads;
	enum grouping by;
};

struct grouper grouper__of(struct pass *pass, const struct view_options *options,
			   enum grouping by_default);

/* These give NULL for what the selection leaves out. */
static inline struct group *grouper__thread(const struct grouper *grouper, struct thread *thread,
					    u32 cpu)
{
	if (!pass__selects(grouper->pass, thread, cpu))
		return NULL;
	return threads__group(grouper->threads, grouper->by, thread, cpu);
}

static inline struct group *grouper__interval(const struct grouper *grouper,
					      const struct interval *interval)
{
	return grouper__thread(grouper, interval->thread, interval->cpu);
}

static inline struct group *grouper__event(const struct grouper *grouper, const struct event *event)
{
	return grouper__thread(grouper, threads__current(grouper->threads, event->task),
			       event->cpu);
}

void grouper__add_columns(const struct grouper *grouper, struct table *table);
void grouper__put(const struct grouper *grouper, struct table *table, const struct group *group);

/* "name[tid]" or the interrupt, lasting as long as the pass. NULL if unknown. */
const char *waker__label(const struct waker *waker, struct pass *pass);
