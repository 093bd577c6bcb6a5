/* SPDX-License-Identifier: GPL-2.0 */
/* Between the pipeline's types, which may change, and those of our records, which may only grow. */
#pragma once

#include "perfdata/own.h"
#include "stream/event.h"

#define CONVERT_COUNTS(type, from)                                                           \
	((type){ (from).fired, (from).held, (from).overwritten, (from).dropped, (from).lost, \
		 (from).skipped })

#define CONVERT_MAPPING(to, from)                                                     \
	do {                                                                          \
		(to)->start = (from)->start;                                          \
		(to)->length = (from)->length;                                        \
		(to)->file_offset = (from)->file_offset;                              \
		(to)->inode = (from)->inode;                                          \
		(to)->major = (from)->major;                                          \
		(to)->minor = (from)->minor;                                          \
		(to)->build_id_size = MIN((from)->build_id_size, PERF_BUILD_ID_SIZE); \
		memcpy((to)->build_id, (from)->build_id, PERF_BUILD_ID_SIZE);         \
	} while (0)

static inline void set_comm(struct task *task, const char *comm)
{
	memset(task->comm, 0, sizeof(task->comm));
	memcpy(task->comm, comm, strnlen(comm, sizeof(task->comm) - 1));
}

static inline struct own_task own_task__from(const struct task *task, u32 cpu)
{
	struct own_task own = { task->pid, task->tid, .cgroup = task->cgroup, .cpu = cpu };

	memcpy(own.comm, task->comm, sizeof(own.comm));
	return own;
}

static inline struct task own_task__to_task(const struct own_task *own)
{
	struct task task = { own->pid, own->tid, .cgroup = own->cgroup };

	set_comm(&task, own->comm);
	return task;
}
