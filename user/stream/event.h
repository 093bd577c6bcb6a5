/* SPDX-License-Identifier: GPL-2.0 */
/* What flows through the pipeline, whether it came from a pinned trace or from a perf.data. */
#pragma once

#include <linux/perf_event.h>

#include "base/counts.h"
#include "base/task.h"

struct tep_event;

struct event_type {
	u32 index;		  /* position in trace_info.types */
	char *name;		  /* "sched:sched_switch" or "cpu-clock" */
	char *format_text;	  /* the tracefs format file; NULL for a sampled event */
	struct tep_event *format; /* format_text, parsed */
	/* type, config, period or frequency, modifiers; sample_type tells of stacks and branches */
	struct perf_event_attr attr;
	struct event_counts counts;
};

/* An executable mapping of a process. */
struct mapping {
	u64 start;
	u64 length;
	u64 file_offset;
	u64 inode;
	u32 major;
	u32 minor;
	u8 build_id_size; /* 0 if unknown */
	u8 build_id[20];
	const char *path; /* as the process saw it, or "[vdso]", "//anon" */
};

/* perf record does not keep the status. */
#define EXIT_CODE_UNKNOWN (-1)

enum event_kind {
	EVENT_SAMPLE,  /* a tracepoint, a sampled event, a mark or a trigger */
	EVENT_GAP,     /* `lost` events of this CPU are missing just before this time; no task */
	EVENT_FORK,    /* `task` made `other` */
	EVENT_EXEC,    /* `task`, under its new name, began to run `path` */
	EVENT_EXIT,    /* `task` exited with the wait status `exit_code`; samples may follow */
	EVENT_MAPPING, /* the process of `task` has `mapping` from now on */
};

/* All that an event points to, apart from its type, is valid only until the next is read. */
struct event {
	enum event_kind kind;
	u32 cpu;
	u64 time; /* ns on the trace's clock */
	const struct task *task;
	/* The task switched to, woken, moved or charged, if the source knows more than its tid. */
	const struct task *other;

	const struct event_type *type;
	const u8 *raw; /* the record as `type->format` lays it out, common fields included */
	u32 raw_size;
	bool user_mode; /* of `ip` */
	u64 ip;		/* 0 if not recorded */
	u64 addr;
	u64 period;
	/* As in perf: leaf first, after PERF_CONTEXT_KERNEL and PERF_CONTEXT_USER markers. */
	const u64 *stack;
	u32 stack_size;
	u32 branch_count;
	const struct perf_branch_entry *branches;

	union {
		u64 lost;
		const char *path;
		int exit_code;
		const struct mapping *mapping;
	};
};
