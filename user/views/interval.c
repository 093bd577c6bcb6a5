// SPDX-License-Identifier: GPL-2.0
#include "views/interval.h"

/* Bits of contention_begin's flags. */
#define LOCK_SPIN 0x01
#define LOCK_READ 0x02
#define LOCK_WRITE 0x04
#define LOCK_RT 0x08
#define LOCK_PERCPU 0x10
#define LOCK_MUTEX 0x20

const char *const interval_names[INTERVAL_KINDS] = {
	[INTERVAL_RUNNING] = "running", [INTERVAL_RUNQ] = "runq",
	[INTERVAL_BLOCKED] = "blocked", [INTERVAL_IO] = "io",
	[INTERVAL_FSYNC] = "fsync",	[INTERVAL_SYSCALL] = "syscall",
	[INTERVAL_IRQ] = "irq",		[INTERVAL_SOFTIRQ] = "softirq",
	[INTERVAL_WORK] = "work",	[INTERVAL_LOCK] = "lock",
	[INTERVAL_RECLAIM] = "reclaim", [INTERVAL_COMPACTION] = "compaction",
};

const char *operation_name(char operation)
{
	switch (operation) {
	case 'R':
		return "read";
	case 'W':
		return "write";
	case 'D':
		return "discard";
	case 'F':
		return "flush";
	default:
		return "other";
	}
}

const char *lock_name(u32 flags)
{
	bool reads = flags & LOCK_READ;

	if (flags & LOCK_MUTEX)
		return "mutex";
	if (!(flags & (LOCK_READ | LOCK_WRITE)))
		return flags & LOCK_SPIN ? "spinlock" : flags & LOCK_RT ? "rt-mutex" : "semaphore";
	if (flags & LOCK_PERCPU)
		return reads ? "percpu-rwsem read" : "percpu-rwsem write";
	if (flags & LOCK_SPIN)
		return reads ? "rwlock read" : "rwlock write";
	return reads ? "rwsem read" : "rwsem write";
}
