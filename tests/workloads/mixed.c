// SPDX-License-Identifier: GPL-2.0
/*
 * mixed FILE: a little of everything that the scheduler, system call and block events can express.
 * Prints the ids of its tasks.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "workload.h"

#define ROUNDS 20
#define BLOCK 4096L

static int there[2], back[2];

static void spin(long long ns)
{
	for (long long end = boottime_ns() + ns; boottime_ns() < end;)
		for (volatile int i = 0; i < 20000; i++)
			;
}

static void *partner(void *unused)
{
	char byte;

	printf("%d\n", gettid());
	for (int i = 0; i < ROUNDS; i++) {
		must(read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1);
		if (i == ROUNDS / 2)
			must(!prctl(PR_SET_NAME, "fifteen letters") &&
			     !setpriority(PRIO_PROCESS, gettid(), 3));
	}
	spin(20000000);
	return NULL;
}

/* Wakeups by a task and by a timer, a rename, a change of priority, preemption and migration. */
static void schedule(void)
{
	int cpus[] = { nth_cpu(0), nth_cpu(1) };
	pthread_t thread;
	char byte = 0;

	must(!pipe(there) && !pipe(back));
	pin_to_cpu(cpus[0]);
	must(!pthread_create(&thread, NULL, partner, NULL));
	for (int i = 0; i < ROUNDS; i++) {
		pin_to_cpu(cpus[i % 2]);
		usleep(200);
		must(write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1);
	}
	pin_to_cpu(cpus[0]);
	spin(20000000);
	pthread_join(thread, NULL);
}

/* A fork, the stopped state, an exec and a zombie. */
static void run_child(void)
{
	pid_t child = fork();

	must(child >= 0);
	if (!child) {
		raise(SIGSTOP);
		execlp("true", "true", NULL);
		_exit(1);
	}
	printf("%d\n", child);
	must(waitpid(child, NULL, WUNTRACED) == child && !kill(child, SIGCONT));
	must(waitpid(child, NULL, 0) == child);
}

/* Arguments of every width, errors, and numbers that name no call. */
static void odd_syscalls(void)
{
	for (int shift = 0; shift < 64; shift += 3)
		syscall(SYS_getppid, 1UL << shift, -1UL << shift, ~0UL >> shift, 0L, -1L,
			0x0123456789abcdefUL << shift);
	syscall(SYS_close, -1L);
	syscall(99999);
	syscall(-1);
}

/* Reads, plain and synchronous writes, cache flushes and journal commits. */
static void use_disk(const char *path)
{
	alignas(BLOCK) static char data[64 * BLOCK];
	int fd = open(path, O_CREAT | O_RDWR | O_DIRECT, 0600);

	must(fd >= 0);
	for (long size = BLOCK; size <= 64 * BLOCK; size *= 4) {
		must(pwrite(fd, data, size, size) == size && !fsync(fd));
		must(pread(fd, data, size, size) == size);
	}
	must(!syncfs(fd) && !close(fd));
}

int main(int argc, char **argv)
{
	must(argc == 2);
	printf("%d\n", getpid());
	schedule();
	use_disk(argv[1]);
	odd_syscalls();
	run_child();
	return 0;
}
