/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a hit is within the trace's scope and passes its event's filter. */
#pragma once

#include "bpf/platform.h"

#include "bpf/scope_layout.h"

SIZED_BY_USER_SPACE(scope);
SIZED_BY_USER_SPACE(filters);

static __always_inline struct scope *the_scope(void)
{
	__u32 index = 0;

	return bpf_map_lookup_elem(&scope, &index);
}

static __always_inline bool scope_has_cpu(void)
{
	const struct scope *map;

	if (!settings.scope_limits_cpus)
		return true;
	map = the_scope();
	return map && map->cpus[this_cpu() & (SCOPE_CPUS - 1)];
}

/* NULL if all tasks are in scope, which the verifier then knows. */
static __always_inline const struct scope *scope_of_tasks(void)
{
	return settings.scope_marks ? the_scope() : NULL;
}

static __always_inline bool has_marks(const struct scope *map, __u32 tid)
{
	return !(~map->marks[tid & (SCOPE_TIDS - 1)] & settings.scope_marks);
}

/* An interrupt is not the work of the task that it happens to interrupt. */
static __always_inline bool is_work_of_marked_task(const struct scope *map)
{
	struct task_struct *task = current_task();
	struct lane *lane;

	if (!has_marks(map, task->pid))
		return false;
	lane = lane_at(this_cpu() * LANES_PER_CPU);
	return lane && !read_irq_context(lane, task);
}

/* The functions below are the subjects of catalog/subject.h, for the paths that know theirs. */
static __always_inline bool scope_has_current(void)
{
	const struct scope *map = scope_of_tasks();

	return scope_has_cpu() && (!map || has_marks(map, current_task()->pid));
}

static __always_inline bool scope_has_sched(__u32 kind, const struct task_struct *other)
{
	const struct scope *map = scope_of_tasks();

	if (!scope_has_cpu())
		return false;
	if (!map || has_marks(map, other->pid))
		return true;
	if (kind == RECORD_SWITCH)
		return has_marks(map, current_task()->pid);
	return (kind == RECORD_WAKING || kind == RECORD_WAKEUP) && is_work_of_marked_task(map);
}

static __always_inline bool names_marked_task(const struct scope *map, const __u8 *field)
{
	__u32 tid = read_kernel_u32(field);

	return tid < SCOPE_TIDS && has_marks(map, tid);
}

static __always_inline bool scope_has_record(const struct event_config *config, const __u8 *record)
{
	const struct scope *map = scope_of_tasks();

	if (!scope_has_cpu())
		return false;
	if (!map)
		return true;
	if (!config->subject_tids[0])
		return !config->subject_is_current || has_marks(map, current_task()->pid);
	if (names_marked_task(map, record + config->subject_tids[0]))
		return true;
	if (config->subject_tids[1] && names_marked_task(map, record + config->subject_tids[1]))
		return true;
	return config->subject_is_current && is_work_of_marked_task(map);
}

/* `slot` is one of an event_config's. */
static __always_inline bool filter_passes(__u32 slot, const void *record)
{
	const struct filter *filter;
	struct task_struct *task;

	if (!settings.has_filters || !slot--)
		return true;
	filter = bpf_map_lookup_elem(&filters, &slot);
	task = current_task();
	return !filter || filter__matches(filter, &(struct filter_input){ .record = record,
									  .comm = task->comm,
									  .cpu = this_cpu(),
									  .tid = task->pid });
}
