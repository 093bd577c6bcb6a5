// SPDX-License-Identifier: GPL-2.0
#include "stream/symbols.h"
#include "views/pairing.h"

/* The most that a kernel can be built for. */
#define CPU_LIMIT 8192

struct listener {
	union {
		event_handler *on_event;
		interval_handler *on_interval;
		void (*on_end)(void *state, u64 time);
	};
	void *state;
	struct listener *next;
};

struct owned {
	void *object;
	GDestroyNotify destroy;
};

struct pass {
	struct stream *stream;
	const struct trace_info *info;
	struct threads *threads;
	u32 cpus;
	bool *is_cpu_selected;

	struct listener **of_type;
	struct listener *of_tracking;
	struct listener *of_interval[INTERVAL_KINDS];
	struct listener *of_end;

	u64 last_gap;
	u64 *last_gap_of_cpu;
	u64 discarded;

	GArray *owned;
	GHashTable *shared;
	GStringChunk *strings;
};

static void destroy_owned(void *item)
{
	const struct owned *owned = item;

	owned->destroy(owned->object);
}

struct pass *pass__new(struct stream *stream)
{
	struct pass *pass = g_new0(struct pass, 1);

	pass->stream = stream;
	pass->info = stream__info(stream);
	pass->threads = threads__new(stream);
	pass->cpus = CLAMP(pass->info->possible_cpus, 1, CPU_LIMIT);
	pass->owned = g_array_new(false, false, sizeof(struct owned));
	g_array_set_clear_func(pass->owned, destroy_owned);
	pass->shared = g_hash_table_new(NULL, NULL);
	pass->strings = g_string_chunk_new(4096);
	pass->of_type = pass__alloc(pass, pass->info->types->len * sizeof(struct listener *));
	pass->last_gap_of_cpu = pass__alloc(pass, pass->cpus * sizeof(u64));
	pass->is_cpu_selected = pass__alloc(pass, pass->cpus * sizeof(bool));
	for (u32 cpu = 0; cpu < pass->cpus; cpu++)
		pass->is_cpu_selected[cpu] = stream__selects_cpu(stream, cpu);
	return pass;
}

void pass__free(struct pass *pass)
{
	if (!pass)
		return;
	g_array_unref(pass->owned);
	g_hash_table_unref(pass->shared);
	g_string_chunk_free(pass->strings);
	threads__free(pass->threads);
	g_free(pass);
}

struct stream *pass__stream(const struct pass *pass)
{
	return pass->stream;
}

const struct trace_info *pass__info(const struct pass *pass)
{
	return pass->info;
}

struct threads *pass__threads(const struct pass *pass)
{
	return pass->threads;
}

u32 pass__cpus(const struct pass *pass)
{
	return pass->cpus;
}

u64 pass__discarded(const struct pass *pass)
{
	return pass->discarded;
}

void *pass__own(struct pass *pass, void *object, GDestroyNotify destroy)
{
	struct owned owned = { object, destroy };

	g_array_append_val(pass->owned, owned);
	return object;
}

void *pass__alloc(struct pass *pass, size_t size)
{
	return pass__own(pass, g_malloc0(size), g_free);
}

const char *pass__intern(struct pass *pass, const char *bytes, size_t limit)
{
	g_autofree char *copy = g_strndup(bytes, strnlen(bytes, limit));

	return g_string_chunk_insert_const(pass->strings, copy);
}

const char *pass__format(struct pass *pass, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	return g_string_chunk_insert_const(pass->strings, text);
}

void *pass__share(struct pass *pass, void *(*start)(struct pass *pass))
{
	void *state;

	if (!g_hash_table_lookup_extended(pass->shared, start, NULL, &state)) {
		state = start(pass);
		g_hash_table_insert(pass->shared, start, state);
	}
	return state;
}

/* Listeners are called in the order in which they came. */
static struct listener *add_listener(struct pass *pass, struct listener **list, void *state)
{
	while (*list)
		list = &(*list)->next;
	*list = pass__alloc(pass, sizeof(**list));
	(*list)->state = state;
	return *list;
}

void pass__on_type(struct pass *pass, const struct event_type *type, event_handler *handler,
		   void *state)
{
	add_listener(pass, &pass->of_type[type->index], state)->on_event = handler;
}

const struct event_type *pass__on_event(struct pass *pass, const char *name, event_handler *handler,
					void *state)
{
	const struct event_type *type = trace_info__find_type(pass->info, name);

	if (type)
		pass__on_type(pass, type, handler, state);
	return type;
}

void pass__on_tracking(struct pass *pass, event_handler *handler, void *state)
{
	add_listener(pass, &pass->of_tracking, state)->on_event = handler;
}

void pass__on_end(struct pass *pass, void (*handler)(void *state, u64 time), void *state)
{
	add_listener(pass, &pass->of_end, state)->on_end = handler;
}

static bool start_pairing(struct pass *pass, enum interval_kind kind)
{
	switch (kind) {
	case INTERVAL_RUNNING:
	case INTERVAL_RUNQ:
	case INTERVAL_BLOCKED:
		return pair_sched(pass, kind);
	case INTERVAL_IO:
		return pair_block(pass, kind);
	case INTERVAL_IRQ:
	case INTERVAL_SOFTIRQ:
		return pair_interrupts(pass, kind);
	default:
		return pair_calls(pass, kind);
	}
}

bool pass__on_interval(struct pass *pass, enum interval_kind kind, interval_handler *handler,
		       void *state)
{
	if (!start_pairing(pass, kind))
		return false;
	add_listener(pass, &pass->of_interval[kind], state)->on_interval = handler;
	return true;
}

bool pass__wants(const struct pass *pass, enum interval_kind kind)
{
	return pass->of_interval[kind];
}

/* A task may move, so its interval can have ended in a gap of any CPU. */
static bool spans_gap(const struct pass *pass, const struct interval *interval)
{
	if (interval->start >= pass->last_gap)
		return false;
	if (interval->kind == INTERVAL_RUNNING || interval->kind == INTERVAL_IRQ ||
	    interval->kind == INTERVAL_SOFTIRQ)
		return interval->start < pass->last_gap_of_cpu[interval->cpu];
	return true;
}

void pass__emit(struct pass *pass, const struct interval *interval)
{
	const struct listener *listener = pass->of_interval[interval->kind];

	if (!listener)
		return;
	if (spans_gap(pass, interval) || interval->end < interval->start) {
		pass->discarded++;
		return;
	}
	for (; listener; listener = listener->next)
		listener->on_interval(listener->state, interval);
}

const struct stack *pass__stack(struct pass *pass, const struct event *event)
{
	return event->stack_size ? symbols__stack(stream__symbols(pass->stream), event) : NULL;
}

bool pass__selects(const struct pass *pass, const struct thread *thread, u32 cpu)
{
	return thread->is_selected && !thread->is_outsider && pass->is_cpu_selected[cpu];
}

static void note_gap(struct pass *pass, const struct event *gap)
{
	pass->last_gap = gap->time;
	for (u32 cpu = 0; cpu < pass->cpus; cpu++)
		if (gap__covers(gap, cpu))
			pass->last_gap_of_cpu[cpu] = gap->time;
}

static void deliver(struct pass *pass, const struct event *event)
{
	const struct listener *listener = pass->of_tracking;

	if (event->kind == EVENT_SAMPLE)
		listener = pass->of_type[event->type->index];
	else if (event->kind == EVENT_GAP)
		note_gap(pass, event);
	else
		threads__track(pass->threads, event);
	for (; listener; listener = listener->next)
		listener->on_event(listener->state, event);
}

int pass__run(struct pass *pass)
{
	const struct event *event;
	u64 from, until;
	int result;

	while ((result = stream__next(pass->stream, &event)) > 0) {
		struct event placed;

		/* perf record leaves the CPU out when it follows a command. */
		if (event->cpu >= pass->cpus) {
			placed = *event;
			placed.cpu = 0;
			event = &placed;
		}
		deliver(pass, event);
	}
	if (result < 0)
		return result;
	stream__span(pass->stream, &from, &until);
	for (const struct listener *listener = pass->of_end; listener; listener = listener->next)
		listener->on_end(listener->state, until);
	return 0;
}
