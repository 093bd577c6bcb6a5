// SPDX-License-Identifier: GPL-2.0
#include "stream/stream.h"

#include "stream/selector.h"
#include "stream/symbols.h"
#include "stream/window.h"

struct stream {
	struct source *source;
	struct window wanted;  /* for gaps and the like, which may lie outside the samples' time */
	struct window samples; /* narrower only for summaries */
	struct window span;
	bool judges_content;
	bool judges_origin;
	bool has_ended;
	u32 cpu; /* of the last event */
	struct task_table *tasks;
	struct field *others;	/* by event_type.index; NULL if the source keeps `tasks` */
	struct event completed; /* the last event, if `other` had to be added */
	struct selector selector;
	struct symbols *symbols;
};

bool selection__is_empty(const struct selection *selection)
{
	return !memcmp(selection, &(struct selection){ 0 }, sizeof(*selection));
}

static struct window intersect(struct window window, u64 from, u64 until)
{
	return (struct window){ MAX(window.from, from), MIN(window.until, until) };
}

static void plan_time(struct stream *stream, enum stream_mode mode)
{
	const struct trace_info *info = stream->source->info;

	stream->samples = stream->wanted;
	stream->span = intersect(stream->wanted, info->first_time, info->last_time);
	if (mode == STREAM_SUMMARY) {
		stream->span = intersect(stream->span, info->complete_from, info->complete_until);
		stream->samples = stream->span;
	}
	if (stream->span.from > stream->span.until)
		stream->span.from = stream->span.until = MIN(stream->span.from, info->last_time);
	if (stream->source->narrow)
		stream->source->narrow(stream->source, stream->samples.from, stream->samples.until);
}

int stream__new(struct source *source, const struct selection *selection, enum stream_mode mode,
		struct stream **ret)
{
	OWNED(stream) struct stream *stream = g_new0(struct stream, 1);
	const struct trace_info *info = source->info;
	int err;

	stream->source = source;
	err = window__select(selection, info, &stream->wanted)
		      ?: selector__init(&stream->selector, selection, info);
	if (err)
		return err;
	plan_time(stream, mode);
	stream->judges_content = selection->events || selection->filter;
	stream->judges_origin =
		mode == STREAM_SELECTED && (stream->selector.tasks || stream->selector.cpus);
	stream->symbols = symbols__new(info);
	stream->tasks = source->tasks ?: task_table__new();
	if (!source->tasks) {
		stream->others = g_new(struct field, info->types->len + 1);
		for_each_item(struct event_type, type, info->types)
			stream->others[type->index] = other_task_field(type);
	}
	*ret = g_steal_pointer(&stream);
	return 0;
}

void stream__free(struct stream *stream)
{
	if (!stream)
		return;
	if (stream->others)
		task_table__free(stream->tasks);
	g_free(stream->others);
	symbols__free(stream->symbols);
	selector__clear(&stream->selector);
	source__free(stream->source);
	g_free(stream);
}

const struct trace_info *stream__info(const struct stream *stream)
{
	return stream->source->info;
}

void stream__span(const struct stream *stream, u64 *ret_from, u64 *ret_until)
{
	*ret_from = stream->span.from;
	*ret_until = stream->span.until;
}

static inline void learn_task(struct stream *stream, const struct task *task, u32 cpu)
{
	if (task && !task_table__find_equal(stream->tasks, task, cpu))
		task_table__put(stream->tasks, task, cpu);
}

static inline const struct event *learn_tasks(struct stream *stream, const struct event *event)
{
	const struct task *other;

	learn_task(stream, event->other, event->cpu);
	learn_task(stream, event->task, event->cpu);
	if (event->other || event->kind != EVENT_SAMPLE)
		return event;
	other = task_table__find_other(stream->tasks, &stream->others[event->type->index], event);
	if (!other)
		return event;
	stream->completed = *event;
	stream->completed.other = other;
	return &stream->completed;
}

bool stream__selects_time(const struct stream *stream, u64 time)
{
	return time >= stream->samples.from && time <= stream->samples.until;
}

static inline bool selects_sample(const struct stream *stream, const struct event *sample)
{
	return stream__selects_time(stream, sample->time) &&
	       (!stream->judges_content || selector__has_content(&stream->selector, sample)) &&
	       (!stream->judges_origin ||
		selector__has_origin(&stream->selector, stream->tasks, sample));
}

static bool take_side_event(struct stream *stream, const struct event *event)
{
	if (event->kind == EVENT_GAP)
		return event->time >= stream->wanted.from &&
		       (!stream->judges_origin || !event->lost ||
			stream__selects_cpu(stream, event->cpu));
	if (event->kind == EVENT_FORK && stream->selector.tasks)
		task_set__follow_fork(stream->selector.tasks, event);
	symbols__update(stream->symbols, event);
	return true;
}

int stream__next(struct stream *stream, const struct event **ret)
{
	while (!stream->has_ended) {
		const struct event *event;
		int result = stream->source->next(stream->source, &event);

		if (G_UNLIKELY(result < 0))
			return result;
		if (G_UNLIKELY(!result || event->time > stream->wanted.until))
			break;
		stream->cpu = event->cpu;
		if (stream->others)
			event = learn_tasks(stream, event);
		if (G_LIKELY(event->kind == EVENT_SAMPLE) ? selects_sample(stream, event)
							  : take_side_event(stream, event)) {
			*ret = event;
			return 1;
		}
	}
	stream->has_ended = true;
	return 0;
}

void stream__resume(struct stream *stream)
{
	stream->has_ended = false;
}

const struct task *stream__task(const struct stream *stream, s32 tid)
{
	return task_table__find(stream->tasks, tid, stream->cpu);
}

bool stream__selects_task(const struct stream *stream, const struct task *task)
{
	return !stream->selector.tasks || (task && task_set__has(stream->selector.tasks, task));
}

bool stream__selects_origin(const struct stream *stream, const struct event *sample)
{
	return selector__has_origin(&stream->selector, stream->tasks, sample);
}

bool stream__selects_cpu(const struct stream *stream, u32 cpu)
{
	return selector__has_cpu(&stream->selector, cpu);
}

bool stream__selects_type(const struct stream *stream, const struct event_type *type)
{
	return stream->selector.rules[type->index].is_selected;
}

bool stream__ignores_tasks_for(const struct stream *stream, const struct event_type *type)
{
	const struct type_rule *rule = &stream->selector.rules[type->index];

	return stream->judges_origin && stream->selector.tasks && rule->is_selected &&
	       !rule->is_note && subject__is_machine_wide(&rule->subject);
}

struct symbols *stream__symbols(struct stream *stream)
{
	return stream->symbols;
}
