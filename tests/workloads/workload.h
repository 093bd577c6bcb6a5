/* SPDX-License-Identifier: GPL-2.0 */
/* What several workloads need. */
#pragma once

#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define must(condition) ((condition) ? (void)0 : err(1, "%s", #condition))

/* Counts through the CPUs that the process was given, round and round. Call it before pinning. */
static inline int nth_cpu(int n)
{
	cpu_set_t allowed;

	must(!sched_getaffinity(0, sizeof(allowed), &allowed));
	n %= CPU_COUNT(&allowed);
	for (int cpu = 0;; cpu++)
		if (CPU_ISSET(cpu, &allowed) && !n--)
			return cpu;
}

static inline void pin_to_cpu(int cpu)
{
	cpu_set_t only;

	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	must(!sched_setaffinity(0, sizeof(only), &only));
}

static inline long long boottime_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}
