// SPDX-License-Identifier: GPL-2.0
#include "base/namespace.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>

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

/*
 * The machine's init never ends. A container cannot see that one's mounts, but a mount that it
 * receives from another namespace is marked as having a master there.
 */
bool outlives_mount_namespace(const char *path)
{
	bool sees_init = in_initial_pid_namespace();
	g_autofree char *pattern = NULL;
	g_autofree char *mounts = NULL;
	struct stat status;

	if (stat(path, &status) ||
	    !g_file_get_contents(sees_init ? "/proc/1/mountinfo" : "/proc/self/mountinfo", &mounts,
				 NULL, NULL))
		return false;
	pattern = g_strdup_printf("^\\d+ \\d+ %u:%u %s", major(status.st_dev), minor(status.st_dev),
				  sees_init ? "" : ".* master:\\d+ .*- ");
	return g_regex_match_simple(pattern, mounts, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}
