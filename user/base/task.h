/* SPDX-License-Identifier: GPL-2.0 */
/* Who ran, and in what context. */
#pragma once

#include "base/base.h"

#define TASK_COMM_LEN 16

/* Bits of common_flags, byte 2 of a tracepoint's record. */
#define CONTEXT_HARDIRQ 0x08
#define CONTEXT_SOFTIRQ 0x10
#define CONTEXT_NMI 0x40

/*
 * Our common_preempt_count, byte 3, in a raw_syscalls record of a 32-bit call, whose number is
 * that ABI's. The kernel's own record does not tell, and never has this count.
 */
#define COMPAT_SYSCALL_MARKER 0xff

/* A thread as it was at one moment. Ids are those of the initial PID namespace. */
struct task {
	s32 pid;
	s32 tid;
	char comm[TASK_COMM_LEN]; /* padded with NULs, and always terminated */
	u64 cgroup;		  /* cgroup v2 id, or 0 if unknown */
};
