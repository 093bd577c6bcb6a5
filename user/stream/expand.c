// SPDX-License-Identifier: GPL-2.0
#include "stream/expand.h"

#include <event-parse.h>

#include "stream/expand_profile.h"
#include "stream/field.h"

/* Records of the fast path are zeroed this far at once, which covers nearly all. */
#define USUAL_SIZE 128

struct layout {
	const struct event_type *type;
	const struct fast_event *fast; /* NULL if it has no fast-path records that we can expand */
	struct place places[MAX_FAST_FIELDS];
	u32 fixed_size;
	bool is_syscall;
	struct field period; /* what perf weighs the event by, where that is not 1 */
};

struct common_fields {
	u16 type;
	u8 flags;
	u8 preempt_count;
	s32 pid;
};

struct expander {
	struct dialect dialect;
	struct layout *layouts;
	u32 layout_count;
	struct profile_expander *profile;
	struct event event;
	u8 raw[MAX_RAW_SIZE] __attribute__((aligned(8)));
};

static void describe(struct layout *layout, const struct manifest_event *event,
		     const struct event_type *type)
{
	layout->type = type;
	layout->fixed_size = COMMON_FIELDS_SIZE;
	if (!type->format)
		return;
	for (const struct tep_format_field *field = type->format->format.fields; field;
	     field = field->next)
		layout->fixed_size =
			MAX(layout->fixed_size, MIN((u32)field->offset + field->size, MAX_BYTES));
	layout->is_syscall = g_str_has_prefix(type->name, "syscalls:");
	layout->fast = fast_event__of_kind(event->fast_kind);
	if (layout->fast && !fast_event__locate(layout->fast, type->format, layout->places))
		layout->fast = NULL;
	if (!strcmp(type->name, "sched:sched_stat_runtime"))
		layout->period = field__find(type, "runtime");
	else if (g_str_has_prefix(type->name, "sched:sched_stat_"))
		layout->period = field__find(type, "delay");
}

struct expander *expander__new(const struct manifest *manifest, const struct trace_info *info)
{
	struct expander *expander = g_new0(struct expander, 1);

	expander->dialect = manifest->dialect;
	expander->profile = profile_expander__new(info);
	expander->layout_count = manifest->events->len;
	expander->layouts = g_new0(struct layout, expander->layout_count);
	for_each_item(struct manifest_event, event, manifest->events)
		describe(&expander->layouts[event->type], event, info->types->pdata[event->type]);
	return expander;
}

void expander__free(struct expander *expander)
{
	if (!expander)
		return;
	profile_expander__free(expander->profile);
	g_free(expander->layouts);
	g_free(expander);
}

static inline void put_common_fields(u8 *raw, const struct layout *layout,
				     const struct record *record)
{
	struct common_fields common = {
		.type = layout->type->attr.config,
		.flags = (record->context & IN_SOFTIRQ ? CONTEXT_SOFTIRQ : 0) |
			 (record->context & IN_HARDIRQ ? CONTEXT_HARDIRQ : 0) |
			 (record->context & IN_NMI ? CONTEXT_NMI : 0),
		.pid = record->current->tid,
	};

	memcpy(raw, &common, sizeof(common));
}

static u32 expand_generic(u8 *raw, const struct layout *layout, const struct record *record)
{
	u32 size = COMMON_FIELDS_SIZE + record->size;

	put_common_fields(raw, layout, record);
	memcpy(raw + COMMON_FIELDS_SIZE, record->bytes, record->size);
	/* The padding after the call's number is whatever was on the kernel's stack. */
	if (layout->is_syscall)
		memset(raw + COMMON_FIELDS_SIZE + sizeof(int), 0, sizeof(int));
	if (size < layout->fixed_size)
		memset(raw + size, 0, layout->fixed_size - size);
	return MAX(size, layout->fixed_size);
}

static inline u32 expand_fast(struct expander *expander, const struct layout *layout,
			      const struct record *record)
{
	struct expansion expansion = { record, &expander->dialect, layout->places, expander->raw,
				       layout->fixed_size };

	memset(expander->raw, 0, USUAL_SIZE);
	if (G_UNLIKELY(layout->fixed_size > USUAL_SIZE))
		memset(expander->raw, 0, layout->fixed_size);
	put_common_fields(expander->raw, layout, record);
	layout->fast->expand(&expansion);
	return expansion.size;
}

static inline bool expand_sample(struct expander *expander, const struct record *record)
{
	const struct layout *layout = &expander->layouts[record->type];
	struct event *event = &expander->event;

	event->kind = EVENT_SAMPLE;
	event->type = layout->type;
	if (record->kind == RECORD_SAMPLE) {
		profile_expander__sample(expander->profile, record, event);
		return true;
	}
	if (record->kind == RECORD_GENERIC)
		event->raw_size = expand_generic(expander->raw, layout, record);
	else if (layout->fast)
		event->raw_size = expand_fast(expander, layout, record);
	else
		return false;
	event->raw = expander->raw;
	event->period = layout->period.size ? field__number(&layout->period, event) : 1;
	return true;
}

static bool expand_tracking(struct expander *expander, const struct record *record)
{
	struct event *event = &expander->event;

	switch (record->kind) {
	case RECORD_FORK:
		event->kind = EVENT_FORK;
		return true;
	case RECORD_EXEC:
		*(char *)mempcpy(expander->raw, record->bytes, record->size) = '\0';
		event->kind = EVENT_EXEC;
		event->path = (const char *)expander->raw;
		return true;
	case RECORD_EXIT:
		event->kind = EVENT_EXIT;
		event->exit_code = (int)record->number;
		return true;
	case RECORD_MAPPING:
		profile_expander__mapping(expander->profile, record, event);
		return true;
	default:
		return false;
	}
}

const struct event *expander__expand(struct expander *expander, const struct record *record,
				     u32 cpu)
{
	struct event *event = &expander->event;
	bool is_event;

	*event = (struct event){
		.cpu = cpu,
		.time = record->time,
		.task = record->current,
		.other = record->other,
	};
	/* A type in between was attached after a follower began. */
	if (G_LIKELY(record->type < expander->layout_count))
		is_event = expand_sample(expander, record);
	else
		is_event = record->type >= MAX_EVENTS && expand_tracking(expander, record);
	if (G_UNLIKELY(record->stack.use))
		profile_expander__stack(expander->profile, record, event);
	return is_event ? event : NULL;
}
