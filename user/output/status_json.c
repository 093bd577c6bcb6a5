// SPDX-License-Identifier: GPL-2.0
/* A trace's status for programs. Keys may be added, but never change. */
#include "base/text.h"
#include "output/json_add.h"
#include "output/status.h"
#include "pinned/scope.h"
#include "stream/clock.h"
#include "pinned/trigger_plan.h"

/* A time of 0 adds null. */
static void add_time(json_object *object, const char *key, const struct status *status, u64 time)
{
	struct trace_info info = { .has_wall_clock = true, .wall_offset = status->wall_offset };
	struct time_text text = format_utc(&info, time);

	json_add_text(object, key, time ? text.text : NULL);
}

static void add_counts(json_object *object, const struct event_counts *counts)
{
	json_add_number(object, "fired", counts->fired);
	json_add_number(object, "held", counts->held);
	json_add_number(object, "overwritten", counts->overwritten);
	json_add_number(object, "dropped", counts->dropped);
	json_add_number(object, "lost", counts->lost);
	json_object_object_add(object, "skipped",
			       counts->skipped < 0 ? NULL : json_object_new_int64(counts->skipped));
}

static void add_buffers(json_object *root, const struct status *status)
{
	json_object *buffer = json_add_object(root, "buffer"),
		    *tracking = json_add_object(root, "tracking");

	json_add_text(buffer, "kind", status->kind);
	json_add_text(buffer, "when_full", status->when_full);
	json_add_number(buffer, "size", status->size);
	json_add_number(buffer, "used", status->used);
	json_add_flag(buffer, "full", status->is_full);
	json_add_number(buffer, "lasts_ns", status->lasts_ns);
	json_add_number(buffer, "size_for_an_hour", status->size_for_an_hour);
	json_add_text(buffer, "memory_cgroup", status->trace->manifest->memory_cgroup);
	json_add_number(tracking, "size", status->trace->manifest->tracking_size);
	json_add_number(tracking, "used", status->tracking_used);
	add_counts(tracking, &status->tracking);
}

static void add_span(json_object *root, const struct status *status)
{
	json_object *span = json_add_object(root, "span");

	add_time(span, "first", status, status->first_time);
	add_time(span, "last", status, status->last_time);
	json_add_number(span, "first_ns", status->first_time);
	json_add_number(span, "last_ns", status->last_time);
	json_add_number(span, "complete_from_ns", status->complete_from);
	json_add_number(span, "complete_until_ns", status->complete_until);
}

static void add_sampler(json_object *object, const struct sampler_state *sampler)
{
	json_object *dead = json_object_new_array();

	json_add_number(object, "time_enabled_ns", sampler->time_enabled);
	json_add_number(object, "time_running_ns", sampler->time_running);
	for (u32 i = 0; i < sampler->dead_cpus->len; i++)
		json_object_array_add(
			dead, json_object_new_uint64(g_array_index(sampler->dead_cpus, u32, i)));
	json_object_object_add(object, "dead_cpus", dead);
}

static void add_firing(json_object *root, const struct status *status)
{
	const struct firing *firing = &status->firing;
	json_object *object;

	if (!firing->time) {
		json_add_text(root, "trigger", NULL);
		return;
	}
	object = json_add_object(root, "trigger");
	json_add_text(object, "text", firing->text);
	json_add_number(object, "time_ns", firing->time);
	add_time(object, "wall", status, firing->time);
	json_add_number(object, "value_ns", firing->value);
	json_add_number(object, "pid", firing->task.pid);
	json_add_number(object, "tid", firing->task.tid);
	json_add_text(object, "comm", firing->task.comm);
	json_add_flag(object, "unfinished", firing->is_unfinished);
	json_add_number(object, "frozen_ns", firing->frozen_at);
	json_add_flag(object, "cut_short", firing->is_cut_short);
	json_add_flag(object, "drained", !status->has_undrained_trigger);
}

static void add_triggers(json_object *root, const struct status *status)
{
	const struct manifest *manifest = status->trace->manifest;
	g_autofree char **texts = manifest__list_triggers(manifest);
	json_object *list = json_object_new_array();

	for (char **text = texts; *text; text++) {
		g_autofree char *printable = text_printable(*text);

		json_object_array_add(list, json_object_new_string(printable));
	}
	json_object_object_add(root, "stop_on", list);
	json_add_number(root, "post_trigger_ns", manifest->post_trigger);
	json_add_number(root, "triggers_fired", status->firings);
	json_add_number(root, "unwatched", status->unwatched);
	json_add_number(root, "duration_ns", manifest->duration);
	add_time(root, "stops_at", status, status->deadline);
}

static json_object *event_to_json(const struct event_status *entry)
{
	json_object *object = json_object_new_object();

	json_add_text(object, "name", entry->event->name);
	json_add_text(object, "path", manifest_event__path(entry->event));
	json_add_flag(object, "attached", entry->event->attached);
	json_add_text(object, "filter", entry->event->filter);
	add_counts(object, &entry->counts);
	json_object_object_add(object, "share_of_buffer", json_object_new_double(entry->share));
	if (entry->sampler)
		add_sampler(object, entry->sampler);
	return object;
}

static json_object *status_to_json(const struct status *status)
{
	json_object *root = json_object_new_object(), *events = json_object_new_array();
	g_autofree char *scope = manifest__describe_scope(status->trace->manifest);

	json_add_text(root, "name", status->trace->pins->name);
	json_add_text(root, "state", status->state);
	add_firing(root, status);
	add_triggers(root, status);
	json_add_text(root, "scope", scope);
	json_add_text(root, "attached_by", status->trace->manifest->user);
	add_time(root, "attached_at", status, status->trace->manifest->created);
	add_time(root, "drained_until", status, status->drained_until);
	json_add_number(root, "undrained", status->undrained);
	json_add_number(root, "marks", status->marks);
	json_add_number(root, "marks_overwritten", status->marks_overwritten);
	json_object_object_add(root, "events_per_second",
			       json_object_new_double(status->events_per_second));
	add_buffers(root, status);
	add_span(root, status);
	add_counts(json_add_object(root, "total"), &status->total);
	for (u32 i = 0; i < status->events->len; i++)
		json_object_array_add(events, event_to_json(&g_array_index(
						      status->events, struct event_status, i)));
	json_object_object_add(root, "events", events);
	return root;
}

static void write_and_put(json_object *root, FILE *out)
{
	fprintf(out, "%s\n",
		json_object_to_json_string_ext(root, JSON_C_TO_STRING_PRETTY |
							     JSON_C_TO_STRING_SPACED |
							     JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(root);
}

void status__write_json(const struct status *status, FILE *out)
{
	write_and_put(status_to_json(status), out);
}

void statuses_write_json(GPtrArray *statuses, FILE *out)
{
	json_object *list = json_object_new_array();

	for_each_item(struct status, status, statuses)
		json_object_array_add(list, status_to_json(status));
	write_and_put(list, out);
}
