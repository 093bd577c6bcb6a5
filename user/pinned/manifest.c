// SPDX-License-Identifier: GPL-2.0
#include "pinned/manifest.h"

#include "bpf/layout.h"
#include "bpf/record.h"
#include "catalog/format_trial.h"

static const struct schema_member event_members[] = {
	NUMBER_MEMBER(struct manifest_event, type),
	STRING_MEMBER(struct manifest_event, name),
	STRING_MEMBER(struct manifest_event, format),
	STRING_MEMBER(struct manifest_event, filter),
	NUMBER_MEMBER(struct manifest_event, stacks),
	STRING_MEMBER(struct manifest_event, stacks_filter),
	BYTES_MEMBER(struct manifest_event, attr),
	NUMBER_MEMBER(struct manifest_event, kind),
	NUMBER_MEMBER(struct manifest_event, fast_kind),
	NUMBER_MEMBER(struct manifest_event, syscall),
	NUMBER_MEMBER(struct manifest_event, attached),
	NUMBER_MEMBER(struct manifest_event, skipped_earlier),
	STRING_MEMBER(struct manifest_event, leader),
	NUMBER_MEMBER(struct manifest_event, sample_type),
	{ 0 },
};

const struct schema manifest_event_schema = { sizeof(struct manifest_event), event_members };

static const struct schema_member condition_members[] = {
	STRING_MEMBER(struct manifest_condition, text),
	NUMBER_MEMBER(struct manifest_condition, kind),
	NUMBER_MEMBER(struct manifest_condition, threshold),
	NUMBER_MEMBER(struct manifest_condition, selector),
	STRING_MEMBER(struct manifest_condition, event),
	STRING_MEMBER(struct manifest_condition, filter),
	NUMBER_MEMBER(struct manifest_condition, filter_slot),
	{ 0 },
};

const struct schema manifest_condition_schema = { sizeof(struct manifest_condition),
						  condition_members };

static const struct schema_member manifest_members[] = {
	NUMBER_MEMBER(struct manifest, size),
	NUMBER_MEMBER(struct manifest, tracking_size),
	NUMBER_MEMBER(struct manifest, created),
	NUMBER_MEMBER(struct manifest, wall_offset),
	STRING_MEMBER(struct manifest, user),
	STRING_MEMBER(struct manifest, memory_cgroup),
	STRING_MEMBER(struct manifest, header_page),
	STRING_MEMBER(struct manifest, printk_formats),
	STRING_MEMBER(struct manifest, scope_pids),
	STRING_MEMBER(struct manifest, scope_comms),
	STRING_MEMBER(struct manifest, scope_cgroups),
	STRING_MEMBER(struct manifest, scope_cpus),
	STRING_MEMBER(struct manifest, scope_command),
	LIST_MEMBER(struct manifest, conditions, &manifest_condition_schema),
	NUMBER_MEMBER(struct manifest, post_trigger),
	NUMBER_MEMBER(struct manifest, duration),
	BYTES_MEMBER(struct manifest, dialect),
	LIST_MEMBER(struct manifest, events, &manifest_event_schema),
	{ 0 },
};

const struct schema manifest_schema = { sizeof(struct manifest), manifest_members };

void manifest__free(struct manifest *manifest)
{
	document_free(&manifest_schema, manifest);
}

int manifest__check(const struct manifest *manifest)
{
	u32 type = 0;

	if (manifest->events->len > MAX_EVENTS || !manifest->user || !manifest->memory_cgroup ||
	    !manifest->header_page || !manifest->printk_formats)
		return fail(EBADMSG, "its manifest is damaged");
	for_each_item(struct manifest_event, event, manifest->events)
		if (event->type != type++ || !event->name || event->kind >= RECORD_KINDS ||
		    event->fast_kind >= RECORD_KINDS || event->syscall >= SYSCALL_SLOTS ||
		    (!event->format && event->attr.type == PERF_TYPE_TRACEPOINT))
			return fail(EBADMSG, "event %u of its manifest is damaged", type - 1);
	for_each_item(struct manifest_condition, condition, manifest->conditions)
		if (!condition->text)
			return fail(EBADMSG, "a trigger of its manifest is damaged");
	return 0;
}

struct manifest_event *manifest__find(const struct manifest *manifest, const char *name)
{
	for (u32 type = manifest->events->len; type--;) {
		struct manifest_event *event = manifest->events->pdata[type];

		if (!strcmp(event->name, name))
			return event;
	}
	return NULL;
}

bool manifest_event__is_on_fast_path(const struct manifest_event *event)
{
	return event->attached && event->format && event->kind != RECORD_GENERIC;
}

const char *manifest_event__path(const struct manifest_event *event)
{
	if (!event->format)
		return "sampled";
	return event->kind == RECORD_GENERIC ? "generic" : "fast";
}

int manifest__try_formats(const struct manifest *manifest)
{
	g_autoptr(GPtrArray) texts = g_ptr_array_new();

	for_each_item(struct manifest_event, event, manifest->events)
		if (event->format)
			g_ptr_array_add(texts, event->format);
	g_ptr_array_add(texts, NULL);
	return formats_try((char **)texts->pdata);
}
