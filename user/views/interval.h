/* SPDX-License-Identifier: GPL-2.0 */
/* Two events paired: what views, timelines and trigger rehearsals are made of. */
#pragma once

#include "views/thread.h"

struct stack;

enum interval_kind {
	INTERVAL_RUNNING, /* on a CPU; the idle task too */
	INTERVAL_RUNQ,	  /* from a wakeup or a preemption to the CPU */
	INTERVAL_BLOCKED, /* from going to sleep, in any state, to the wakeup */
	INTERVAL_IO,	  /* a block request, from its first event to its completion */
	INTERVAL_FSYNC,
	INTERVAL_SYSCALL,
	INTERVAL_IRQ,
	INTERVAL_SOFTIRQ,
	INTERVAL_WORK, /* a workqueue's item */
	INTERVAL_LOCK, /* waiting for a contended kernel lock */
	INTERVAL_RECLAIM,
	INTERVAL_COMPACTION,
	INTERVAL_KINDS,
};

/* "runq", "io", ... */
extern const char *const interval_names[INTERVAL_KINDS];
/* Words for io.operation and lock.flags. */
const char *operation_name(char operation);
const char *lock_name(u32 flags);

/* Bits of sched_switch's prev_state, the same since Linux 4.14. */
#define STATE_UNINTERRUPTIBLE 0x02
#define STATE_DEAD 0x30
#define STATE_NOT_RUNNABLE 0xff

/* How a thread spent some time, in ns. All zeros without scheduler events. */
struct time_split {
	u64 running;
	u64 runnable;
	u64 blocked;  /* uninterruptibly */
	u64 sleeping; /* in any other state */
};

/* Both are NULL if the trace does not tell. */
struct waker {
	struct thread *thread;
	const char *interrupt; /* "interrupt", "softirq", or a handler's name */
};

/* Valid during the call that delivers it; what it points to lasts as long as the pass. */
struct interval {
	enum interval_kind kind;
	u32 cpu;
	u64 start;
	u64 end;
	bool is_unfinished; /* `end` is only the end of the span */
	/* Who ran, waited, submitted or was interrupted. Never NULL. */
	struct thread *thread;
	const struct stack *stack; /* at the start, or NULL */
	struct time_split split;   /* of fsync, syscall, lock, reclaim and compaction */

	union {
		struct {
			u32 state;	   /* in which it left the CPU */
			bool has_migrated; /* it last ran on another CPU */
		} running;
		struct {
			struct waker waker;
			bool was_preempted;
			u32 first_cpu; /* where it waited until `moved` */
			u64 moved;
			struct thread *previous; /* on the CPU; NULL if unfinished */
		} runq;
		struct {
			struct waker waker;
			u32 state;
			u32 waker_cpu;
		} blocked;
		struct {
			u32 device;
			char operation; /* R, W, D for discard, F for flush, N for others */
			bool has_queue_time;
			u64 issued; /* to the device */
			u32 completion_cpu;
			u64 bytes;
			int error;
			/* The kernel thread that wrote back what `thread` dirtied, or NULL. */
			struct thread *flusher;
		} io;
		struct {
			u32 device; /* of the file system, or 0 */
			u64 inode;
			int error;
		} fsync;
		struct {
			s64 number;
			s64 result;
		} syscall;
		struct { /* also softirq and work */
			const char *name;
			u64 raised; /* or queued; 0 if unknown */
			u64 nested; /* ns spent in other handlers meanwhile */
		} irq;
		struct {
			u64 address;
			u32 flags;
		} lock;
		struct {
			u64 pages;
			bool is_cgroup; /* at a cgroup's limit, not the machine's */
		} reclaim;
	};
};

static inline u64 interval__length(const struct interval *interval)
{
	return interval->end - interval->start;
}
