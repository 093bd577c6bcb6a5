// SPDX-License-Identifier: GPL-2.0
/* plant fsync DIRECTORY | late | search: plants a problem for `report` to find. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "workload.h"

#define DURATION_NS 600000000
#define HOGS 3
#define COMPILERS 4
#define SEARCHES 250

static char block[1 << 20];

static pid_t start(const char *name, void (*work)(void))
{
	pid_t child = fork();

	must(child >= 0);
	if (child)
		return child;
	must(!prctl(PR_SET_PDEATHSIG, SIGKILL));
	must(!prctl(PR_SET_NAME, name));
	work();
	_exit(0);
}

static void end(pid_t child)
{
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

/* It only dirties pages, so all its requests are submitted by the kernel's flusher. */
static void back_up(void)
{
	int fd = open("backup", O_WRONLY | O_CREAT, 0600);

	must(fd >= 0);
	for (;;) {
		for (off_t i = 0; i < 24; i++)
			must(pwrite(fd, block, sizeof(block), i * (off_t)sizeof(block)) > 0);
		must(!syncfs(fd));
	}
}

static void plant_fsync(const char *directory)
{
	pid_t writer;
	int fd, commits = 0;

	must(!chdir(directory));
	must(!prctl(PR_SET_NAME, "database"));
	fd = open("log", O_WRONLY | O_CREAT, 0600);
	must(fd >= 0);
	writer = start("backup", back_up);
	for (long long until = boottime_ns() + DURATION_NS; commits < 200 || boottime_ns() < until;
	     commits++) {
		must(pwrite(fd, block, 4096, 0) == 4096);
		must(!fsync(fd));
		usleep(1000);
	}
	end(writer);
	printf("%d %d\n", commits, writer);
}

static void spin(void)
{
	must(!setpriority(PRIO_PROCESS, 0, -5));
	while (boottime_ns())
		;
}

static void plant_late(void)
{
	pid_t hogs[HOGS];

	pin_to_cpu(nth_cpu(1));
	for (int i = 0; i < HOGS; i++)
		hogs[i] = start("encoder", spin);
	must(!prctl(PR_SET_NAME, "audio"));
	for (long long until = boottime_ns() + DURATION_NS; boottime_ns() < until;) {
		for (long long busy = boottime_ns() + 200000; boottime_ns() < busy;)
			;
		usleep(5000);
	}
	for (int i = 0; i < HOGS; i++) {
		end(hogs[i]);
		printf("%d\n", hogs[i]);
	}
}

static void search_headers(void)
{
	for (int i = 0; i < SEARCHES; i++) {
		must(openat(AT_FDCWD, "/no/such/header.h", O_RDONLY) < 0);
		if (i % 10 == 0)
			close(openat(AT_FDCWD, "/dev/null", O_RDONLY));
	}
}

static void plant_search(void)
{
	for (int i = 0; i < COMPILERS; i++)
		start("compiler", search_headers);
	while (wait(NULL) > 0)
		;
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "fsync"))
		plant_fsync(argv[2]);
	else if (argc == 2 && !strcmp(argv[1], "late"))
		plant_late();
	else if (argc == 2 && !strcmp(argv[1], "search"))
		plant_search();
	else
		errx(2, "usage: plant fsync DIRECTORY | late | search");
	return 0;
}
