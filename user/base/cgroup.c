// SPDX-License-Identifier: GPL-2.0
#include "base/cgroup.h"

#include <fts.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/stat.h>

char *cgroup_mount_point(const char *controller)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	char *found = NULL;

	if (!mounts)
		return NULL;
	while (!found && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, controller ? "cgroup" : "cgroup2") &&
		    (!controller || hasmntopt(mount, controller)))
			found = g_strdup(mount->mnt_dir);
	endmntent(mounts);
	return found;
}

char *cgroup_of_process(int pid, const char *controller)
{
	g_autofree char *path =
		pid ? g_strdup_printf("/proc/%d/cgroup", pid) : g_strdup("/proc/self/cgroup");
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return NULL;
	lines = g_strsplit(text, "\n", 0);
	for (char **line = lines; *line; line++) {
		g_auto(GStrv) columns = g_strsplit(*line, ":", 3);
		g_auto(GStrv) controllers = NULL;

		if (g_strv_length(columns) != 3)
			continue;
		controllers = g_strsplit(columns[1], ",", 0);
		if (controller ? g_strv_contains((const char **)controllers, controller)
			       : !controllers[0])
			return g_strdup(columns[2]);
	}
	return NULL;
}

void cgroups_walk(void (*visit)(void *context, u64 id, const char *path), void *context)
{
	g_autofree char *mount = cgroup_mount_point(NULL);
	char *roots[] = { mount, NULL };
	FTS *tree =
		mount ? fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV | FTS_NOSTAT, NULL)
		      : NULL;
	const FTSENT *entry;

	if (!tree)
		return;
	/* A cgroup's id is the inode number of its directory. */
	while ((entry = fts_read(tree)))
		if (entry->fts_info == FTS_D)
			visit(context, entry->fts_ino,
			      entry->fts_level ? entry->fts_path + strlen(mount) : "/");
	fts_close(tree);
}
