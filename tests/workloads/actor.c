// SPDX-License-Identifier: GPL-2.0
/*
 * actor: obeys lines on its input, and answers the Nth with "done N". A call is getpgid(TAG), which
 * does nothing but leave its tag in a trace.
 *
 *   call TAG, thread TAG, child TAG   by the main thread, by a standing thread, by a new process
 *   name TEXT, cpu N, nap 0           renames, pins or sleeps the main thread
 *   signal PID                        sends a signal that is ignored
 */
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "workload.h"

static int orders[2], replies[2];

static void *stand_by(void *unused)
{
	int tag;

	while (read(orders[0], &tag, sizeof(tag)) == sizeof(tag)) {
		getpgid(tag);
		must(write(replies[1], "", 1) == 1);
	}
	return unused;
}

static void call_in_child(int tag)
{
	pid_t child = fork();

	if (!child) {
		getpgid(tag);
		_exit(0);
	}
	must(waitpid(child, NULL, 0) == child);
}

static void obey(const char *verb, const char *word)
{
	int number = atoi(word);

	if (!strcmp(verb, "call"))
		getpgid(number);
	else if (!strcmp(verb, "thread"))
		must(write(orders[1], &number, sizeof(number)) > 0 &&
		     read(replies[0], &number, 1) > 0);
	else if (!strcmp(verb, "child"))
		call_in_child(number);
	else if (!strcmp(verb, "name"))
		must(!prctl(PR_SET_NAME, word));
	else if (!strcmp(verb, "cpu"))
		pin_to_cpu(number);
	else if (!strcmp(verb, "nap"))
		usleep(20000);
	else if (!strcmp(verb, "signal"))
		must(!kill(number, SIGURG));
	else
		errx(1, "unknown order '%s'", verb);
}

int main(void)
{
	char verb[16], word[64];
	pthread_t thread;

	must(!pipe(orders) && !pipe(replies) && !pthread_create(&thread, NULL, stand_by, NULL));
	for (int count = 1; scanf("%15s %63s", verb, word) == 2; count++) {
		obey(verb, word);
		printf("done %d\n", count);
		fflush(stdout);
	}
	return 0;
}
