// SPDX-License-Identifier: GPL-2.0
#include "cli/scope_options.h"

#include "base/namespace.h"

#define SYSTEMS_SHOWN 6

struct scope_request scope_request;

const GOptionEntry scope_options[] = {
	{ "pid", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &scope_request.pids,
	  "Only these processes with their later children, or threads", "PID,..." },
	{ "comm", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &scope_request.comms,
	  "Only tasks with these names or globs", "NAME,..." },
	{ "cgroup", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &scope_request.cgroups,
	  "Only tasks in this cgroup or below it", "PATH" },
	{ "cpu", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &scope_request.cpus,
	  "Only these CPUs, as in 0,4-7", "LIST" },
	{ 0 },
};

static void tell_machine_wide(const struct trace *trace, const GPtrArray *specs)
{
	g_autoptr(GHashTable) systems =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GString) examples = g_string_new(NULL);
	unsigned count = 0;

	for_each_item(struct event_spec, spec, specs) {
		if (!trace__scope_ignores(trace, manifest__find(trace->manifest, spec->name)))
			continue;
		if (g_hash_table_add(systems, g_strndup(spec->name, strcspn(spec->name, ":"))) &&
		    g_hash_table_size(systems) <= SYSTEMS_SHOWN)
			g_string_append_printf(examples, "%s%s", count ? ", " : "", spec->name);
		count++;
	}
	if (count == 1)
		tell("%s is about no task, and stays machine-wide", examples->str);
	else if (count)
		tell("%u events are about no task, and stay machine-wide, such as %s", count,
		     examples->str);
}

void tell_reach(const struct trace *trace, const GPtrArray *specs, bool is_new)
{
	tell_machine_wide(trace, specs);
	if (is_new && !outlives_mount_namespace(trace->pins->parent))
		tell("warning: unless the host has this bpffs mounted too, the trace ends with this "
		     "mount namespace; bind the host's /sys/fs/bpf into it");
}
