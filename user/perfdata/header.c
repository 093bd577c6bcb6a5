// SPDX-License-Identifier: GPL-2.0
#include "perfdata/header.h"

static void free_attr(void *item)
{
	struct perf_attr *attr = item;

	g_free(attr->name);
	g_array_unref(attr->ids);
	g_free(attr);
}

struct perf_header *perf_header__new(void)
{
	struct perf_header *header = g_new0(struct perf_header, 1);

	header->attrs = g_ptr_array_new_with_free_func(free_attr);
	header->objects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	perf_tracing__init(&header->tracing);
	return header;
}

void perf_header__free(struct perf_header *header)
{
	if (!header)
		return;
	g_ptr_array_unref(header->attrs);
	g_hash_table_unref(header->objects);
	perf_tracing__clear(&header->tracing);
	g_free(header->host);
	g_free(header->kernel_release);
	g_free(header->arch);
	g_free(header);
}

struct perf_attr *perf_header__add_attr(struct perf_header *header,
					const struct perf_event_attr *attr)
{
	struct perf_attr *added = g_new0(struct perf_attr, 1);

	added->attr = *attr;
	added->ids = g_array_new(false, false, sizeof(u64));
	g_ptr_array_add(header->attrs, added);
	return added;
}

void perf_header__add_object(struct perf_header *header, const char *path,
			     const struct perf_object *object)
{
	g_hash_table_insert(header->objects, g_strdup(path), g_memdup2(object, sizeof(*object)));
}
