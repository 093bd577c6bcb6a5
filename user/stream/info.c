// SPDX-License-Identifier: GPL-2.0
#include "stream/info.h"

#include "catalog/format.h"
#include "stream/kallsyms.h"

static void free_type(void *item)
{
	struct event_type *type = item;

	g_free(type->name);
	g_free(type->format_text);
	g_free(type);
}

static void free_note(void *item)
{
	struct note *note = item;

	g_free(note->text);
	g_free(note);
}

struct trace_info *trace_info__new(void)
{
	struct trace_info *info = g_new0(struct trace_info, 1);

	info->kallsyms = kallsyms__new();
	info->tep = tep_alloc();
	tep_set_long_size(info->tep, sizeof(long));
	info->types = g_ptr_array_new_with_free_func(free_type);
	info->notes = g_ptr_array_new_with_free_func(free_note);
	info->cgroups = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
	info->devices = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	info->complete_until = G_MAXUINT64;
	return info;
}

void trace_info__free(struct trace_info *info)
{
	if (!info)
		return;
	g_free(info->name);
	g_free(info->host);
	g_free(info->kernel_release);
	g_free(info->scope);
	g_free(info->arch);
	g_free(info->header_page);
	g_free(info->printk_formats);
	g_ptr_array_unref(info->types);
	g_ptr_array_unref(info->notes);
	g_hash_table_unref(info->cgroups);
	g_hash_table_unref(info->devices);
	kallsyms__free(info->kallsyms);
	tep_free(info->tep);
	g_free(info);
}

int trace_info__add_type(struct trace_info *info, const char *name, const char *format_text,
			 const struct perf_event_attr *attr, struct event_type **ret)
{
	struct tep_event *format;
	int err = format_parse(info->tep, name, format_text, &format);
	struct event_type *type;

	if (err)
		return err;
	type = g_new0(struct event_type, 1);
	type->index = info->types->len;
	type->name = g_strdup(name);
	type->format_text = g_strdup(format_text);
	type->format = format;
	type->attr = *attr;
	type->counts.skipped = -1;
	g_ptr_array_add(info->types, type);
	*ret = type;
	return 0;
}

const struct event_type *trace_info__find_type(const struct trace_info *info, const char *name)
{
	for_each_item(struct event_type, type, info->types)
		if (!strcmp(type->name, name))
			return type;
	return NULL;
}

void trace_info__add_note(struct trace_info *info, const struct note *note)
{
	struct note *copy = g_memdup2(note, sizeof(*note));
	u32 position = info->notes->len;

	while (position && ((struct note *)info->notes->pdata[position - 1])->time > note->time)
		position--;
	copy->text = g_strdup(note->text);
	g_ptr_array_insert(info->notes, (int)position, copy);
}

void trace_info__add_cgroup(struct trace_info *info, u64 id, const char *path)
{
	g_hash_table_insert(info->cgroups, g_memdup2(&id, sizeof(id)), g_strdup(path));
}

const char *trace_info__cgroup_path(const struct trace_info *info, u64 id)
{
	return g_hash_table_lookup(info->cgroups, &id);
}
