/* SPDX-License-Identifier: GPL-2.0 */
/* The fast path of the scheduler's tracepoints, which all fire with preemption off. */
#pragma once

#include "bpf/event.h"

/* include/linux/sched.h */
#define TASK_REPORT 0x7f
#define TASK_IDLE 0x402
#define TASK_RTLOCK_WAIT 0x1000
#define TASK_FROZEN 0x8000

enum state_position {
	STATE_UNINTERRUPTIBLE = 2,
	STATE_IDLE = 8,
	STATE_PREEMPTED = 9,
};

static __always_inline int record_sched(__u32 kind, struct task_struct *other, __u32 row,
					const __u64 *values, int count)
{
	__u32 type = settings.type_of_kind[kind];
	struct encoder encoder;
	struct claim claim;
	__u32 slot;

	if (!event_is_on(type) || !scope_has_sched(kind, other) ||
	    !event_begin(&claim, POOL_EVENTS, type, VALUES_SIZE(count),
			 kind == RECORD_SWITCH ? CALLED_BY_TASK : CALLED_BY_ANYONE))
		return 0;
	slot = encode_task(&claim, other);
	if (!encode_head(&claim, &encoder, kind))
		return 0;
	encode_slot(&claim, &encoder, slot, row, values, count);
	if (kind == RECORD_SWITCH)
		claim.lane->current_slot = slot;
	encode_end(&claim, &encoder);
	return 0;
}

/* As __trace_sched_switch_state(), but the bit's position rather than the bit. */
static __always_inline __u64 switch_state(bool preempted, __u32 state, __u32 exit_state)
{
	/* For each value of a nibble, the position of its highest bit. */
	const __u64 highest_bit = 0x4444444433332210ULL;
	__u32 reported = (state | exit_state) & TASK_REPORT;

	if (preempted)
		return STATE_PREEMPTED;
	if (state & (TASK_RTLOCK_WAIT | TASK_FROZEN))
		return STATE_UNINTERRUPTIBLE;
	if ((state & TASK_IDLE) == TASK_IDLE)
		return STATE_IDLE;
	if (reported >> 4)
		return 4 + (highest_bit >> (reported >> 4) * 4 & 0xf);
	return highest_bit >> reported * 4 & 0xf;
}

SEC("tp_btf/sched_switch")
int sched_switch(__u64 *ctx)
{
	struct task_struct *prev = ARGUMENT(struct task_struct *, 1);
	struct task_struct *next = ARGUMENT(struct task_struct *, 2);
	const __u64 values[MAX_VALUES] = {
		[SWITCH_STATE] =
			switch_state(ARGUMENT(__u8, 0), ARGUMENT(__u32, 3), prev->exit_state),
		[SWITCH_PREV_PRIO] = (__u32)prev->prio,
		[SWITCH_NEXT_PRIO] = (__u32)next->prio,
	};

	return record_sched(RECORD_SWITCH, next, ROW_SWITCH, values, SWITCH_VALUES);
}

static __always_inline int record_wake(__u32 kind, struct task_struct *task)
{
	const __u64 values[MAX_VALUES] = {
		[WAKE_PRIO] = (__u32)task->prio,
		[WAKE_TARGET_CPU] = task->thread_info.cpu,
	};

	return record_sched(kind, task, ROW_WAKE, values, WAKE_VALUES);
}

SEC("tp_btf/sched_waking")
int sched_waking(__u64 *ctx)
{
	return record_wake(RECORD_WAKING, ARGUMENT(struct task_struct *, 0));
}

SEC("tp_btf/sched_wakeup")
int sched_wakeup(__u64 *ctx)
{
	return record_wake(RECORD_WAKEUP, ARGUMENT(struct task_struct *, 0));
}

SEC("tp_btf/sched_migrate_task")
int sched_migrate_task(__u64 *ctx)
{
	struct task_struct *task = ARGUMENT(struct task_struct *, 0);
	const __u64 values[MAX_VALUES] = {
		[MIGRATE_PRIO] = (__u32)task->prio,
		[MIGRATE_ORIG_CPU] = task->thread_info.cpu,
		[MIGRATE_DEST_CPU] = ARGUMENT(__u32, 1),
	};

	return record_sched(RECORD_MIGRATE, task, ROW_MIGRATE, values, MIGRATE_VALUES);
}

SEC("tp_btf/sched_stat_runtime")
int sched_stat_runtime(__u64 *ctx)
{
	__u64 values[MAX_VALUES] = { [RUNTIME_RUNTIME] = ARGUMENT(__u64, 1) };

	if (settings.reports_vruntime) {
		/* Keeps the compiler from reading an argument that newer kernels lack. */
		barrier();
		values[RUNTIME_VRUNTIME] = ARGUMENT(__u64, 2);
	}
	return record_sched(RECORD_RUNTIME, ARGUMENT(struct task_struct *, 0), ROW_RUNTIME, values,
			    RUNTIME_VALUES);
}
