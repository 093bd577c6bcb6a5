// SPDX-License-Identifier: GPL-2.0
#include "base/threads.h"

#include <sched.h>

#define MAX_USEFUL_THREADS 5
/* CPUs fetch lines in pairs. */
#define CACHE_LINE_PAIR 128

static int thread_count = 1;

u32 spare_cpus(void)
{
	/* Room for the most CPUs that a kernel can be built for. */
	cpu_set_t allowed[8192 / CPU_SETSIZE] = {};

	sched_getaffinity(0, sizeof(allowed), allowed);
	return CLAMP(CPU_COUNT_S(sizeof(allowed), allowed) - thread_count, 0, MAX_USEFUL_THREADS);
}

void count_threads(int change)
{
	thread_count += change;
}

GThreadPool *thread_pool_start(GFunc work, void *state, u32 threads)
{
	g_autoptr(GError) error = NULL;
	GThreadPool *pool;

	if (!threads)
		return NULL;
	pool = g_thread_pool_new(work, state, (int)threads, true, &error);
	count_threads((int)threads);
	if (error)
		g_clear_pointer(&pool, thread_pool_stop);
	return pool;
}

void thread_pool_stop(GThreadPool *pool)
{
	if (!pool)
		return;
	count_threads(-g_thread_pool_get_max_threads(pool));
	g_thread_pool_free(pool, false, true);
}

void *alloc_apart(size_t size)
{
	return g_aligned_alloc0(size / CACHE_LINE_PAIR + 1, CACHE_LINE_PAIR, CACHE_LINE_PAIR);
}
