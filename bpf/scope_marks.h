/* SPDX-License-Identifier: GPL-2.0 */
/* Marks the tasks of a scope at attach, and keeps the marks true for as long as the trace lives. */
#pragma once

#include "bpf/event.h"

/* Sets the marks in `which` as they are in `marks`. Others may be changing the same word. */
static __always_inline void set_marks(__u32 tid, __u32 which, __u32 marks)
{
	struct scope *map = the_scope();
	__u32 shift = tid % 4 * 8;
	__u32 *word;

	if (!map)
		return;
	word = (__u32 *)&map->marks[tid & (SCOPE_TIDS - 4)];
	__sync_fetch_and_or(word, (which & marks) << shift);
	__sync_fetch_and_and(word, ~((which & ~marks) << shift));
}

static __always_inline __u32 get_marks(__u32 tid)
{
	const struct scope *map = the_scope();

	return map ? map->marks[tid & (SCOPE_TIDS - 1)] : 0;
}

static __always_inline __u32 comm_mark(const char *comm)
{
	const struct scope *map = the_scope();

	if (!map || !(settings.scope_marks & MARK_COMM))
		return 0;
	return filter__matches(&map->comms, &(struct filter_input){ .comm = comm }) ? MARK_COMM : 0;
}

OUT_OF_LINE int is_named_cgroup(__u64 id)
{
	const struct scope *map = the_scope();

	for (int i = 0; map && i < SCOPE_CGROUPS; i++)
		if (map->cgroups[i].is_named && map->cgroups[i].id == id)
			return true;
	return false;
}

/* Leaves `*at` as it is on a named cgroup, and NULL past the root. */
static long climb(__u32 index, struct cgroup **at)
{
	struct cgroup *cgroup = *at;

	if (!cgroup || is_named_cgroup(BPF_CORE_READ(cgroup, kn, id)))
		return true;
	*at = BPF_CORE_READ(cgroup, self.parent, cgroup);
	return false;
}

OUT_OF_LINE int cgroup_mark(__u64 address)
{
	struct cgroup *cgroup = (struct cgroup *)address;

	if (!(settings.scope_marks & MARK_CGROUP))
		return 0;
	bpf_loop(BPF_CORE_READ(cgroup, level) + 1, climb, &cgroup, 0);
	return cgroup ? MARK_CGROUP : 0;
}

static __always_inline __u32 own_marks(struct task_struct *task)
{
	return comm_mark(task->comm) | cgroup_mark((__u64)BPF_CORE_READ(task, cgroups, dfl_cgrp));
}

/* Before the task first runs, and over whatever the last owner of its tid left. */
SEC("tp_btf/task_newtask")
int scope_new_task(__u64 *ctx)
{
	struct task_struct *task = ARGUMENT(struct task_struct *, 0);

	set_marks(task->pid, 0xff, (get_marks(current_task()->pid) & MARK_PID) | own_marks(task));
	return 0;
}

/* An exec renames too, after a thread that is not the leader has taken the leader's tid. */
SEC("tp_btf/task_rename")
int scope_rename(__u64 *ctx)
{
	struct task_struct *task = ARGUMENT(struct task_struct *, 0);

	if (get_marks(task->pid) & MARK_AWAITS_EXEC)
		set_marks(task->pid, MARK_PID | MARK_AWAITS_EXEC, MARK_PID);
	set_marks(task->pid, MARK_COMM | MARK_CGROUP,
		  comm_mark(ARGUMENT(const char *, 1)) |
			  cgroup_mark((__u64)BPF_CORE_READ(task, cgroups, dfl_cgrp)));
	return 0;
}

struct thread_walk {
	struct list_head *head;
	struct list_head *at;
	__u32 mark;
};

static long mark_next_thread(__u32 index, struct thread_walk *walk)
{
	struct list_head *at = walk->at;
	struct task_struct *thread;

	walk->at = at = BPF_CORE_READ(at, next);
	if (!at || at == walk->head)
		return true;
	thread = (void *)at - bpf_core_field_offset(struct task_struct, thread_node);
	set_marks(BPF_CORE_READ(thread, pid), MARK_CGROUP, walk->mark);
	return false;
}

SEC("tp_btf/cgroup_attach_task")
int scope_move(__u64 *ctx)
{
	struct cgroup *cgroup = ARGUMENT(struct cgroup *, 0);
	struct task_struct *task = ARGUMENT(struct task_struct *, 2);
	struct thread_walk walk;

	if (cgroup->root->hierarchy_id)
		return 0;
	walk.mark = cgroup_mark((__u64)BPF_CORE_READ(cgroup, self.cgroup));
	set_marks(task->pid, MARK_CGROUP, walk.mark);
	/* One hit stands for all threads of a process. */
	if (ARGUMENT(__u8, 3)) {
		walk.head = (void *)BPF_CORE_READ(task, signal) +
			    bpf_core_field_offset(struct signal_struct, thread_head);
		walk.at = walk.head;
		bpf_loop(SCOPE_TIDS, mark_next_thread, &walk, 0);
	}
	return 0;
}

struct new_cgroup {
	__u64 id;
	__u64 parent_id;
	__u64 name[CGROUP_NAME_WORDS];
};

static long adopt_cgroup(__u32 index, struct new_cgroup *made)
{
	struct scope *map = the_scope();
	struct scope_cgroup *step;
	__u64 difference;

	if (!map)
		return true;
	step = &map->cgroups[index & (SCOPE_CGROUPS - 1)];
	difference = map->cgroups[step->parent & (SCOPE_CGROUPS - 1)].id ^ made->parent_id;
	for (int i = 0; i < CGROUP_NAME_WORDS; i++)
		difference |= step->name[i] ^ made->name[i];
	if (!difference)
		step->id = made->id;
	return false;
}

SEC("tp_btf/cgroup_mkdir")
int scope_mkdir(__u64 *ctx)
{
	struct cgroup *cgroup = ARGUMENT(struct cgroup *, 0);
	struct new_cgroup made = { .id = cgroup->kn->id };

	if (cgroup->root->hierarchy_id)
		return 0;
	made.parent_id = BPF_CORE_READ(cgroup, self.parent, cgroup, kn, id);
	bpf_probe_read_kernel_str(made.name, sizeof(made.name), cgroup->kn->name);
	bpf_loop(SCOPE_CGROUPS, adopt_cgroup, &made, 0);
	return 0;
}

/* The iterator visits only tasks that have an id in the PID namespace of its reader. */
static __always_inline __s32 id_for_reader(struct task_struct *task)
{
	struct upid *ids = (void *)BPF_CORE_READ(task, thread_pid) +
			   bpf_core_field_offset(struct pid, numbers);
	struct upid *id = (void *)ids + current_task()->thread_pid->level *
						(__u64)bpf_core_type_size(struct upid);

	return BPF_CORE_READ(id, nr);
}

struct pid_search {
	__s32 thread;
	__s32 process;
	__u32 tid;
};

static long mark_if_listed(__u32 index, struct pid_search *search)
{
	struct scope *map = the_scope();

	index &= SCOPE_PIDS - 1;
	if (map && (map->pids[index] == search->thread || map->pids[index] == search->process)) {
		map->found[index] = true;
		set_marks(search->tid, map->pid_mark, map->pid_mark);
	}
	return false;
}

SEC("iter/task")
int scope_survey(struct bpf_iter__task *ctx)
{
	const struct scope *map = the_scope();
	struct task_struct *task = ctx->task;
	struct pid_search search;

	if (!task || !map)
		return 0;
	search.thread = id_for_reader(task);
	search.process = id_for_reader(task->group_leader);
	search.tid = task->pid;
	bpf_loop(map->pid_count, mark_if_listed, &search, 0);
	set_marks(task->pid, MARK_COMM | MARK_CGROUP, own_marks(task));
	return 0;
}
