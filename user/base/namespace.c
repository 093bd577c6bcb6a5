// SPDX-License-Identifier: GPL-2.0
#include "base/namespace.h"

#include <sys/stat.h>

/* PROC_PID_INIT_INO in the kernel. */
#define INITIAL_PID_NAMESPACE 0xeffffffcU

bool in_initial_pid_namespace(void)
{
	struct stat status;

	/* A kernel without PID namespaces lacks the file; another namespace's /proc lacks "self".
	 */
	if (stat("/proc/self/ns/pid", &status))
		return access("/proc/self/ns", F_OK) == 0;
	return status.st_ino == INITIAL_PID_NAMESPACE;
}
