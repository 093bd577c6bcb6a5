// SPDX-License-Identifier: GPL-2.0
#include "base/cpus.h"

#define POSSIBLE_CPUS "/sys/devices/system/cpu/possible"

/* libbpf and glibc count the CPUs, but arm64 leaves a gap for each one that it cannot set up. */
int cpu_number_limit(void)
{
	g_autofree char *list = NULL;
	const char *last;
	guint64 highest;

	if (!g_file_get_contents(POSSIBLE_CPUS, &list, NULL, NULL))
		return fail(ENOENT, "cannot read " POSSIBLE_CPUS "; is sysfs mounted?");
	last = strrchr(g_strdelimit(g_strchomp(list), "-", ','), ',');
	if (!g_ascii_string_to_unsigned(last ? last + 1 : list, 10, 0, G_MAXINT - 1, &highest,
					NULL))
		return fail(EBADMSG, POSSIBLE_CPUS " is not a list of CPUs");
	return (int)highest + 1;
}
