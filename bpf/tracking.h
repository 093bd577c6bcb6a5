/* SPDX-License-Identifier: GPL-2.0 */
/* What a reader needs of tasks and cgroups that are gone by the time that it looks. */
#pragma once

#include "bpf/event.h"

/* Longer paths are cut, so that a record fits the smallest chunk. */
#define MAX_TRACKED_PATH 1024
/* A number that is two bytes long whatever its value, and so can be written after its bytes. */
#define PATH_LENGTH_SIZE 2

static __always_inline void encode_path(struct encoder *encoder, const char *path)
{
	long size =
		bpf_probe_read_kernel_str(encoder->at + PATH_LENGTH_SIZE, MAX_TRACKED_PATH, path);

	barrier_var(size);
	if (size < 0 || size > MAX_TRACKED_PATH)
		size = 0;
	*(__u16 *)encoder->at = size << NUMBER_TAG_BITS | (PATH_LENGTH_SIZE - 1);
	encoder->at += PATH_LENGTH_SIZE + size;
}

static __always_inline void write_tracking(__u32 kind, struct task_struct *child, __u64 number,
					   const char *path)
{
	bool has_path = kind == RECORD_EXEC || kind == RECORD_CGROUP;
	struct encoder encoder;
	struct claim claim;
	__u32 slot = 0;

	if (!event_begin(&claim, POOL_TRACKING, kind == RECORD_CGROUP ? TYPE_CGROUPS : TYPE_TASKS,
			 2 * MAX_NUMBER_SIZE + (has_path ? MAX_TRACKED_PATH : 0), CALLED_BY_TASK))
		return;
	if (kind == RECORD_FORK)
		slot = encode_task(&claim, child);
	if (!encode_head(&claim, &encoder, kind))
		return;
	if (kind == RECORD_FORK)
		encode_slot(&claim, &encoder, slot, 0, NULL, 0);
	if (kind == RECORD_EXIT || kind == RECORD_CGROUP)
		encode_number(&encoder, number);
	if (has_path)
		encode_path(&encoder, path);
	encode_end(&claim, &encoder);
}

static __always_inline int track(__u32 kind, struct task_struct *child, __u64 number,
				 const char *path)
{
	/* A stopped trace keeps events of cgroups that are removed later, and needs their paths. */
	if (kind != RECORD_CGROUP && !tracking_is_on())
		return 0;
	preempt_off();
	write_tracking(kind, child, number, path);
	preempt_on();
	return 0;
}

SEC("tp_btf/sched_process_fork")
int track_fork(__u64 *ctx)
{
	return track(RECORD_FORK, ARGUMENT(struct task_struct *, 1), 0, NULL);
}

SEC("tp_btf/sched_process_exec")
int track_exec(__u64 *ctx)
{
	return track(RECORD_EXEC, NULL, 0, ARGUMENT(struct linux_binprm *, 2)->filename);
}

SEC("tp_btf/sched_process_exit")
int track_exit(__u64 *ctx)
{
	return track(RECORD_EXIT, NULL, (__u32)ARGUMENT(struct task_struct *, 0)->exit_code, NULL);
}

/* The paths of cgroups that still exist come from the file system. */
SEC("tp_btf/cgroup_rmdir")
int track_cgroup(__u64 *ctx)
{
	struct cgroup *cgroup = ARGUMENT(struct cgroup *, 0);

	if (cgroup->root->hierarchy_id)
		return 0;
	return track(RECORD_CGROUP, NULL, cgroup->kn->id, ARGUMENT(const char *, 1));
}
