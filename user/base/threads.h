/* SPDX-License-Identifier: GPL-2.0 */
/* Threads that work for the one that reads events in order. */
#pragma once

#include "base/base.h"

/* How many CPUs this process may use, up to the number that one reader can keep busy. */
u32 useful_cpus(void);

/* Starts all its threads at once. */
int thread_pool_start(GFunc work, void *state, u32 threads, GThreadPool **ret);

/* Zeroed memory on cache lines of its own, which no other thread's stores slow. For
 * g_aligned_free(). */
void *alloc_apart(size_t size);
