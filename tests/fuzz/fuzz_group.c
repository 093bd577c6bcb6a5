// SPDX-License-Identifier: GPL-2.0
#include "catalog/group.h"
#include "fuzz.h"

void make_seeds(void)
{
	for_each_item(struct event_group, group, groups_built_in()) {
		g_autofree char *path = g_strdup_printf("groups/%s.ini", group->name);
		g_autofree char *text = NULL;
		size_t size;

		if (!g_file_get_contents(path, &text, &size, NULL))
			g_error("cannot read %s", path);
		add_seed(text, size);
	}
}

void try_input(const char *bytes, size_t size)
{
	event_group__free(event_group__parse("fuzzed.ini", bytes, size));
}
