// SPDX-License-Identifier: GPL-2.0
#include "pinned/filters.h"

#include "bpf/record.h"
#include "bpf/scope_layout.h"
#include "catalog/filter.h"

#define FILTERS_PIN "filters"

struct filter_slots {
	const struct trace *trace;
	struct mapped *map;
	bool taken[FILTER_SLOTS + 1]; /* by slot plus one */
};

struct filter_slots *filter_slots__new(const struct trace *trace)
{
	struct filter_slots *slots = g_new0(struct filter_slots, 1);

	slots->trace = trace;
	for_each_item(struct manifest_event, event, trace->manifest->events) {
		const struct event_config *config = &trace->control->events[event->type];

		if (!event->attached)
			continue;
		slots->taken[MIN(config->filter, FILTER_SLOTS)] = true;
		slots->taken[MIN(config->stacks_filter, FILTER_SLOTS)] = true;
	}
	for_each_item(struct manifest_condition, condition, trace->manifest->conditions)
		slots->taken[MIN(condition->filter_slot, FILTER_SLOTS)] = true;
	return slots;
}

void filter_slots__free(struct filter_slots *slots)
{
	if (slots)
		mapped__free(slots->map);
	g_free(slots);
}

static int open_map(struct filter_slots *slots)
{
	const struct pins *pins = slots->trace->pins;
	int err =
		mapped__open(pins, FILTERS_PIN, FILTER_SLOTS * sizeof(struct filter), &slots->map);

	if (err != -ENOENT)
		return err;
	return mapped__create_pinned(pins, FILTERS_PIN, sizeof(struct filter), FILTER_SLOTS,
				     &slots->map);
}

/* Gives the slot plus one, or 0 if all are taken. */
static u16 place(struct filter_slots *slots, const struct filter *filter)
{
	struct filter *pinned = slots->map->base;
	u16 vacant = 0;

	for (u16 slot = FILTER_SLOTS; slot; slot--) {
		if (!slots->taken[slot])
			vacant = slot;
		else if (memcmp(&pinned[slot - 1], filter, sizeof(*filter)) == 0)
			return slot;
	}
	if (vacant)
		pinned[vacant - 1] = *filter;
	slots->taken[vacant] = true;
	return vacant;
}

int filter_slots__store(struct filter_slots *slots, const char *text, struct tep_event *format,
			u16 *ret)
{
	g_autofree struct filter *filter = NULL;
	int err = text ? filter_compile(text, format, NULL, &filter) : 0;

	*ret = 0;
	if (err || !filter)
		return err;
	err = filter_check_namespace(text, format);
	if (!err && !slots->map)
		err = open_map(slots);
	if (err)
		return err;
	*ret = place(slots, filter);
	return *ret ? 0 : fail_usage("a trace holds at most %d different filters", FILTER_SLOTS);
}

int filter_slots__assign(struct filter_slots *slots, const struct manifest_event *event,
			 struct tep_event *format)
{
	struct event_config *config = &slots->trace->control->events[event->type];

	return filter_slots__store(slots, event->filter, format, &config->filter)
		       ?: filter_slots__store(slots, event->stacks_filter, format,
					      &config->stacks_filter);
}

bool filters_run_in(const struct trace *trace, u32 kind)
{
	bool is_loaded = false;

	/* Only the syscall programs can make up the record that a filter reads. */
	if (kind != RECORD_RAW_ENTER && kind != RECORD_RAW_EXIT && kind != RECORD_SYSCALL_ENTER &&
	    kind != RECORD_SYSCALL_EXIT)
		return false;
	/* A program that an earlier attach loaded has the evaluator only if that one needed it. */
	for_each_item(struct manifest_event, event, trace->manifest->events) {
		if (!event->attached || event->kind != kind)
			continue;
		if (event->filter)
			return true;
		is_loaded = true;
	}
	return !is_loaded;
}
