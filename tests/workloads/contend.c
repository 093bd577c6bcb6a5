// SPDX-License-Identifier: GPL-2.0
/* Threads that wait for each other's hold on the address space's lock. */
#include <sys/mman.h>

#include "workload.h"

#define THREADS 4
#define SIZE (1 << 20)
#define DURATION_NS 300000000

static void *map_and_unmap(void *cpu)
{
	pin_to_cpu(nth_cpu((int)(long)cpu));
	for (long long end = boottime_ns() + DURATION_NS; boottime_ns() < end;)
		munmap(mmap(NULL, SIZE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
			    0),
		       SIZE);
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];

	for (long i = 0; i < THREADS; i++)
		must(!pthread_create(&threads[i], NULL, map_and_unmap, (void *)i));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
