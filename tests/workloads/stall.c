// SPDX-License-Identifier: GPL-2.0
/*
 * stall COMM KIND MS [MOUNT DEVICE]: takes the name, calls lseek(-1, 1) as its lead-up, and stalls
 * for that long, or with an MS of 0 until its input ends.
 */
#include <fcntl.h>
#include <linux/fs.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "workload.h"

static long milliseconds;
static sem_t turn;
static int frozen;

static void idle(void)
{
	struct timespec length = { milliseconds / 1000, milliseconds % 1000 * 1000000 };
	struct pollfd input = { .fd = milliseconds ? -1 : STDIN_FILENO, .events = POLLIN };

	syscall(SYS_ppoll, &input, 1, milliseconds ? &length : NULL, NULL, 0);
}

static void set_priority(int priority)
{
	must(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ priority }));
}

static void *hog(void *unused)
{
	long long end;

	must(!prctl(PR_SET_NAME, "hog"));
	set_priority(2);
	must(!sem_post(&turn));
	end = boottime_ns() + milliseconds * 1000000;
	while (boottime_ns() < end)
		;
	return unused;
}

/* With a real-time priority, nothing but the hog keeps it waiting. */
static void wait_for_cpu(void)
{
	pthread_t thread;

	must(!sem_init(&turn, 0, 0));
	must(!pthread_create(&thread, NULL, hog, NULL));
	must(!sem_wait(&turn));
	must(!pthread_join(thread, NULL));
}

/* The parent of a vfork sleeps uninterruptibly. */
static void block(void)
{
	pid_t child = (pid_t)syscall(SYS_clone, CLONE_VFORK | SIGCHLD, 0, 0, 0, 0);

	if (!child) {
		idle();
		_exit(0);
	}
	must(waitpid(child, NULL, 0) == child);
}

static void *thaw(void *unused)
{
	idle();
	must(!ioctl(frozen, FITHAW, 0));
	return unused;
}

/* `device` is a loop device whose file is in `mount`. */
static void write_to_frozen(const char *mount, const char *device)
{
	alignas(4096) static char data[4096];
	int fd = open(device, O_WRONLY | O_DIRECT);
	pthread_t thread;

	frozen = open(mount, O_RDONLY);
	must(fd >= 0 && !ioctl(frozen, FIFREEZE, 0));
	must(!pthread_create(&thread, NULL, thaw, NULL));
	must(write(fd, data, sizeof(data)) == sizeof(data));
	must(!pthread_join(thread, NULL));
}

int main(int argc, char **argv)
{
	must(argc >= 4);
	milliseconds = strtol(argv[3], NULL, 10);
	if (!strcmp(argv[2], "runq")) {
		pin_to_cpu(nth_cpu(1));
		set_priority(1);
	}
	must(!prctl(PR_SET_NAME, argv[1]));
	lseek(-1, 1, SEEK_SET);
	if (!strcmp(argv[2], "runq"))
		wait_for_cpu();
	else if (!strcmp(argv[2], "blocked"))
		block();
	else if (!strcmp(argv[2], "syscall"))
		idle();
	else if (!strcmp(argv[2], "event"))
		lseek(-1, milliseconds, SEEK_SET);
	else if (!strcmp(argv[2], "io") && argc == 6)
		write_to_frozen(argv[4], argv[5]);
	else
		errx(2, "unknown kind of stall");
	return 0;
}
