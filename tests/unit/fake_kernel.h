/* SPDX-License-Identifier: GPL-2.0 */
/* bpf/platform.h for user space: threads are CPUs, and any step of a write can be interrupted. */
#pragma once

#include <linux/bpf.h>

#include "bpf/settings.h"
#include "pinned/buffers.h"

#define OUT_OF_LINE [[maybe_unused]] static
#define barrier() __asm__ volatile("" ::: "memory")
#define barrier_var(variable) __asm__ volatile("" : "+r"(variable))

struct task_struct {
	struct task_key key;
	u64 cgroup;
};

static struct settings settings;
static struct control control;
static struct buffers buffers;
static u64 fake_time;
static bool ringbuf_is_locked; /* as an NMI would find it */
static thread_local u32 fake_cpu;

/* The test's: it may write another event, as an interrupt would. */
static void maybe_interrupt(void);

static inline struct lane *lane_at(u32 index)
{
	maybe_interrupt();
	return index < buffers__lane_count(&buffers) ? (void *)buffers__lane(&buffers, index)
						     : NULL;
}

static inline struct ring_slot *ring_slot_at(u32 index)
{
	maybe_interrupt();
	return (struct ring_slot *)&buffers.ring[index];
}

static inline u8 *slab_at(u32 index)
{
	maybe_interrupt();
	return (u8 *)buffers.slabs + (size_t)index * (buffers.geometry.slab_size + SLAB_SLACK);
}

static inline u64 ringbuf_used(void)
{
	return load_acquire(*buffers.producer_position) - load_acquire(*buffers.consumer_position);
}

static inline bool ringbuf_put(void *record, u64 size)
{
	static GMutex lock;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	u64 position = *buffers.producer_position, total = buffers.geometry.ringbuf_size;
	u64 end = position + round_up(BPF_RINGBUF_HDR_SZ + size, 8);
	u8 *data = (u8 *)buffers.ringbuf;

	if (ringbuf_is_locked || end - load_acquire(*buffers.consumer_position) >= total)
		return false;
	/* The second half of the memory stands in for the kernel's second mapping. */
	memcpy(mempcpy(data + position % total, &size, BPF_RINGBUF_HDR_SZ), record, size);
	__atomic_store_n((u64 *)buffers.producer_position, end, __ATOMIC_RELEASE);
	return true;
}

static inline u32 this_cpu(void)
{
	return fake_cpu;
}

static inline u64 clock_now(void)
{
	maybe_interrupt();
	return __atomic_add_fetch(&fake_time, 1, __ATOMIC_SEQ_CST);
}

static inline void store_word(u8 *at, u64 word)
{
	maybe_interrupt();
	memcpy(at, &word, sizeof(word));
}

static inline void publish(u64 *word, u64 value)
{
	maybe_interrupt();
	__atomic_store_n(word, value, __ATOMIC_SEQ_CST);
}

static inline void task_read_key(struct task_struct *task, struct task_key *key)
{
	*key = task->key;
}

static inline u64 task_cgroup_id(struct task_struct *task)
{
	return task->cgroup;
}

static inline void bpf_loop(u32 count, long (*step)(u32, void *), void *context, u64 flags)
{
	for (u32 i = 0; i < count && !step(i, context); i++)
		;
}

static inline void copy_from_kernel(u8 *to, u64 size, const void *from)
{
	memset(mempcpy(to, from, size), 0xee, -size % sizeof(u64));
}

#include "bpf/encode.h"
