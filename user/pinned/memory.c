// SPDX-License-Identifier: GPL-2.0
#include "pinned/memory.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/cgroup.h"
#include "base/cpus.h"
#include "base/units.h"

#define OOM_SCORE_FILE "/proc/self/oom_score_adj"

/* The number after `key` at the start of a line; with "" the file's first. "max" is none. */
static bool read_number(const char *directory, const char *file, const char *key, u64 *ret)
{
	g_autofree char *path = g_build_filename(directory, file, NULL);
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;
	char *end;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return false;
	lines = g_strsplit(text, "\n", 0);
	for (char **line = lines; *line; line++) {
		if (g_str_has_prefix(*line, key)) {
			*ret = g_ascii_strtoull(*line + strlen(key), &end, 10);
			return end != *line + strlen(key);
		}
	}
	return false;
}

struct memory_files {
	const char *controller; /* NULL for cgroup v2 */
	const char *limits[2];
	const char *usage;
	const char *cache[2];
};

static const struct memory_files hierarchies[] = {
	{ "memory",
	  { "memory.limit_in_bytes" },
	  "memory.usage_in_bytes",
	  { "total_inactive_file ", "total_active_file " } },
	{ NULL,
	  { "memory.max", "memory.high" },
	  "memory.current",
	  { "inactive_file ", "active_file " } },
};

static void limit_by_cgroup(struct memory *memory, const struct memory_files *files,
			    const char *mount, const char *cgroup)
{
	g_autofree char *directory = g_build_filename(mount, cgroup, NULL);
	u64 used, cache, limit;

	if (!read_number(directory, files->usage, "", &used))
		return;
	for (int i = 0; i < 2; i++)
		if (read_number(directory, "memory.stat", files->cache[i], &cache))
			used -= MIN(used, cache);
	for (int i = 0; i < 2 && files->limits[i]; i++) {
		if (!read_number(directory, files->limits[i], "", &limit) ||
		    limit - MIN(limit, used) >= memory->headroom)
			continue;
		memory->headroom = limit - MIN(limit, used);
		g_free(memory->tightest);
		memory->tightest = g_strconcat("cgroup ", cgroup, NULL);
	}
}

int memory__measure(struct memory **ret)
{
	OWNED(memory) struct memory *memory = g_new0(struct memory, 1);

	if (!read_number("/proc", "meminfo", "MemTotal:", &memory->total) ||
	    !read_number("/proc", "meminfo", "MemAvailable:", &memory->headroom))
		return fail(ENOENT, "cannot read the free memory from /proc/meminfo");
	memory->total *= KIB;
	memory->headroom *= KIB;
	memory->tightest = g_strdup("this machine");

	for (size_t i = 0; i < G_N_ELEMENTS(hierarchies) && !memory->cgroup; i++) {
		g_autofree char *mount = cgroup_mount_point(hierarchies[i].controller);
		g_autofree char *cgroup = cgroup_of_process(0, hierarchies[i].controller);

		memory->cgroup = g_strdup(cgroup);
		while (mount && cgroup) {
			char *last_slash = strrchr(cgroup, '/');

			limit_by_cgroup(memory, &hierarchies[i], mount, cgroup);
			if (!last_slash || !cgroup[1])
				break;
			last_slash[last_slash == cgroup] = '\0';
		}
	}
	memory->cgroup = memory->cgroup ?: g_strdup("/");
	*ret = g_steal_pointer(&memory);
	return 0;
}

void memory__free(struct memory *memory)
{
	if (!memory)
		return;
	g_free(memory->tightest);
	g_free(memory->cgroup);
	g_free(memory);
}

static u64 default_size(const struct memory *memory, u32 cpus)
{
	u64 size = MIN(MAX(memory->total / 64, 16 * MIB), 32 * MIB * g_get_num_processors());

	size = MIN(MIN(size, GIB), memory->headroom / 4);
	return round_up(MAX(size / MIB * MIB, geometry_minimum(cpus)), MIB);
}

static u64 total_size(const struct buffer_plan *plan, u64 size)
{
	return size + (plan->tracking_size ?: geometry_default_tracking_size(size, plan->cpus));
}

int memory__fit(const struct memory *memory, struct buffer_plan *plan)
{
	/* The maps can never be reclaimed, so the neighbours keep a quarter to grow into. */
	u64 allowed = memory->headroom / 4 * 3;
	/* Free memory moves, and the size that we suggest should still fit a moment later. */
	u64 safe = allowed - allowed / 32, suggested = safe / MIB * MIB;

	plan->size = plan->size ?: default_size(memory, plan->cpus);
	if (total_size(plan, plan->size) <= allowed) {
		plan->tracking_size = total_size(plan, plan->size) - plan->size;
		return 0;
	}
	while (suggested && total_size(plan, suggested) > safe)
		suggested -= MIB;
	if (suggested < geometry_minimum(plan->cpus))
		return fail(ENOMEM, "the buffers do not fit: %s has only %s free", memory->tightest,
			    format_size(memory->headroom).text);
	return fail(ENOMEM, "--size %s does not fit: %s has %s free; try %lluM",
		    format_size(plan->size).text, memory->tightest,
		    format_size(memory->headroom).text, suggested / MIB);
}

static void set_oom_score(int score)
{
	OWNED(fd) int fd = open(OOM_SCORE_FILE, O_WRONLY | O_CLOEXEC);

	if (fd >= 0)
		dprintf(fd, "%d", score);
}

int memory__plan(const struct memory *memory, struct buffer_plan *plan, struct geometry *ret)
{
	int cpus = cpu_number_limit();

	if (cpus < 0)
		return cpus;
	plan->cpus = cpus;
	return memory__fit(memory, plan) ?: geometry_plan(plan, ret);
}

int memory_volunteer(void)
{
	u64 previous = 0;

	read_number(OOM_SCORE_FILE, NULL, "", &previous);
	set_oom_score(1000);
	return (int)previous;
}

void memory_stop_volunteering(int previous)
{
	set_oom_score(previous);
}
