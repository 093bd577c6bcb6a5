// SPDX-License-Identifier: GPL-2.0
#include "base/compare.h"
#include "catalog/tracefs.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/vfs.h>

#define TRACEFS "/sys/kernel/tracing"

bool tracefs_is_mounted(void)
{
	struct statfs status;

	return !statfs(TRACEFS, &status) && status.f_type == TRACEFS_MAGIC;
}

static int ensure_mounted(void)
{
	if (tracefs_is_mounted())
		return 0;
	if (access(TRACEFS, F_OK))
		return fail_errno("this kernel has no tracepoints to offer: " TRACEFS);
	if (mount("tracefs", TRACEFS, "tracefs", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL))
		return fail_errno("cannot mount tracefs on " TRACEFS "%s",
				  geteuid() ? " (run as root)" : "");
	return 0;
}

int tracefs_read(const char *path, char **ret_text)
{
	g_autofree char *full = g_build_filename(TRACEFS, path, NULL);
	int err = ensure_mounted();

	if (err)
		return err;
	if (faccessat(AT_FDCWD, full, R_OK, AT_EACCESS) ||
	    !g_file_get_contents(full, ret_text, NULL, NULL))
		return fail_errno("cannot read %s%s", full, geteuid() ? " (run as root)" : "");
	return 0;
}

int tracefs_read_format(const char *name, char **ret_text)
{
	g_autofree char *path = g_strconcat("events/", name, "/format", NULL);

	return tracefs_read(g_strdelimit(path, ":", '/'), ret_text);
}

/* Lines of dynamic_events begin like "p:system/event ". */
static GHashTable *read_probes(void)
{
	GHashTable *probes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *text = NULL;
	char *rest, *line;

	if (tracefs_read("dynamic_events", &text))
		return probes;
	for (rest = text; (line = strsep(&rest, "\n"));) {
		strsep(&line, ":");
		if (line)
			g_hash_table_add(probes,
					 g_strdelimit(g_strdup(strsep(&line, " \t")), "/", ':'));
	}
	return probes;
}

int tracefs_list(char ***ret_names)
{
	g_autoptr(GHashTable) probes = NULL;
	g_autofree char *text = NULL;
	GPtrArray *names;
	char *rest, *line;
	int err;

	err = tracefs_read("available_events", &text);
	if (err)
		return err;
	probes = read_probes();
	names = g_ptr_array_new();
	for (rest = text; (line = strsep(&rest, "\n"));)
		if (*line && !g_hash_table_contains(probes, line))
			g_ptr_array_add(names, g_strdup(line));
	g_ptr_array_sort(names, compare_strings);
	g_ptr_array_add(names, NULL);
	*ret_names = (char **)g_ptr_array_free(names, false);
	return 0;
}
