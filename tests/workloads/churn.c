// SPDX-License-Identifier: GPL-2.0
/*
 * churn TASKS CALLS: once a line arrives on its input, runs that many short-lived tasks, a few at a
 * time. Each takes two names in turn and makes CALLS system calls that spell the current one. After
 * every batch of threads, a process takes over the id of one of them. Prints how many did.
 */
#include <errno.h>
#include <linux/sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "workload.h"

#define BATCH 4
#define MAGIC 0x636875726eL

struct task {
	pthread_t thread;
	pid_t tid;
	long serial;
};

static int calls;

static void *live(void *argument)
{
	struct task *task = argument;

	task->tid = gettid();
	/* The two names differ only in their last byte. */
	for (long life = 0; life < 2; life++) {
		char name[32];

		snprintf(name, sizeof(name), "churn-%07ld-%ld", task->serial, life);
		prctl(PR_SET_NAME, name);
		for (int i = 0; i < calls / 2; i++)
			syscall(SYS_getppid, MAGIC, task->serial, life, (long)task->tid, 0L, 0L);
	}
	return NULL;
}

static void reuse_id(struct task *task)
{
	struct clone_args args = { .exit_signal = SIGCHLD,
				   .set_tid = (unsigned long)&task->tid,
				   .set_tid_size = 1 };
	long child;

	/* A thread that was joined can hold on to its id for a moment. */
	while ((child = syscall(SYS_clone3, &args, sizeof(args))) < 0 && errno == EEXIST)
		sched_yield();
	must(child >= 0);
	if (!child) {
		live(task);
		_exit(0);
	}
	must(waitpid(child, NULL, 0) == task->tid);
}

int main(int argc, char **argv)
{
	long reused = 0;

	must(argc == 3 && getchar() == '\n');
	calls = atoi(argv[2]);
	for (long serial = 0; serial < atol(argv[1]); reused++) {
		struct task tasks[BATCH];

		for (int i = 0; i < BATCH; i++) {
			tasks[i].serial = serial++;
			must(!pthread_create(&tasks[i].thread, NULL, live, &tasks[i]));
		}
		for (int i = 0; i < BATCH; i++)
			pthread_join(tasks[i].thread, NULL);
		tasks[0].serial = serial++;
		reuse_id(&tasks[0]);
	}
	printf("%ld\n", reused);
	return 0;
}
