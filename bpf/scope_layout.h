/* SPDX-License-Identifier: GPL-2.0 */
/* The pinned maps that say which hits a trace records. They are part of its format. */
#pragma once

#include "bpf/filter.h"

/* Different filters in one trace. Events whose fields lie alike share one. */
#define FILTER_SLOTS 256

#define SCOPE_TIDS (4 * 1024 * 1024) /* PID_MAX_LIMIT, since pid_max can rise at any time */
#define SCOPE_CPUS 8192
#define SCOPE_PIDS 256
#define SCOPE_CGROUPS 64
#define CGROUP_NAME_WORDS 32

/* What is known of a thread. */
enum scope_mark {
	MARK_PID = 1,
	MARK_COMM = 2,
	MARK_CGROUP = 4,
	/* Turns into MARK_PID when the thread, which is to run a command, takes its name. */
	MARK_AWAITS_EXEC = 8,
};

/* A step on the way to a named cgroup. A service that restarts gets a new id under the old name. */
struct scope_cgroup {
	__u64 id;
	__u32 parent; /* index; its own for the mount's root */
	__u32 is_named;
	__u64 name[CGROUP_NAME_WORDS];
};

struct scope {
	__u32 required; /* the marks that a task in scope has */
	__u32 pid_mark; /* for the listed pids */
	__u32 pid_count;
	__u32 reserved;
	/* In the PID namespace of attach. Only the first survey reads them, and sets `found`. */
	__s32 pids[SCOPE_PIDS];
	__u8 found[SCOPE_PIDS];
	struct filter comms;
	struct scope_cgroup cgroups[SCOPE_CGROUPS];
	__u8 cpus[SCOPE_CPUS];
	/* SCOPE_TIDS of them if any is required. By tid, as that is all a record tells of a task.
	 */
	__u8 marks[];
};
