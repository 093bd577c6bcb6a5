// SPDX-License-Identifier: GPL-2.0
#include "pinned/trigger_load.h"

#include "catalog/format.h"
#include "pinned/clock.h"
#include "pinned/links.h"

#define EVENT_PROGRAM "trigger_on_event"
/* Eight waits each, so that a full one is rare below a quarter of the table. */
#define LEAST_BUCKETS 2048
#define BUCKETS_PER_CPU 64

#define KIND(name) (1 << TRIGGER_##name)

/* Each is pinned under its name. Those that end waits come first, so that no end is missed. */
static const struct watcher {
	const char *program;
	u32 kinds;
	const char *follows; /* a glob of the events that show a reader the end of a wait */
} watchers[] = {
	{ "watch_switch", KIND(RUNQ) | KIND(BLOCKED), "sched:sched_switch" },
	{ "watch_wakeup", KIND(RUNQ) | KIND(BLOCKED), "sched:sched_wakeup" },
	{ "watch_new_task", KIND(RUNQ), "" },
	{ "watch_complete", KIND(IO), "block:block_rq_complete" },
	{ "watch_merge", KIND(IO), "" },
	{ "watch_issue", KIND(IO), "" },
	{ "watch_insert", KIND(IO), "" },
	{ "watch_exit", KIND(SYSCALL), "*syscalls:sys_exit*" },
	{ "watch_enter", KIND(SYSCALL), "" },
};

#define for_each_watcher(watcher, manifest)                          \
	for (const struct watcher *watcher = watchers;               \
	     watcher < watchers + G_N_ELEMENTS(watchers); watcher++) \
		if (watcher->kinds & wait_kinds(manifest))

static u32 wait_kinds(const struct manifest *manifest)
{
	u32 kinds = 0;

	for_each_item(struct manifest_condition, condition, manifest->conditions)
		kinds |= condition->kind < WAIT_KINDS ? 1 << condition->kind : 0;
	return kinds;
}

bool manifest__needs_timer(const struct manifest *manifest)
{
	return manifest->duration || manifest->post_trigger || wait_kinds(manifest);
}

static int prepare_event(struct manifest_condition *condition, const struct manifest *manifest,
			 struct filter_slots *filters)
{
	const struct manifest_event *event = manifest__find(manifest, condition->event);
	OWNED(tep_handle) struct tep_handle *tep = tep_alloc();
	struct tep_event *format;

	condition->selector = event->type;
	return format_parse(tep, event->name, event->format, &format)
		       ?: filter_slots__store(filters, condition->filter, format,
					      &condition->filter_slot);
}

static void prepare_wait(const struct manifest_condition *condition,
			 struct trigger_settings *settings)
{
	u64 *least = &settings->least_threshold[condition->kind];

	*least = MIN(*least, condition->threshold);
	if (condition->kind == TRIGGER_SYSCALL)
		settings->syscalls[condition->selector / 64] |= 1ULL << condition->selector % 64;
}

static void describe(const struct trace *trace, struct loader *loader)
{
	struct trigger_settings *settings = loader__triggers(loader);
	u32 buckets = MAX(LEAST_BUCKETS, BUCKETS_PER_CPU * trace->geometry.cpus);

	settings->post_trigger = trace->manifest->post_trigger;
	settings->wait_kinds = wait_kinds(trace->manifest);
	settings->wait_buckets = settings->wait_kinds ? 1U << g_bit_storage(buckets - 1) : 0;
	for (int kind = 0; kind < WAIT_KINDS; kind++)
		settings->least_threshold[kind] = G_MAXINT64;
	for_each_item(struct manifest_condition, condition, trace->manifest->conditions) {
		if (condition->kind != TRIGGER_ON_EVENT)
			prepare_wait(condition, settings);
		settings->conditions[settings->count++] = (struct condition){
			.threshold = condition->threshold,
			.kind = condition->kind,
			.selector = condition->selector,
			.filter_slot = condition->filter_slot,
		};
	}
}

static int prepare_timer(const struct trace *trace, struct loader *loader)
{
	OWNED(mapped) struct mapped *waits = NULL;

	loader__want(loader, WIND_PIN);
	for_each_watcher(watcher, trace->manifest)
		loader__want(loader, watcher->program);
	return mapped__create_pinned(trace->pins, WAITS_PIN, sizeof(struct wait_bucket),
				     MAX(loader__triggers(loader)->wait_buckets, 1), &waits);
}

static int prepare_new(const struct trace *trace, struct loader *loader,
		       struct filter_slots *filters)
{
	const struct manifest *manifest = trace->manifest;
	int err = ringbuf_pin(trace->pins, BELL_PIN, getpagesize());

	loader__want(loader, BY_HAND_PIN);
	for_each_item(struct manifest_condition, condition, manifest->conditions)
		if (!err && condition->kind == TRIGGER_ON_EVENT)
			err = prepare_event(condition, manifest, filters);
	describe(trace, loader);
	return err || !manifest__needs_timer(manifest) ? err : prepare_timer(trace, loader);
}

static bool has_match(const GPtrArray *events, const char *glob)
{
	for_each_item(struct manifest_event, event, events)
		if (glob && g_pattern_match_simple(glob, event->name))
			return true;
	return false;
}

int triggers_prepare(const struct trace *trace, struct loader *loader, struct filter_slots *filters,
		     const GPtrArray *added)
{
	for_each_item(struct manifest_condition, condition, trace->manifest->conditions) {
		if (!has_match(added, condition->event))
			continue;
		loader__want(loader, EVENT_PROGRAM);
		loader__settings(loader)->has_filters |= condition->filter != NULL;
	}
	if (!trace->control->generation)
		return prepare_new(trace, loader, filters);
	for_each_watcher(watcher, trace->manifest)
		if (has_match(added, watcher->follows))
			loader__want(loader, watcher->program);
	describe(trace, loader);
	return 0;
}

static int pin_program(const struct trace *trace, const struct loader *loader, const char *name)
{
	return pins__add(trace->pins, name, loader__program_fd(loader, name));
}

int triggers_pin(const struct trace *trace, const struct loader *loader)
{
	int err = pin_program(trace, loader, BY_HAND_PIN);

	for_each_watcher(watcher, trace->manifest)
		err = err ?: pin_program(trace, loader, watcher->program);
	if (err || !manifest__needs_timer(trace->manifest))
		return err;
	return pin_program(trace, loader, WIND_PIN)
		       ?: pins__add(trace->pins, TICKER_PIN, loader__ticker_fd(loader));
}

static char *link_pin(const char *program)
{
	return g_strconcat(ROLE_LINK "_", program, NULL);
}

static int restore_link(const struct pins *pins, const char *program)
{
	g_autofree char *pin = link_pin(program);
	OWNED(fd) int link = pins__get(pins, pin);
	OWNED(fd) int fd = -1;

	if (link != -ENOENT)
		return MIN(link, 0);
	fd = pins__get(pins, program);
	return fd < 0 ? fd : links_pin_tracing(pins, pin, fd);
}

int triggers_restore_links(const struct trace *trace)
{
	int err = 0;

	for_each_watcher(watcher, trace->manifest)
		err = err ?: restore_link(trace->pins, watcher->program);
	return err;
}

/* Takes over the link. For a moment both run, and the second finds nothing left to do. */
static int replace_link(const struct pins *pins, const char *pin, int link)
{
	OWNED(fd) int owned = link;
	/* Closing this ends it at once, if the kernel has had the time to let go of its pin. */
	OWNED(fd) int earlier = link < 0 ? -1 : pins__get(pins, pin);
	int err = link < 0 ? link : pins__replace(pins, pin, link);

	return err || earlier < 0 ? err : wait_for_writers();
}

static int link_condition(const struct trace *trace, const struct loader *loader, u32 index)
{
	const struct manifest_condition *condition = trace->manifest->conditions->pdata[index];
	g_autofree char *pin = g_strdup_printf("trigger_%u", index);

	return replace_link(trace->pins, pin,
			    links_make_classic(trace->manifest->events->pdata[condition->selector],
					       loader__program_fd(loader, EVENT_PROGRAM), index));
}

static int link_watcher(const struct trace *trace, const struct loader *loader, const char *program)
{
	g_autofree char *pin = link_pin(program);

	return replace_link(trace->pins, pin,
			    links_make_tracing(loader__program_fd(loader, program)));
}

int triggers_follow(const struct trace *trace, const struct loader *loader, const GPtrArray *added)
{
	const GPtrArray *conditions = trace->manifest->conditions;
	int err = 0;

	for (u32 i = 0; i < conditions->len && !err; i++)
		if (has_match(added, ((struct manifest_condition *)conditions->pdata[i])->event))
			err = link_condition(trace, loader, i);
	/* triggers_restore_links() comes after the events of a new or a stopped trace. */
	if (!trace->control->generation || trace__is_paused(trace))
		return err;
	for_each_watcher(watcher, trace->manifest)
		if (!err && has_match(added, watcher->follows))
			err = link_watcher(trace, loader, watcher->program);
	return err;
}
