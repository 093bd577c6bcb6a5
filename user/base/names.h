/* SPDX-License-Identifier: GPL-2.0 */
/* Names for the kernel's numbers. Each look-up is cheap, and gives NULL for an unknown number. */
#pragma once

#include "base/task.h"

/* No native system call has a number this high. */
#define SYSCALL_LIMIT 512

/* Added to the number of a 32-bit task's call, for which a table has that ABI's name. */
#define COMPAT_SYSCALL (1LL << 32)

/* `raw` is the tracepoint's record that holds the number. */
static inline s64 syscall_of_record(const u8 *raw, u32 raw_size, s64 number)
{
	bool is_compat =
		raw_size > 3 && raw[3] == COMPAT_SYSCALL_MARKER && (u64)number < SYSCALL_LIMIT;

	return is_compat ? COMPAT_SYSCALL + number : number;
}

struct syscall_table;

/*
 * `arch` is as uname -m prints it. Tables live as long as the process. That of an unknown
 * architecture, or of NULL, is empty.
 */
const struct syscall_table *syscall_table__of(const char *arch);
const struct syscall_table *syscall_table__native(void);
const char *syscall_table__name(const struct syscall_table *table, s64 number);
/* Also takes the names of the syscalls:* tracepoints, such as "newstat". -1 if unknown. */
int syscall_table__number(const struct syscall_table *table, const char *name);

/* "ENOENT" for 2, and the kernel's own codes such as "ERESTARTSYS". */
const char *errno_name(s64 code);
/* "SIGKILL" for 9. */
const char *signal_name(s64 number);
