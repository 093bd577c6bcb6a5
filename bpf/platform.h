/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What pool.h and encode.h need from the kernel: maps, a clock, and tasks. The unit tests give
 * the same names their own meaning, and so run both in user space.
 */
#pragma once

#include "vmlinux/vmlinux.h"

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "bpf/settings.h"

const volatile struct settings settings;
/* The only writable global: all of .bss is the pinned control map. */
struct control control;

/* User space makes the maps, with the sizes of the trace's geometry. */
#define SIZED_BY_USER_SPACE(name)                 \
	struct {                                  \
		__uint(type, BPF_MAP_TYPE_ARRAY); \
		__uint(key_size, 4);              \
	} name SEC(".maps")

SIZED_BY_USER_SPACE(lanes);
SIZED_BY_USER_SPACE(ring);
SIZED_BY_USER_SPACE(slabs);

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} ringbuf SEC(".maps");

/*
 * A global function is verified once, not once per path that reaches it. Its callers' verifier
 * knows nothing of its result. Unless it is weak, the compiler does, and drops their checks.
 */
#define OUT_OF_LINE __weak __noinline

extern void bpf_preempt_disable(void) __weak __ksym;
extern void bpf_preempt_enable(void) __weak __ksym;

extern void *bpf_rdonly_cast(const void *object, __u32 type) __weak __ksym;

static __always_inline void preempt_off(void)
{
	if (settings.can_disable_preemption)
		bpf_preempt_disable();
}

static __always_inline void preempt_on(void)
{
	if (settings.can_disable_preemption)
		bpf_preempt_enable();
}

static __always_inline struct lane *lane_at(__u32 index)
{
	return bpf_map_lookup_elem(&lanes, &index);
}

static __always_inline struct ring_slot *ring_slot_at(__u32 index)
{
	return bpf_map_lookup_elem(&ring, &index);
}

static __always_inline __u8 *slab_at(__u32 index)
{
	return bpf_map_lookup_elem(&slabs, &index);
}

static __always_inline __u64 ringbuf_used(void)
{
	return bpf_ringbuf_query(&ringbuf, BPF_RB_AVAIL_DATA);
}

/* It also fails in an NMI that finds the lock taken, by whichever CPU. */
static __always_inline bool ringbuf_put(void *record, __u64 size)
{
	return !bpf_ringbuf_output(&ringbuf, record, size, BPF_RB_NO_WAKEUP);
}

static __always_inline __u32 this_cpu(void)
{
	return bpf_get_smp_processor_id();
}

static __always_inline __u64 clock_now(void)
{
	return bpf_ktime_get_boot_ns();
}

/* At any alignment. A memcpy() would become eight stores. */
static __always_inline void store_word(__u8 *at, __u64 word)
{
	*(__u64 *)at = word;
}

/* On both architectures, struct pt_regs starts with at least this many plain words. */
#define CAST_WORDS 16

/*
 * Lets loads from any kernel address pass the verifier, which guards them against faults. They
 * cost a tenth of a call to bpf_probe_read_kernel(). Only if settings.can_cast.
 */
static __always_inline const __u64 *as_words(const void *address)
{
	return bpf_rdonly_cast(address, bpf_core_type_id_kernel(struct pt_regs));
}

/* May read and write up to seven bytes more. What cannot be read becomes zeros. */
static __always_inline void copy_from_kernel(__u8 *to, __u64 size, const void *from)
{
	const __u64 *words;

	if (!settings.can_cast || size > CAST_WORDS * sizeof(*words)) {
		bpf_probe_read_kernel(to, size, from);
		return;
	}
	words = as_words(from);
#pragma unroll
	for (__u64 i = 0; i < CAST_WORDS; i++)
		if (i * sizeof(*words) < size)
			store_word(to + i * sizeof(*words), words[i]);
}

static __always_inline __u32 read_kernel_u32(const void *address)
{
	__u32 value;

	if (settings.can_cast)
		return *(const __u32 *)as_words(address);
	bpf_probe_read_kernel(&value, sizeof(value), address);
	return value;
}

/* Makes all earlier stores visible to a reader who sees this one. */
static __always_inline void publish(__u64 *word, __u64 value)
{
#ifdef TARGET_x86_64
	barrier();
	*(volatile __u64 *)word = value;
#else
	__sync_lock_test_and_set(word, value);
#endif
}

static __always_inline struct task_struct *current_task(void)
{
	return bpf_get_current_task_btf();
}

static __always_inline void task_read_key(struct task_struct *task, struct task_key *key)
{
	const __u64 *comm = (const __u64 *)task->comm;

	key->ids = (__u64)task->tgid << 32 | (__u32)task->pid;
	key->comm[0] = comm[0];
	key->comm[1] = comm[1];
	key->cgroups = (__u64)task->cgroups;
}

static __always_inline __u64 task_cgroup_id(struct task_struct *task)
{
	return task->cgroups->dfl_cgrp->kn->id;
}

#ifdef TARGET_x86_64
/*
 * The count is a per-CPU variable, whose symbol most kernels leave out of kallsyms. The run
 * queue is one too, and BTF gives the distance between them.
 */
static __always_inline __u32 read_preempt_count(struct lane *lane, struct task_struct *task)
{
	if (!bpf_core_field_exists(task->se.cfs_rq) || !settings.preempt_count_offset)
		return 0;
	if (!lane->preempt_count_address) {
		__u64 address = (__u64)BPF_CORE_READ(task, se.cfs_rq, rq);

		if (bpf_core_field_exists(struct pcpu_hot, preempt_count))
			address += bpf_core_field_offset(struct pcpu_hot, preempt_count);
		lane->preempt_count_address = address + settings.preempt_count_offset;
	}
	return read_kernel_u32((void *)lane->preempt_count_address);
}
#else
static __always_inline __u32 read_preempt_count(struct lane *lane, struct task_struct *task)
{
	return task->thread_info.preempt_count;
}
#endif

/* Gives enum irq_context. The masks are those of include/linux/preempt.h. */
static __always_inline __u32 read_irq_context(struct lane *lane, struct task_struct *task)
{
	__u32 count = read_preempt_count(lane, task);
	__u32 hardirqs = count >> settings.hardirq_shift;

	return (count >> 8 & IN_SOFTIRQ) | (((hardirqs & 0xf) + 0xf) >> 3 & IN_HARDIRQ) |
	       (hardirqs >> 2 & IN_NMI);
}
