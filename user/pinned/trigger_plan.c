// SPDX-License-Identifier: GPL-2.0
#include "base/device.h"
#include "pinned/trigger_plan.h"

#include <stdlib.h>

#include "base/names.h"
#include "base/units.h"
#include "catalog/spec.h"
#include "catalog/tracefs.h"
#include "catalog/trigger.h"

struct planner {
	struct manifest *manifest;
	GPtrArray *events;
	GPtrArray *notes;
	u32 first_added; /* in `events` */
};

static struct event_spec *find_event(const GPtrArray *events, const char *name, u32 from)
{
	for (u32 i = from; i < events->len; i++)
		if (g_str_equal(((struct event_spec *)events->pdata[i])->name, name))
			return events->pdata[i];
	return NULL;
}

/* Takes over the event. One that the user asked for stays as it is. */
static void record_too(struct planner *planner, struct event_spec *event)
{
	struct event_spec *added = find_event(planner->events, event->name, planner->first_added);

	if (!find_event(planner->events, event->name, 0)) {
		g_ptr_array_add(planner->events, event);
		return;
	}
	if (added) {
		g_autofree char *earlier = g_steal_pointer(&added->filter);

		if (earlier && event->filter)
			added->filter = g_strdup_printf("(%s) || (%s)", earlier, event->filter);
	}
	event_spec__free(event);
}

static int resolve(struct planner *planner, char *specs, const char *filter, GPtrArray **ret)
{
	const struct spec_request request = { .specs = (char *[]){ specs, NULL },
					      .filter = filter };

	return specs_resolve(&request, planner->notes, ret);
}

static int add_condition(struct planner *planner, const struct trigger_spec *spec,
			 const struct event_spec *event, u32 selector)
{
	struct manifest_condition *condition;

	if (planner->manifest->conditions->len == MAX_CONDITIONS)
		return fail_usage("a trace has at most %d triggers, and each event counts as one",
				  MAX_CONDITIONS);
	condition = document_new(&manifest_condition_schema);
	*condition = (struct manifest_condition){
		.text = g_strdup(spec->text),
		.kind = spec->kind,
		.threshold = spec->threshold,
		.selector = selector,
		.event = event ? g_strdup(event->name) : NULL,
		.filter = event ? g_strdup(event->filter) : NULL,
	};
	g_ptr_array_add(planner->manifest->conditions, condition);
	return 0;
}

static int plan_events(struct planner *planner, const struct trigger_spec *spec)
{
	g_autoptr(GPtrArray) events = NULL;
	int err = resolve(planner, spec->subject, spec->filter, &events);

	while (!err && events->len) {
		struct event_spec *event = events->pdata[0];

		if (!event->format)
			return fail_usage("%s is sampled, and only a tracepoint can be a trigger",
					  event->name);
		err = add_condition(planner, spec, event, 0);
		record_too(planner, g_ptr_array_steal_index(events, 0));
	}
	return err;
}

/* Partitions, md and most dm devices have no requests of their own. */
static int find_disk(const char *name, u32 *ret)
{
	g_autofree char *queues = g_build_filename("/sys/block", name, "mq", NULL);
	g_autofree char *path = g_build_filename("/sys/block", name, "dev", NULL);
	g_autofree char *numbers = NULL;

	if (!g_file_get_contents(path, &numbers, NULL, NULL))
		return fail_usage("there is no disk '%s'; /sys/block lists the whole disks", name);
	if (access(queues, F_OK))
		return fail_usage(
			"%s passes its I/O on without making requests; name a disk below it", name);
	*ret = parse_device(numbers);
	return 0;
}

/* A call's tracepoints are named after its function: those of stat end in newstat. */
static char *events_of_syscall(const char *typed, u32 number)
{
	const char *prefix = "syscalls:sys_enter_", *call = typed;
	g_auto(GStrv) names = NULL;

	for (char **name = tracefs_list(&names) ? NULL : names; name && *name; name++)
		if (g_str_has_prefix(*name, prefix) &&
		    syscall_table__number(syscall_table__native(), *name + strlen(prefix)) ==
			    (int)number)
			call = *name + strlen(prefix);
	return g_strdup_printf("%s%s,syscalls:sys_exit_%s", prefix, call, call);
}

/* The events in which a reader finds the wait; NULL if the trace has as good. */
static char *events_of_wait(const struct planner *planner, const struct trigger_spec *spec,
			    u32 selector)
{
	if (spec->kind == TRIGGER_IO)
		return g_strdup("block:block_rq_issue,block:block_rq_complete");
	if (spec->kind != TRIGGER_SYSCALL)
		return g_strdup("sched:sched_switch,sched:sched_waking");
	if (find_event(planner->events, "raw_syscalls:sys_enter", 0) &&
	    find_event(planner->events, "raw_syscalls:sys_exit", 0))
		return NULL;
	return events_of_syscall(spec->subject, selector);
}

static int plan_wait(struct planner *planner, const struct trigger_spec *spec)
{
	g_autofree char *names = NULL;
	g_autoptr(GPtrArray) events = NULL;
	u32 selector = ANY_SELECTOR;
	int result = 0;

	if (spec->kind == TRIGGER_SYSCALL)
		selector = result = trigger_spec__syscall(spec, NULL);
	else if (spec->subject)
		result = find_disk(spec->subject, &selector);
	if (result < 0)
		return result;
	names = events_of_wait(planner, spec, selector);
	/* The trigger itself does without them. */
	if (names && resolve(planner, names, NULL, &events))
		g_ptr_array_add(planner->notes, g_strdup_printf("this kernel lacks %s", names));
	while (events && events->len)
		record_too(planner, g_ptr_array_steal_index(events, 0));
	return add_condition(planner, spec, NULL, selector);
}

static void note_additions(const struct planner *planner)
{
	const GPtrArray *events = planner->events;
	GString *line;

	if (planner->first_added == events->len)
		return;
	line = g_string_new("for the triggers, it also records");
	for (u32 i = planner->first_added; i < events->len; i++)
		g_string_append_printf(line, " %s", ((struct event_spec *)events->pdata[i])->name);
	g_ptr_array_add(planner->notes, g_string_free(line, false));
}

int trace__set_triggers(struct trace *trace, const struct trigger_request *request,
			GPtrArray *events, GPtrArray *notes)
{
	struct planner planner = { trace->manifest, events, notes, events->len };

	trace->manifest->post_trigger = request->post_trigger;
	trace->manifest->duration = request->duration;
	for_each_item(struct trigger_spec, spec, request->specs) {
		int err = spec->kind == TRIGGER_ON_EVENT ? plan_events(&planner, spec)
							 : plan_wait(&planner, spec);

		if (err)
			return fail_within(err, "--stop-on '%s'", spec->text);
	}
	note_additions(&planner);
	if (request->specs->len && trace->geometry.pools[POOL_EVENTS].stops_when_full)
		g_ptr_array_add(notes, g_strdup("once this buffer is full, it misses what leads up "
						"to a trigger; one that overwrites does not"));
	return 0;
}

static gboolean specs_equal(const void *spec, const void *other)
{
	return trigger_spec__equals(spec, other);
}

static bool has_triggers(const struct manifest *manifest, const GPtrArray *specs)
{
	g_autofree char **texts = manifest__list_triggers(manifest);
	g_autoptr(GPtrArray) kept = NULL;

	if (trigger_specs_parse(texts, &kept) || kept->len != specs->len)
		return false;
	for_each_item(struct trigger_spec, spec, specs)
		if (!g_ptr_array_find_with_equal_func(kept, spec, specs_equal, NULL))
			return false;
	return true;
}

int trace__check_triggers(const struct trace *trace, const struct trigger_request *request)
{
	const struct manifest *manifest = trace->manifest;
	g_autofree char **texts = manifest__list_triggers(manifest);
	g_autofree char *joined = g_strjoinv("' and '", texts);
	g_autofree char *quoted = g_strdup_printf("'%s'", joined);

	if (request->specs->len && !has_triggers(manifest, request->specs))
		return trace__fail_as_fixed(trace, "--stop-on", *texts ? quoted : NULL);
	if (request->has_post_trigger && request->post_trigger != manifest->post_trigger)
		return trace__fail_as_fixed(trace, "--post-trigger",
					    format_duration(manifest->post_trigger).text);
	if (request->duration && request->duration != manifest->duration)
		return trace__fail_as_fixed(
			trace, "--duration",
			manifest->duration ? format_duration(manifest->duration).text : NULL);
	return 0;
}

char **manifest__list_triggers(const struct manifest *manifest)
{
	char **texts = g_new0(char *, manifest->conditions->len + 1);
	u32 count = 0;

	for_each_item(struct manifest_condition, condition, manifest->conditions)
		if (!g_strv_contains((const char *const *)texts, condition->text))
			texts[count++] = condition->text;
	return texts;
}

bool manifest__stops_on_event(const struct manifest *manifest, const char *name)
{
	for_each_item(struct manifest_condition, condition, manifest->conditions)
		if (!g_strcmp0(condition->event, name))
			return true;
	return false;
}
