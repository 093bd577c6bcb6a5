// SPDX-License-Identifier: GPL-2.0
/*
 * hot_loop KIND MILLISECONDS [THREADS]: repeats one cheap operation on pinned threads and prints
 * its time in ns. That is the median over batches, each long enough to hold a tracer's rare steps.
 */
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>

#include "workload.h"

#define BATCH 5000
#define MAX_BATCHES 100000

struct worker {
	pthread_t thread;
	pid_t tid;
	int cpu;
	int there[2], back[2];
	double ns;
};

/* One sys_enter and one sys_exit. */
static void cheap_syscall(const struct worker *worker)
{
	syscall(SYS_getppid);
}

/* One signal_generate: the signal is ignored, so that nothing else happens. */
static void ignored_signal(const struct worker *worker)
{
	syscall(SYS_tkill, worker->tid, SIGURG);
}

/* Two sched_switch, as the echo runs on the same CPU. */
static void round_trip(const struct worker *worker)
{
	char byte = 0;

	must(write(worker->there[1], &byte, 1) == 1 && read(worker->back[0], &byte, 1) == 1);
}

static void *echo(void *argument)
{
	const struct worker *worker = argument;
	char byte;

	while (read(worker->there[0], &byte, 1) == 1)
		must(write(worker->back[1], &byte, 1) == 1);
	return NULL;
}

static void (*operation)(const struct worker *);
static long long end_ns;

static int by_value(const void *a, const void *b)
{
	return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	int *batch_ns = calloc(MAX_BATCHES, sizeof(*batch_ns));
	size_t batches = 0;
	pthread_t partner;

	worker->tid = gettid();
	pin_to_cpu(worker->cpu);
	if (operation == round_trip) {
		must(!pipe(worker->there) && !pipe(worker->back));
		must(!pthread_create(&partner, NULL, echo, worker));
	}
	do {
		long long start = boottime_ns();

		for (int i = 0; i < BATCH; i++)
			operation(worker);
		batch_ns[batches++] = boottime_ns() - start;
	} while (boottime_ns() < end_ns && batches < MAX_BATCHES);
	qsort(batch_ns, batches, sizeof(*batch_ns), by_value);
	batches /= 2;
	worker->ns = (double)batch_ns[batches] / BATCH;
	free(batch_ns);
	return NULL;
}

int main(int argc, char **argv)
{
	static struct worker workers[CPU_SETSIZE];
	int threads = argc > 3 ? atoi(argv[3]) : 1;
	double sum = 0;

	must(argc > 2 && threads > 0 && threads <= CPU_SETSIZE);
	if (!strcmp(argv[1], "syscall"))
		operation = cheap_syscall;
	else if (!strcmp(argv[1], "signal"))
		operation = ignored_signal;
	else if (!strcmp(argv[1], "switch"))
		operation = round_trip;
	must(operation);
	end_ns = boottime_ns() + atoi(argv[2]) * 1000000LL;
	for (int i = 0; i < threads; i++) {
		workers[i].cpu = nth_cpu(i + 1); /* the first CPU takes most interrupts */
		must(!pthread_create(&workers[i].thread, NULL, work, &workers[i]));
	}
	for (int i = 0; i < threads; i++) {
		pthread_join(workers[i].thread, NULL);
		sum += workers[i].ns;
	}
	printf("%.2f\n", sum / threads);
	return 0;
}
