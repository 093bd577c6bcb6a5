// SPDX-License-Identifier: GPL-2.0
/*
 * numbered [-s] NAME THREADS COUNT [PAUSE_US]: each pinned thread makes COUNT system calls under
 * the task name NAME, or with a COUNT of 0 goes on until the input ends. With -s it generates as
 * many signals instead, and is a process. Each event carries its number, and a hash of it so that
 * a torn record shows. Prints each thread's id and count.
 */
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "workload.h"

#define CALLS_PER_PAUSE 50
#define MAX_THREADS 64

struct worker {
	pthread_t thread;
	pid_t tid;
	int cpu;
	unsigned long made;
};

struct shared {
	struct worker workers[MAX_THREADS];
	atomic_bool input_ended;
};

static struct shared *shared;
static bool by_signal;
static const char *name;
static unsigned long count;
static struct timespec pause_time;

static void call(struct worker *worker, long id, long first, long second)
{
	unsigned long number = worker->made++;
	unsigned long hash = number * 0x9e3779b97f4a7c15;

	if (by_signal) {
		/* Nothing handles this signal, and the kernel passes these fields on unread. */
		siginfo_t info = { .si_errno = number, .si_code = INT_MIN + (hash >> 34) };

		must(!syscall(SYS_rt_tgsigqueueinfo, worker->tid, worker->tid, SIGURG, &info));
	}
	syscall(id, first, second, 0, number, ~number, hash);
}

static void *work(void *argument)
{
	struct worker *worker = argument;

	worker->tid = gettid();
	pin_to_cpu(worker->cpu);
	prctl(PR_SET_NAME, name);
	while (count ? worker->made + 1 < count : !shared->input_ended) {
		if (pause_time.tv_nsec && worker->made % CALLS_PER_PAUSE == 0)
			call(worker, SYS_nanosleep, (long)&pause_time, 0);
		else
			call(worker, SYS_getppid, 0, 0);
	}
	/* The call that gives the name up is entered under it, so it is the last that counts. */
	call(worker, SYS_prctl, PR_SET_NAME, (long)"numbered");
	return NULL;
}

/* Threads would take turns at signals, whose tracepoint fires under a lock of the process. */
static void start(struct worker *worker)
{
	pid_t child;

	if (!by_signal) {
		must(!pthread_create(&worker->thread, NULL, work, worker));
		return;
	}
	child = fork();
	must(child >= 0);
	if (!child) {
		work(worker);
		_exit(0);
	}
}

static void join(struct worker *worker)
{
	int status;

	if (by_signal)
		must(wait(&status) > 0 && !status);
	else
		must(!pthread_join(worker->thread, NULL));
}

int main(int argc, char **argv)
{
	struct worker *workers;
	int threads;

	by_signal = getopt(argc, argv, "s") == 's';
	argc -= by_signal;
	argv += by_signal;
	must(argc > 3);
	name = argv[1];
	threads = atoi(argv[2]);
	count = atol(argv[3]);
	pause_time.tv_nsec = argc > 4 ? atol(argv[4]) * 1000 : 0;
	must(threads <= MAX_THREADS);
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	must(shared != MAP_FAILED);
	workers = shared->workers;
	for (int i = 0; i < threads; i++) {
		workers[i].cpu = nth_cpu(i);
		start(&workers[i]);
	}
	while (!count && getchar() != EOF)
		;
	shared->input_ended = true;
	for (int i = 0; i < threads; i++)
		join(&workers[i]);
	for (int i = 0; i < threads; i++)
		printf("%d %lu\n", workers[i].tid, workers[i].made);
	return 0;
}
