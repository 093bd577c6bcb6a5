/* SPDX-License-Identifier: GPL-2.0 */
/* All of a selection but time, made ready to judge the samples of one trace. */
#pragma once

#include "catalog/subject.h"
#include "stream/task_set.h"
#include "stream/tasks.h"

struct type_rule {
	bool is_selected;
	bool is_note;
	const struct filter *filter; /* NULL for none */
	/* Whom its samples are about, if tasks are selected. */
	struct subject subject;
	struct field tids[SUBJECT_TIDS_MAX];
	struct field comms[SUBJECT_TIDS_MAX];
};

struct selector {
	struct type_rule *rules; /* by event_type.index */
	GPtrArray *filters;
	struct task_set *tasks; /* NULL for all */
	bool *cpus;		/* NULL for all */
	u32 cpu_count;
};

/* A selector that starts as zeros can be cleared whether or not this succeeds. */
int selector__init(struct selector *selector, const struct selection *selection,
		   const struct trace_info *info);
void selector__clear(struct selector *selector);

static inline bool selector__has_cpu(const struct selector *selector, u32 cpu)
{
	return !selector->cpus || (cpu < selector->cpu_count && selector->cpus[cpu]);
}

/* By --event and --filter. */
bool selector__has_content(const struct selector *selector, const struct event *sample);
/* By --cpu, --pid, --comm and --cgroup. */
bool selector__has_origin(const struct selector *selector, const struct task_table *tasks,
			  const struct event *sample);
