// SPDX-License-Identifier: GPL-2.0
#include "stream/expand.h"

#include <event-parse.h>
#include <stdint.h>

#include "base/threads.h"
#include "stream/field.h"

/* Records of the fast path are zeroed this far at once, which covers nearly all. */
#define USUAL_SIZE 80

struct layout {
	const struct event_type *type;
	const struct fast_event *fast; /* NULL if it has no fast-path records that we can expand */
	struct place places[MAX_FAST_FIELDS];
	u32 fixed_size;
	u16 id;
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
	u32 layout_count;
	struct layout layouts[];
};

static void describe(struct layout *layout, const struct manifest_event *event,
		     const struct event_type *type)
{
	layout->type = type;
	layout->id = type->attr.config;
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
	struct expander *expander =
		alloc_apart(sizeof(*expander) + manifest->events->len * sizeof(struct layout));

	expander->dialect = manifest->dialect;
	expander->layout_count = manifest->events->len;
	for_each_item(struct manifest_event, event, manifest->events)
		describe(&expander->layouts[event->type], event, info->types->pdata[event->type]);
	return expander;
}

void expander__free(struct expander *expander)
{
	g_aligned_free(expander);
}

static inline void put_common_fields(u8 *raw, const struct layout *layout,
				     const struct record *record)
{
	struct common_fields common = {
		.type = layout->id,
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

static inline u32 expand_fast(const struct expander *expander, u8 *raw, const struct layout *layout,
			      const struct record *record)
{
	struct expansion expansion = { record, &expander->dialect, layout->places, raw,
				       layout->fixed_size };

	memset(raw, 0, USUAL_SIZE);
	if (G_UNLIKELY(layout->fixed_size > USUAL_SIZE))
		memset(raw, 0, layout->fixed_size);
	put_common_fields(raw, layout, record);
	layout->fast->expand(&expansion);
	return expansion.size;
}

static inline u8 *expand_event(const struct expander *expander, const struct record *record,
			       struct event *event, u8 *room)
{
	const struct layout *layout = &expander->layouts[record->type];

	event->type = layout->type;
	if (record->kind == RECORD_SAMPLE)
		return expand_sample(record, event, room);
	if (record->kind == RECORD_GENERIC)
		event->raw_size = expand_generic(room, layout, record);
	else if (layout->fast)
		event->raw_size = expand_fast(expander, room, layout, record);
	else
		return NULL;
	event->raw = room;
	event->period = layout->period.size ? field__number(&layout->period, event) : 1;
	return room + event->raw_size;
}

static u8 *expand_tracking(const struct record *record, struct event *event, u8 *room)
{
	switch (record->kind) {
	case RECORD_FORK:
		event->kind = EVENT_FORK;
		return room;
	case RECORD_EXEC:
		event->kind = EVENT_EXEC;
		event->path = (const char *)room;
		return mempcpy(mempcpy(room, record->bytes, record->size), "", 1);
	case RECORD_EXIT:
		event->kind = EVENT_EXIT;
		event->exit_code = (int)record->number;
		return room;
	case RECORD_MAPPING:
		return expand_mapping(record, event, room);
	default:
		return NULL;
	}
}

u8 *expander__expand(const struct expander *expander, const struct record *record, u32 cpu,
		     struct event *event, u8 *room)
{
	/* A copy compiles to a few wide moves; zeroing in place becomes a slow string operation. */
	static const struct event sample = { .kind = EVENT_SAMPLE };

	memcpy(event, &sample, sizeof(sample));
	event->cpu = cpu;
	event->time = record->time;
	event->task = record->current;
	event->other = record->other;
	/* A type in between was attached after a follower began. */
	if (G_LIKELY(record->type < expander->layout_count))
		room = expand_event(expander, record, event, room);
	else
		room = record->type >= MAX_EVENTS ? expand_tracking(record, event, room) : NULL;
	if (G_UNLIKELY(!room))
		return NULL;
	room += -(uintptr_t)room % sizeof(u64);
	return G_UNLIKELY(record->stack.use) ? expand_stack(record, event, room) : room;
}
