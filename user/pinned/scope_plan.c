// SPDX-License-Identifier: GPL-2.0
#include "pinned/scope_plan.h"

#include <sys/stat.h>

#include "base/cgroup.h"
#include "base/cpus.h"
#include "base/lists.h"
#include "base/namespace.h"
#include "base/task.h"
#include "catalog/filter.h"

void scope_plan__free(struct scope_plan *plan)
{
	if (!plan)
		return;
	g_free(plan->pids);
	g_free(plan->comms);
	g_free(plan->cgroups);
	g_free(plan->cpus);
	g_free(plan->map);
	g_free(plan);
}

static int compare_words(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

static char *join_sorted(char **words)
{
	GString *text = g_string_new(NULL);

	qsort(words, g_strv_length(words), sizeof(*words), compare_words);
	for (char **word = words; *word; word++)
		if (word == words || !g_str_equal(word[-1], *word))
			g_string_append_printf(text, "%s%s", text->len ? "," : "", *word);
	return g_string_free(text, false);
}

static int plan_pids(struct scope_plan *plan, char **values)
{
	g_auto(GStrv) words = split_option(values);
	struct scope *map = plan->map;

	if (g_strv_length(words) > SCOPE_PIDS)
		return fail_usage("--pid takes at most %d ids; try --comm or --cgroup", SCOPE_PIDS);
	for (char **word = words; *word; word++) {
		s32 *pid = &map->pids[map->pid_count++];
		int err = parse_pid(*word, pid);

		if (err)
			return err;
		g_free(*word);
		*word = g_strdup_printf("%d", *pid);
	}
	map->required |= MARK_PID;
	map->pid_mark = MARK_PID;
	plan->pids = join_sorted(words);
	return 0;
}

/* As for a reader: the kernel cuts names and users need not, and "a[1]" also matches itself. */
static int add_comm(GString *filter, const char *name)
{
	char quote = strchr(name, '"') ? '\'' : '"';

	if (!*name || strchr(name, quote))
		return fail_usage("--comm cannot be empty, or hold both kinds of quotes");
	g_string_append_printf(filter, "%scomm == %c%.*s%c", filter->len ? " || " : "", quote,
			       TASK_COMM_LEN - 1, name, quote);
	if (strpbrk(name, "*?["))
		g_string_append_printf(filter, " || comm ~ %c%s%s%c", quote,
				       *name == '!' ? "\\" : "", name, quote);
	return 0;
}

static int plan_comms(struct scope_plan *plan, char **values)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_auto(GStrv) names = split_option(values);
	g_autofree struct filter *filter = NULL;
	int err = 0;

	if (g_strv_length(names) > SCOPE_COMMS)
		return fail_usage("--comm takes at most %d names; try a glob", SCOPE_COMMS);
	for (char **name = names; !err && *name; name++)
		err = add_comm(text, *name);
	if (err)
		return err;
	err = filter_compile(text->str, NULL, NULL, &filter);
	if (err)
		return fail_within(err, "--comm");
	plan->map->comms = *filter;
	plan->map->required |= MARK_COMM;
	plan->comms = join_sorted(names);
	return 0;
}

/* Gives the index of the step, which several paths may share. The first is the mount's root. */
static int add_cgroup_step(struct scope *map, const char *directory, u32 parent, const char *name)
{
	struct stat status;

	if (stat(directory, &status) || !S_ISDIR(status.st_mode))
		return fail(ENOENT, "there is no cgroup %s", directory);
	for (int i = 0; i < SCOPE_CGROUPS; i++) {
		struct scope_cgroup *step = &map->cgroups[i];

		if (!step->id) {
			/* A cgroup's id is the inode number of its directory. */
			step->id = status.st_ino;
			step->parent = parent;
			g_strlcpy((char *)step->name, name, sizeof(step->name));
		}
		if (step->id == status.st_ino)
			return i;
	}
	return fail_usage("the paths of --cgroup have at most %d directories in all",
			  SCOPE_CGROUPS);
}

/* Takes a directory, or a path as /proc/PID/cgroup shows it, and gives the latter. */
static int add_cgroup(struct scope *map, const char *mount, const char *typed, char **ret_path)
{
	g_autofree char *absolute = g_canonicalize_filename(typed, "/");
	g_autoptr(GString) directory = g_string_new(mount);
	int step = add_cgroup_step(map, mount, 0, "");
	g_auto(GStrv) names = NULL;
	const char *path = absolute;

	if (!*typed)
		return fail_usage("--cgroup needs a path");
	if (g_str_has_prefix(path, mount) && strchr("/", path[strlen(mount)]))
		path += strlen(mount);
	names = g_strsplit(path, "/", 0);
	for (char **name = names; step >= 0 && *name; name++) {
		if (!**name)
			continue;
		g_string_append_printf(directory, "/%s", *name);
		step = add_cgroup_step(map, directory->str, step, *name);
	}
	if (step < 0)
		return fail_within(step, "--cgroup %s", typed);
	map->cgroups[step].is_named = true;
	*ret_path = g_strdup(*path ? path : "/");
	return 0;
}

static int plan_cgroups(struct scope_plan *plan, char **values)
{
	g_auto(GStrv) paths = g_new0(char *, g_strv_length(values) + 1);
	g_autofree char *mount = cgroup_mount_point(NULL);
	int err = 0;

	if (!mount)
		return fail(ENOENT, "--cgroup needs a mounted cgroup2 file system");
	for (size_t i = 0; !err && values[i]; i++)
		err = add_cgroup(plan->map, mount, values[i], &paths[i]);
	plan->map->required |= MARK_CGROUP;
	plan->cgroups = join_sorted(paths);
	return err;
}

static int plan_cpus(struct scope_plan *plan, char **values)
{
	int limit = cpu_number_limit(), count = MIN(limit, SCOPE_CPUS);
	bool *cpus = (bool *)plan->map->cpus;
	int err = count < 0 ? count : parse_cpus(values, count, cpus);
	GString *text = g_string_new(NULL);

	for (int cpu = 0; cpu < count; cpu++) {
		if (!cpus[cpu])
			continue;
		if (!cpu || !cpus[cpu - 1])
			g_string_append_printf(text, "%s%d", text->len ? "," : "", cpu);
		else if (cpu + 1 == count || !cpus[cpu + 1])
			g_string_append_printf(text, "-%d", cpu);
	}
	plan->cpus = g_string_free(text, false);
	return err;
}

int scope_plan__new(const struct scope_request *request, struct scope_plan **ret)
{
	OWNED(scope_plan) struct scope_plan *plan = g_new0(struct scope_plan, 1);
	int err = 0;

	plan->map = g_new0(struct scope, 1);
	if ((request->comms || request->cgroups) && !in_initial_pid_namespace())
		return fail_usage("--comm and --cgroup would miss the tasks outside this PID "
				  "namespace; attach from the host's, or use --pid or a command");
	if (request->child && request->pids)
		return fail_usage("give --pid or a command, not both");
	if (request->child) {
		plan->map->required = MARK_PID;
		plan->map->pid_mark = MARK_AWAITS_EXEC;
		plan->map->pids[plan->map->pid_count++] = request->child;
	}
	if (request->pids)
		err = plan_pids(plan, request->pids);
	if (!err && request->comms)
		err = plan_comms(plan, request->comms);
	if (!err && request->cgroups)
		err = plan_cgroups(plan, request->cgroups);
	if (!err && request->cpus)
		err = plan_cpus(plan, request->cpus);
	if (!err)
		*ret = g_steal_pointer(&plan);
	return err;
}
