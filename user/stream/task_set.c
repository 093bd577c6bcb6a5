// SPDX-License-Identifier: GPL-2.0
#include "stream/task_set.h"

#include <fnmatch.h>

#include "base/cgroup.h"
#include "base/lists.h"
#include "base/namespace.h"

#define CGROUP_MOUNT "/sys/fs/cgroup"

/* Each member is NULL if its option was not given. */
struct task_set {
	GHashTable *ids;      /* as typed: of processes or of threads */
	GHashTable *children; /* pids */
	char **comms;
	GHashTable *cgroups; /* u64 *id, borrowed from the trace's info */
};

static int select_ids(struct task_set *set, char **values)
{
	g_auto(GStrv) items = split_option(values);

	set->ids = g_hash_table_new(NULL, NULL);
	set->children = g_hash_table_new(NULL, NULL);
	for (char **item = items; *item; item++) {
		s32 id;
		int err = parse_pid(*item, &id);

		if (err)
			return err;
		g_hash_table_add(set->ids, GINT_TO_POINTER(id));
	}
	return 0;
}

/* What is left of `path` below `directory`, "" for the directory itself, or NULL. */
static const char *path_below(const char *path, const char *directory)
{
	size_t length = g_str_equal(directory, "/") ? 0 : strlen(directory);

	if (strncmp(path, directory, length) != 0 || (path[length] && path[length] != '/'))
		return NULL;
	return path + length;
}

static int select_cgroup(struct task_set *set, const char *typed, const struct trace_info *info)
{
	g_autofree char *absolute = g_canonicalize_filename(typed, "/");
	g_autofree char *mount = cgroup_mount_point(NULL);
	const char *wanted = path_below(absolute, mount ?: CGROUP_MOUNT) ?: path_below(absolute, CGROUP_MOUNT) ?: absolute;
	GHashTableIter cgroups;
	bool found = false;
	void *id, *path;

	g_hash_table_iter_init(&cgroups, info->cgroups);
	while (g_hash_table_iter_next(&cgroups, &id, &path)) {
		if (path_below(path, wanted)) {
			g_hash_table_add(set->cgroups, id);
			found = true;
		}
	}
	if (found)
		return 0;
	if (!g_hash_table_size(info->cgroups))
		return fail(ENOENT,
			    "this trace knows no cgroups (perf record needs --all-cgroups)");
	return fail(ENOENT, "this trace knows no cgroup %s", absolute);
}

int task_set__new(const struct selection *selection, const struct trace_info *info,
		  struct task_set **ret)
{
	OWNED(task_set) struct task_set *set = g_new0(struct task_set, 1);
	int err = selection->pids ? select_ids(set, selection->pids) : 0;

	if (!err && set->ids && info->is_live && !in_initial_pid_namespace())
		return fail_usage("the trace has the host's ids, not those of this PID namespace; "
				  "select with --comm, or with --pid on a drained file");
	if (selection->comms)
		set->comms = split_option(selection->comms);
	if (selection->cgroups)
		set->cgroups = g_hash_table_new(g_int64_hash, g_int64_equal);
	for (char **path = selection->cgroups; !err && path && *path; path++)
		err = select_cgroup(set, *path, info);
	if (err)
		return err;
	*ret = set->ids || set->comms || set->cgroups ? g_steal_pointer(&set) : NULL;
	return 0;
}

void task_set__free(struct task_set *set)
{
	if (!set)
		return;
	g_clear_pointer(&set->ids, g_hash_table_unref);
	g_clear_pointer(&set->children, g_hash_table_unref);
	g_clear_pointer(&set->cgroups, g_hash_table_unref);
	g_strfreev(set->comms);
	g_free(set);
}

static bool has_id(const struct task_set *set, const struct task *task)
{
	return g_hash_table_contains(set->ids, GINT_TO_POINTER(task->pid)) ||
	       g_hash_table_contains(set->ids, GINT_TO_POINTER(task->tid)) ||
	       g_hash_table_contains(set->children, GINT_TO_POINTER(task->pid));
}

void task_set__follow_fork(struct task_set *set, const struct event *fork)
{
	if (!set->ids || fork->other->pid == fork->task->pid)
		return;
	if (has_id(set, fork->task))
		g_hash_table_add(set->children, GINT_TO_POINTER(fork->other->pid));
	else
		g_hash_table_remove(set->children, GINT_TO_POINTER(fork->other->pid));
}

/* The kernel cuts names to 15 bytes, and users need not. A name such as "a[1]" matches itself. */
static bool has_comm(const struct task_set *set, const char *comm)
{
	for (char **wanted = set->comms; *wanted; wanted++)
		if (!strncmp(*wanted, comm, TASK_COMM_LEN - 1) ||
		    (strpbrk(*wanted, "*?[") && !fnmatch(*wanted, comm, 0)))
			return true;
	return false;
}

bool task_set__has(const struct task_set *set, const struct task *task)
{
	return (!set->ids || has_id(set, task)) && (!set->comms || has_comm(set, task->comm)) &&
	       (!set->cgroups || g_hash_table_contains(set->cgroups, &task->cgroup));
}
