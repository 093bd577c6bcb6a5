/* SPDX-License-Identifier: GPL-2.0 */
/* A source whose events a test makes up. */
#pragma once

#include "stream/stream.h"

#define SCRIPT_CPUS 4
/* 2027-01-02T12:00:00Z is time 0 on the trace's clock. */
#define SCRIPT_WALL_OFFSET (1798891200 * (s64)NSEC_PER_SEC)
#define SCRIPT_DEVICE (254U << 20)
#define SCRIPT_KERNEL_TEXT 0xffffffff81000000
#define SCRIPT_SYMBOLS 4000
#define SCRIPT_SYMBOL_SIZE 0x100

struct script {
	struct source source;
	GArray *events;
	GPtrArray *memory;
	u32 delivered;
	/* A switch's and a waking's record is a struct sched_record; a completion's has no fields.
	 */
	const struct event_type *switch_type, *waking_type, *complete_type, *clock_type;
};

struct sched_record {
	u16 type;
	u8 flags;
	u8 preempt_count;
	s32 common_pid;
	s32 pid;      /* woken, or switched from */
	s32 next_pid; /* only of a switch */
	char comm[TASK_COMM_LEN];
};

struct script *script__new(void);
/* Copies the event and all that it points to. Events must come in time order. */
void script__add(struct script *script, struct event event);
/* A sample of a tracepoint, made by `task`, whose record names `other` (which may be NULL). */
void script__add_sample(struct script *script, const struct event_type *type, u64 time, u32 cpu,
			struct task task, const struct task *other);
/* Every kind of event, with renames, reused tids, losses and notes. */
struct script *script__new_random(u32 seed, u32 count);
