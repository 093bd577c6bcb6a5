// SPDX-License-Identifier: GPL-2.0
/* Adds events to a trace: chooses each one's path, loads the programs, pins and commits. */
#include "catalog/format.h"
#include "catalog/spec.h"
#include "catalog/tracefs.h"
#include "pinned/change.h"
#include "pinned/clock.h"
#include "pinned/fast.h"
#include "pinned/filters.h"
#include "pinned/kernel.h"
#include "pinned/links.h"
#include "pinned/load.h"
#include "pinned/sampler.h"
#include "pinned/scope.h"
#include "pinned/trigger.h"
#include "pinned/trigger_load.h"
#include "pinned/trigger_plan.h"

/* The tracking programs, which are also the names of their links' pins. */
static const char *const trackers[] = { "track_fork", "track_exec", "track_exit", "track_cgroup" };

struct addition {
	struct manifest_event *event;
	char *program;			     /* to load, unless there is a sharer */
	const struct manifest_event *sharer; /* attached earlier, with the same program */
};

struct attachment {
	struct trace *trace;
	struct loader *loader;
	struct tep_handle *tep;
	GArray *additions;
	struct filter_slots *filters;
	u32 generic_count;
	bool shuns_fast_path;
};

static bool is_same(const struct manifest_event *event, const struct event_spec *spec)
{
	return !g_strcmp0(event->filter, spec->filter) && event->stacks == spec->stacks &&
	       !g_strcmp0(event->stacks_filter, spec->stacks_filter) &&
	       !g_strcmp0(event->leader, spec->leader) &&
	       !memcmp(&event->attr, &spec->attr, sizeof(spec->attr));
}

/* Gives NULL if there is nothing to do. */
static int enlist(struct trace *trace, const struct event_spec *spec, struct manifest_event **ret)
{
	struct manifest *manifest = trace->manifest;
	struct manifest_event *event = manifest__find(manifest, spec->name);

	*ret = NULL;
	if (event && event->attached && is_same(event, spec))
		return 0;
	if (event && event->attached)
		return fail_usage("%s is attached with another filter or other terms; "
				  "'bpfpersist detach%s %s' comes first",
				  spec->name, name_option(trace->pins->name), spec->name);
	/* After a module is reloaded, its old records still need the old format. */
	if (!event || g_strcmp0(event->format, spec->format) != 0) {
		if (manifest->events->len == MAX_EVENTS)
			return fail_usage("a trace holds at most %d events", MAX_EVENTS);
		event = document_new(&manifest_event_schema);
		event->type = manifest->events->len;
		event->name = g_strdup(spec->name);
		event->format = g_strdup(spec->format);
		g_ptr_array_add(manifest->events, event);
	}
	g_free(event->filter);
	event->filter = g_strdup(spec->filter);
	event->stacks = spec->stacks;
	g_free(event->leader);
	event->leader = g_strdup(spec->leader);
	g_free(event->stacks_filter);
	event->stacks_filter = g_strdup(spec->stacks_filter);
	event->attr = spec->attr;
	event->sample_type |= spec->attr.sample_type;
	*ret = event;
	return 0;
}

static void plan_generic(struct attachment *attachment, struct addition *addition,
			 const struct tep_event *format)
{
	struct event_config *config = &attachment->trace->control->events[addition->event->type];
	struct settings *settings = loader__settings(attachment->loader);
	bool is_syscall = !strcmp(format->system, "syscalls");
	u32 program = MIN(attachment->generic_count, GENERIC_PROGRAMS - 1);

	settings->has_classic_syscalls |= is_syscall;
	config->fixed_size = COMMON_FIELDS_SIZE;
	config->last_dynamic = 0;
	for (const struct tep_format_field *field = format->format.fields; field;
	     field = field->next) {
		int end = field->offset + field->size;

		/* Copies of user memory, which a program's record lacks and we must never store. */
		if (is_syscall && field->flags & TEP_FIELD_IS_DYNAMIC)
			continue;
		config->fixed_size = MAX(config->fixed_size, end);
		if (field->flags & TEP_FIELD_IS_DYNAMIC) {
			config->last_dynamic = field->offset;
			config->dynamic_base = field->flags & TEP_FIELD_IS_RELATIVE ? end : 0;
		}
	}
	addition->event->kind = RECORD_GENERIC;
	if (addition->event->stacks) {
		addition->program = g_strdup("with_stack");
		loader__want_caches(attachment->loader);
		return;
	}
	settings->cookies[program] = attachment->generic_count++ < GENERIC_PROGRAMS
					     ? EVENT_COOKIE(addition->event->type, config->epoch)
					     : 0;
	addition->program = g_strdup_printf("generic_%02o", program);
}

static int plan_sampled(struct attachment *attachment, struct addition *addition)
{
	addition->event->kind = RECORD_SAMPLE;
	addition->program = g_strdup("sample");
	loader__want_caches(attachment->loader);
	return sampler_probe(addition->event);
}

static void plan_fast(struct attachment *attachment, struct addition *addition,
		      const struct fast_event *fast, struct tep_event *format)
{
	struct settings *settings = loader__settings(attachment->loader);
	struct manifest_event *event = addition->event;
	int number = fast_event__syscall_number(fast, format);

	event->kind = event->fast_kind = fast->kind;
	event->syscall = MAX(number, 0);
	settings->type_of_kind[fast->kind] = event->type;
	settings->reports_vruntime |= tep_find_field(format, "vruntime") != NULL;
	settings->reports_ioprio |= tep_find_field(format, "ioprio") != NULL;
	if (number >= 0)
		attachment->trace->control
			->syscall_types[fast->kind == RECORD_SYSCALL_EXIT][number] =
			event->type + 1;

	for_each_item(struct manifest_event, other, attachment->trace->manifest->events)
		if (other->attached && other->kind == fast->kind)
			addition->sharer = other;
	if (!addition->sharer)
		addition->program = g_strdup(fast->program);
}

static int plan(struct attachment *attachment, struct addition *addition)
{
	struct manifest_event *event = addition->event;
	const struct fast_event *fast = NULL;
	struct tep_event *format;
	int err = format_parse(attachment->tep, event->name, event->format, &format)
			  ?: filter_slots__assign(attachment->filters, event, format);

	if (err)
		return err;
	/* Whatever its path is now, it may have a classic link that is still being closed. */
	attachment->trace->control->events[event->type].epoch++;
	scope_set_subject(attachment->trace, event, format);
	loader__settings(attachment->loader)->has_filters |= event->filter || event->stacks_filter;
	if (!format)
		return plan_sampled(attachment, addition);
	/* Only among classic programs is it certain that the hit is recorded before it fires. */
	if (!event->stacks && !attachment->shuns_fast_path &&
	    !manifest__stops_on_event(attachment->trace->manifest, event->name))
		fast = fast_event__find(format);
	if (fast && (!event->filter || filters_run_in(attachment->trace, fast->kind)))
		plan_fast(attachment, addition, fast, format);
	else
		plan_generic(attachment, addition, format);
	return 0;
}

static bool is_lock_event(const struct manifest_event *event)
{
	return g_str_has_prefix(event->name, "lock:");
}

/*
 * Lock events fire while a ringbuf's own lock is held, and their program would wait for it for
 * ever. The kernel skips that program only if the holder is a classic one too.
 */
static int avoid_ringbuf_deadlock(struct attachment *attachment)
{
	const struct manifest_event *fast = NULL;

	if (!attachment->trace->geometry.ringbuf_size)
		return 0;
	for_each_item(struct manifest_event, event, attachment->trace->manifest->events) {
		attachment->shuns_fast_path |= event->attached && is_lock_event(event);
		if (manifest_event__is_on_fast_path(event))
			fast = event;
	}
	for (u32 i = 0; i < attachment->additions->len; i++) {
		const struct manifest_event *event =
			g_array_index(attachment->additions, struct addition, i).event;

		if (is_lock_event(event) && fast)
			return fail_usage(
				"%s could hang the machine in a ringbuf that already has %s; "
				"attach lock events first, or use --buffer percpu",
				event->name, fast->name);
		attachment->shuns_fast_path |= is_lock_event(event);
	}
	return 0;
}

/* A killed attach may have left entries for types that now go to other events. */
static void forget_stale_syscalls(const struct trace *trace)
{
	const GPtrArray *events = trace->manifest->events;

	for (int phase = 0; phase < SYSCALL_PHASES; phase++) {
		for (int number = 0; number < SYSCALL_SLOTS; number++) {
			u16 *entry = &trace->control->syscall_types[phase][number];

			if (*entry &&
			    (*entry > events->len ||
			     !((struct manifest_event *)events->pdata[*entry - 1])->attached))
				*entry = 0;
		}
	}
}

static int pin_addition(const struct attachment *attachment, const struct addition *addition)
{
	OWNED(fd) int shared = -1;

	if (!addition->sharer)
		return links_pin_program(attachment->trace, addition->event,
					 loader__program_fd(attachment->loader, addition->program));
	shared = pins__get(attachment->trace->pins, event_pin(addition->sharer, ROLE_PROGRAM).text);
	return shared < 0 ? shared : links_pin_program(attachment->trace, addition->event, shared);
}

static int pin_services(struct trace *trace, const struct loader *loader)
{
	int err = pins__add(trace->pins, CLOCK_PIN, loader__program_fd(loader, "read_clock"));

	for (size_t i = 0; i < G_N_ELEMENTS(trackers) && !err; i++)
		err = links_pin_tracing(trace->pins, trackers[i],
					loader__program_fd(loader, trackers[i]));
	if (err)
		return err;
	trace->clock_fd = pins__get(trace->pins, CLOCK_PIN);
	if (trace->clock_fd < 0)
		return trace->clock_fd;
	return trace__now(trace, &trace->manifest->created)
		       ?: trace__measure_wall_offset(trace, &trace->manifest->wall_offset);
}

static int load_and_pin(struct attachment *attachment)
{
	struct addition *additions = (struct addition *)attachment->additions->data;
	struct trace *trace = attachment->trace;
	g_autoptr(GPtrArray) added = g_ptr_array_new();
	bool is_new = !trace->control->generation;
	int err = kernel_probe(loader__settings(attachment->loader), &trace->manifest->dialect)
			  ?: avoid_ringbuf_deadlock(attachment);

	for (u32 i = 0; i < attachment->additions->len && !err; i++) {
		err = plan(attachment, &additions[i]);
		if (additions[i].program)
			loader__want(attachment->loader, additions[i].program);
		g_ptr_array_add(added, additions[i].event);
	}
	err = err ?: triggers_prepare(trace, attachment->loader, attachment->filters, added);
	if (err)
		return err;
	if (is_new) {
		loader__want(attachment->loader, "read_clock");
		for (size_t i = 0; i < G_N_ELEMENTS(trackers); i++)
			loader__want(attachment->loader, trackers[i]);
	}

	scope_prepare(trace, attachment->loader);
	err = loader__load(attachment->loader);
	trace->has_uncommitted_pins = true;
	if (!err && is_new)
		err = scope_begin(trace, attachment->loader)
			      ?: pin_services(trace, attachment->loader);
	for (u32 i = 0; i < attachment->additions->len && !err; i++) {
		additions[i].event->attached = true;
		err = pin_addition(attachment, &additions[i]);
	}
	if (!err && is_new)
		err = triggers_pin(trace, attachment->loader);
	if (!err && !trace__is_paused(trace))
		err = links_restore(trace);
	return err ?: triggers_follow(trace, attachment->loader, added);
}

static void clear_addition(void *addition)
{
	g_free(((struct addition *)addition)->program);
}

int trace__attach(struct trace *trace, GPtrArray *specs, u32 *ret_added)
{
	g_autoptr(GArray) additions = g_array_new(false, false, sizeof(struct addition));
	OWNED(tep_handle) struct tep_handle *tep = tep_alloc();
	OWNED(filter_slots) struct filter_slots *filters = filter_slots__new(trace);
	OWNED(loader) struct loader *loader = NULL;
	int err;

	g_array_set_clear_func(additions, clear_addition);
	forget_stale_syscalls(trace);
	for_each_item(struct event_spec, spec, specs) {
		struct addition addition = {};

		err = enlist(trace, spec, &addition.event);
		if (err)
			return err;
		if (addition.event)
			g_array_append_val(additions, addition);
	}
	*ret_added = additions->len;
	if (!additions->len && trace->control->generation)
		return 0;

	/* Modules that were loaded since the last attach have added their strings. */
	g_clear_pointer(&trace->manifest->printk_formats, g_free);
	err = tracefs_read("printk_formats", &trace->manifest->printk_formats)
		      ?: loader__new(trace, &loader);
	if (!err)
		err = load_and_pin(
			&(struct attachment){ trace, loader, tep, additions, filters, 0, false });
	if (!err && !trace->control->generation)
		err = triggers_before_recording(trace) ?: triggers_wind(trace);
	return err ?: trace__commit(trace);
}
