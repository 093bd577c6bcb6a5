// SPDX-License-Identifier: GPL-2.0
#include "base/lists.h"

/* PID_MAX_LIMIT in the kernel. */
#define HIGHEST_PID (4 * 1024 * 1024)

char **split_option(char **values)
{
	g_autofree char *joined = g_strjoinv(",", values);

	return *joined ? g_strsplit(joined, ",", -1) : g_strdupv(values);
}

int parse_pid(const char *text, s32 *ret)
{
	g_autofree char *copy = g_strdup(text);
	guint64 id;

	if (!g_ascii_string_to_unsigned(g_strstrip(copy), 10, 0, HIGHEST_PID, &id, NULL))
		return fail_usage("'%s' is not a process id; to select by name use --comm", text);
	*ret = (s32)id;
	return 0;
}

static int parse_cpu_range(const char *text, u32 count, bool *cpus)
{
	g_auto(GStrv) ends = g_strsplit(text, "-", 2);
	guint64 first, last;

	if (!ends[0] ||
	    !g_ascii_string_to_unsigned(g_strstrip(ends[0]), 10, 0, G_MAXINT, &first, NULL) ||
	    !g_ascii_string_to_unsigned(g_strstrip(ends[1] ?: ends[0]), 10, first, G_MAXINT, &last,
					NULL))
		return fail_usage("'%s' is not a CPU or a range; write it like 0,4-7", text);
	if (last >= count)
		return fail_usage("the traced machine has no CPU %lu; its last is %u", last,
				  count - 1);
	memset(cpus + first, true, last - first + 1);
	return 0;
}

int parse_cpus(char **values, u32 count, bool *cpus)
{
	g_auto(GStrv) ranges = split_option(values);
	int err = 0;

	for (char **range = ranges; !err && *range; range++)
		err = parse_cpu_range(*range, count, cpus);
	return err;
}
