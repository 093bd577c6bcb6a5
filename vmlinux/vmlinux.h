/* SPDX-License-Identifier: GPL-2.0 */
/* Only the kernel types and fields that the programs read. libbpf finds their real offsets. */
#pragma once

#include <linux/bpf.h>
#include <linux/types.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

#if defined(TARGET_x86_64)
struct pt_regs {
	unsigned long bp, bx, r10, r9, r8, cx, dx, si, di, orig_ax;
};

struct thread_info {
	__u32 status;
	__u32 cpu;
};

struct pcpu_hot {
	int preempt_count;
};

#define TS_COMPAT 0x2
#elif defined(TARGET_aarch64)
struct pt_regs {
	__u64 regs[31];
	__u64 orig_x0;
	__s32 syscallno;
};

struct thread_info {
	unsigned long flags;
	__u64 preempt_count;
	__u32 cpu;
};

#define TIF_32BIT 22
#else
#error "only x86-64 and arm64 are supported"
#endif

struct list_head {
	struct list_head *next;
};

struct kernfs_node {
	__u64 id;
	const char *name;
};

struct cgroup_root {
	int hierarchy_id;
};

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct cgroup_subsys_state *parent;
};

struct cgroup {
	struct cgroup_subsys_state self;
	int level;
	struct kernfs_node *kn;
	struct cgroup_root *root;
};

struct css_set {
	struct cgroup *dfl_cgrp;
};

struct rq;

struct cfs_rq {
	struct rq *rq;
};

struct sched_entity {
	struct cfs_rq *cfs_rq;
};

struct upid {
	int nr;
};

struct pid {
	unsigned int level;
	struct upid numbers[];
};

struct signal_struct {
	struct list_head thread_head;
};

struct task_struct {
	struct thread_info thread_info;
	unsigned int __state;
	int on_cpu;
	int prio;
	struct sched_entity se;
	int exit_state;
	int exit_code;
	int pid;
	int tgid;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	struct list_head thread_node;
	struct signal_struct *signal;
	unsigned long nvcsw;
	unsigned long nivcsw;
	char comm[16];
	struct css_set *cgroups;
};

struct bpf_iter__task {
	struct task_struct *task;
};

struct linux_binprm {
	const char *filename;
};

struct gendisk {
	int major;
	int first_minor;
};

struct request_queue {
	struct gendisk *disk;
};

struct bio {
	unsigned short bi_ioprio;
};

typedef struct {
	int counter;
} atomic_t;

struct request {
	struct request_queue *q;
	__u32 cmd_flags;
	unsigned int __data_len;
	__u64 __sector;
	struct bio *bio;
	unsigned short ioprio;
	__u64 start_time_ns;
	atomic_t ref;
};

#pragma clang attribute pop
