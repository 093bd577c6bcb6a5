/* SPDX-License-Identifier: GPL-2.0 */
/* Constants that user space sets before loading, so that the verifier drops unused paths. */
#pragma once

#include "bpf/layout.h"
#include "bpf/record.h"

/*
 * An event with a program to itself gets the kernel's count of skipped runs to itself, but each
 * takes the verifier some milliseconds. The last serves all further events of an attach.
 */
#define GENERIC_PROGRAMS 16

struct settings {
	struct geometry geometry;
	/* The event type that each fast-path program records. */
	__u32 type_of_kind[RECORD_KINDS];
	/* The cookie of each generic program that serves only one event, which saves it a call. */
	__u32 cookies[GENERIC_PROGRAMS];
	/* Unlike all other classic programs, those of syscalls:* are preemptible in recent kernels.
	 */
	__u32 has_classic_syscalls;
	/* On x86, from this CPU's run queue to its preempt count. */
	__s64 preempt_count_offset;
	__u32 hardirq_shift;
	__u32 can_disable_preemption;
	/* For the loader: see SYSCALL_PROGRAMS. */
	__u32 skips_preempted_programs;
	__u32 can_cast; /* with bpf_rdonly_cast() */
	__u32 page_size;
	/* Fields that only some kernels have. */
	__u32 reports_vruntime;
	__u32 reports_ioprio;
	__u32 scope_marks; /* that a task in scope has; 0 if all are */
	__u32 scope_limits_cpus;
	__u32 has_filters;
};
