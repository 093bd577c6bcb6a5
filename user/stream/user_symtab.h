/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of a process's code. */
#pragma once

#include "stream/binary_file.h"
#include "stream/symtab.h"

/* By offset in `binary`. `debug`, its separate debug file, may be NULL. */
struct symtab *symtab__from_binary(const struct binary_file *binary,
				   const struct binary_file *debug);

/*
 * By address, from the perf-PID.map that a JIT runtime wrote. A file older than `started_at`, in
 * ns since 1970, is that of an earlier process. NULL if there is none.
 */
struct symtab *symtab__from_jit(const char *symfs, s32 pid, s64 started_at);
