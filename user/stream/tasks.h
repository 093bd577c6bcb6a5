/* SPDX-License-Identifier: GPL-2.0 */
/* Threads by tid. Every event looks one or two up, so this is an array in pages, not a hash. */
#pragma once

#include "stream/field.h"

#define TID_LIMIT (1U << 22) /* the kernel's PID_MAX_LIMIT */
#define TASK_TABLE_CPUS 8192U
#define TASKS_PER_PAGE 256U
/* After the tids: each CPU's idle task, as all have tid 0, and one slot for impossible tids. */
#define TASK_SLOTS (TID_LIMIT + TASK_TABLE_CPUS + 1)

struct task_table {
	struct task *pages[TASK_SLOTS / TASKS_PER_PAGE + 1];
};

struct task_table *task_table__new(void);
void task_table__free(struct task_table *table);

static inline u32 task_slot_of(s32 tid, u32 cpu)
{
	if (!tid)
		return TID_LIMIT + cpu % TASK_TABLE_CPUS;
	return (u32)tid < TID_LIMIT ? (u32)tid : TASK_SLOTS - 1;
}

/* NULL if unknown. Tasks never move. */
static inline struct task *task_table__find(const struct task_table *table, s32 tid, u32 cpu)
{
	u32 slot = task_slot_of(tid, cpu);
	struct task *page = table->pages[slot / TASKS_PER_PAGE];

	return page && page[slot % TASKS_PER_PAGE].tid == tid ? &page[slot % TASKS_PER_PAGE] : NULL;
}

struct task *task_table__put(struct task_table *table, const struct task *task, u32 cpu);

/* The stored task if it equals `task`, or else NULL. */
static inline const struct task *task_table__find_equal(const struct task_table *table,
							const struct task *task, u32 cpu)
{
	const struct task *known = task_table__find(table, task->tid, cpu);

	return known && !memcmp(known, task, sizeof(*task)) ? known : NULL;
}

/* The field that holds the tid of event.other; all zeros if the type has none. */
struct field other_task_field(const struct event_type *type);

static inline const struct task *task_table__find_other(const struct task_table *table,
							const struct field *field,
							const struct event *event)
{
	return field->size ? task_table__find(table, (s32)field__number(field, event), event->cpu)
			   : NULL;
}
