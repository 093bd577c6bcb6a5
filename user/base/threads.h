/* SPDX-License-Identifier: GPL-2.0 */
/* Threads that work for the one that reads events in order, and alone starts and stops them. */
#pragma once

#include "base/base.h"

/*
 * How many more threads would each have a CPU to themselves, up to the number that one reader can
 * keep busy.
 */
u32 spare_cpus(void);
/* Tells of threads that have started, or with a negative count ended, outside any pool. */
void count_threads(int change);

/* NULL for no threads, or if a limit on tasks refuses them: the caller then works alone. */
GThreadPool *thread_pool_start(GFunc work, void *state, u32 threads);
/* Waits for all that was pushed. `pool` may be NULL. */
void thread_pool_stop(GThreadPool *pool);

/* Zeroed memory on cache lines of its own, which no other thread's stores slow. For
 * g_aligned_free(). */
void *alloc_apart(size_t size);
