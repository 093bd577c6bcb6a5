/* SPDX-License-Identifier: GPL-2.0 */
/* For workloads whose stacks a test examines. */
#pragma once

#include "workload.h"

/* Neither inlined, cloned nor merged with an equal function. */
#if __has_attribute(noipa)
#define DISTINCT __attribute__((noipa))
#else
#define DISTINCT __attribute__((noinline))
#endif

#define PROBE_FD 987654

/*
 * Fires syscalls:sys_enter_lseek with the tag as its offset. The C library's function keeps no
 * frame, so the stack leaves out this one and goes on with its caller.
 */
[[maybe_unused]] static DISTINCT void probe(long tag)
{
	lseek(PROBE_FD, tag, SEEK_SET);
}
