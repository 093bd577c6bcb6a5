/* SPDX-License-Identifier: GPL-2.0 */
/* The steps that all programs share on the way from a hit to a record. */
#pragma once

#include "bpf/platform.h"

#include "bpf/encode.h"
#include "bpf/scope.h"

/* An argument of a tp_btf program. */
#define ARGUMENT(type, position) ((type)ctx[position])

static __always_inline struct event_config *config_of(__u64 type)
{
	return &control.events[type & (MAX_EVENTS - 1)];
}

static __always_inline bool event_is_on(__u32 type)
{
	return !load_once(control.paused) &&
	       config_of(type)->banks >> (load_once(control.generation) & 1) & 1;
}

static __always_inline bool tracking_is_on(void)
{
	return !load_once(control.paused) && load_once(control.generation);
}

/* Finding out whether an interrupt is running takes time, which some tracepoints can save. */
enum caller {
	CALLED_BY_TASK,
	CALLED_BY_ANYONE,
};

/*
 * Claims room for `size` bytes after the head, and encodes the current task. Preemption must be
 * off until encode_end(): since Linux 7.0 a tracepoint no longer sees to that.
 */
static __always_inline bool event_begin(struct claim *claim, __u32 pool, __u32 type, __u32 size,
					enum caller caller)
{
	struct task_struct *task;

	if (!pool_claim(claim, pool, type, EVENT_OVERHEAD + size))
		return false;
	task = current_task();
	encode_current(claim, task,
		       caller == CALLED_BY_TASK ? 0 : read_irq_context(claim->lane, task));
	return true;
}
