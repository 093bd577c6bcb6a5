// SPDX-License-Identifier: GPL-2.0
#include "stream/tasks.h"

/* No lookup asks for this tid in a slot that starts out with it. */
static s32 vacant_tid(u32 slot)
{
	return slot < TASK_SLOTS - 1 ? -1 : 0;
}

struct task_table *task_table__new(void)
{
	return g_new0(struct task_table, 1);
}

void task_table__free(struct task_table *table)
{
	if (!table)
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(table->pages); i++)
		if (table->pages[i])
			g_free(table->pages[i]);
	g_free(table);
}

struct task *task_table__put(struct task_table *table, const struct task *task, u32 cpu)
{
	u32 slot = task_slot_of(task->tid, cpu);
	struct task **page = &table->pages[slot / TASKS_PER_PAGE];

	if (!*page) {
		*page = g_new(struct task, TASKS_PER_PAGE);
		for (u32 i = 0; i < TASKS_PER_PAGE; i++)
			(*page)[i].tid = vacant_tid(slot - slot % TASKS_PER_PAGE + i);
	}
	(*page)[slot % TASKS_PER_PAGE] = *task;
	return &(*page)[slot % TASKS_PER_PAGE];
}

struct field other_task_field(const struct event_type *type)
{
	static const char *const names[] = { "next_pid", "child_pid", "pid" };

	if (!g_str_has_prefix(type->name, "sched:"))
		return (struct field){ 0 };
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		struct field field = field__find(type, names[i]);

		if (field.size == sizeof(s32))
			return field;
	}
	return (struct field){ 0 };
}
