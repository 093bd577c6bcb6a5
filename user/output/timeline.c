// SPDX-License-Identifier: GPL-2.0
#include "output/timeline.h"

#include "output/append.h"
#include "output/page_data.h"

/* A browser draws this many within a frame, and they take about 4 MB of the page. */
#define MAX_SLICES 200000
#define ACTIVITY_STEPS 1024

struct slice {
	u64 start;
	u64 end;
	u64 busy;
	u64 lead; /* of `thread` over the others, for a weighted majority vote */
	const struct thread *thread;
	u32 runs;
};

struct lane {
	GArray *slices;
	u32 *activity; /* events in equal steps; NULL until the first */
};

struct timeline {
	struct pass *pass;
	struct time_axis axis;
	GArray *lanes;
	size_t slice_count;
	u64 grain; /* slices merge as long as the result is no longer than this */
	GString *gaps;
	u32 gap_count;
};

static void free_timeline(void *item)
{
	struct timeline *timeline = item;

	for (u32 cpu = 0; cpu < timeline->lanes->len; cpu++) {
		struct lane *lane = &g_array_index(timeline->lanes, struct lane, cpu);

		if (lane->slices)
			g_array_unref(lane->slices);
	}
	g_array_unref(timeline->lanes);
	g_string_free(timeline->gaps, true);
	g_free(timeline);
}

static struct lane *lane_of(struct timeline *timeline, u32 cpu)
{
	struct lane *lane;

	if (cpu >= timeline->lanes->len)
		g_array_set_size(timeline->lanes, cpu + 1);
	lane = &g_array_index(timeline->lanes, struct lane, cpu);
	if (!lane->slices) {
		lane->slices = g_array_new(false, false, sizeof(struct slice));
		lane->activity = pass__alloc(timeline->pass, ACTIVITY_STEPS * sizeof(u32));
	}
	return lane;
}

static bool merge(struct slice *into, const struct slice *next, u64 grain)
{
	if (next->end - into->start > grain)
		return false;
	into->end = next->end;
	into->busy += next->busy;
	into->runs += next->runs;
	if (into->thread == next->thread) {
		into->lead += next->lead;
	} else if (into->lead >= next->lead) {
		into->lead -= next->lead;
	} else {
		into->lead = next->lead - into->lead;
		into->thread = next->thread;
	}
	return true;
}

static void coarsen(struct timeline *timeline)
{
	timeline->grain = MAX(timeline->grain * 2, NSEC_PER_USEC);
	for (u32 cpu = 0; cpu < timeline->lanes->len; cpu++) {
		GArray *array = g_array_index(timeline->lanes, struct lane, cpu).slices;
		struct slice *slices = array ? (struct slice *)array->data : NULL;
		u32 kept = 0;

		if (!array)
			continue;
		for (u32 i = 0; i < array->len; i++)
			if (!kept || !merge(&slices[kept - 1], &slices[i], timeline->grain))
				slices[kept++] = slices[i];
		timeline->slice_count -= array->len - kept;
		g_array_set_size(array, kept);
	}
}

static void add_run(void *state, const struct interval *run)
{
	struct timeline *timeline = state;
	GArray *slices = lane_of(timeline, run->cpu)->slices;
	struct slice *last =
		slices->len ? &g_array_index(slices, struct slice, slices->len - 1) : NULL;
	struct slice slice = { .thread = run->thread, .runs = 1 };

	slice.start = MAX(time_axis__offset(&timeline->axis, run->start), last ? last->end : 0);
	slice.end = time_axis__offset(&timeline->axis, run->end);
	slice.busy = slice.lead = slice.end - slice.start;
	if (thread__is_idle(run->thread) || slice.end <= slice.start ||
	    (last && merge(last, &slice, timeline->grain)))
		return;
	g_array_append_val(slices, slice);
	if (++timeline->slice_count < MAX_SLICES)
		return;
	/* With room to spare, so that the next slice does not start this again. */
	while (timeline->slice_count > MAX_SLICES * 9 / 10 &&
	       timeline->grain <= timeline->axis.length)
		coarsen(timeline);
}

static void count_event(void *state, const struct event *event)
{
	struct timeline *timeline = state;

	lane_of(timeline, event->cpu)
		->activity[time_axis__step(&timeline->axis, event->time, ACTIVITY_STEPS)]++;
}

static void add_gap(void *state, const struct event *event)
{
	struct timeline *timeline = state;

	if (event->kind == EVENT_GAP && timeline->gap_count++ < MAX_SLICES / 10)
		g_string_append_printf(timeline->gaps, "[%u,%llu,%llu],", event->cpu,
				       time_axis__offset(&timeline->axis, event->time),
				       event->lost);
}

struct timeline *timeline__new(struct pass *pass)
{
	struct timeline *timeline = pass__own(pass, g_new0(struct timeline, 1), free_timeline);

	timeline->pass = pass;
	timeline->axis = time_axis__of(pass);
	timeline->lanes = g_array_new(false, true, sizeof(struct lane));
	timeline->gaps = g_string_new(NULL);
	pass__on_tracking(pass, add_gap, timeline);
	if (!pass__on_interval(pass, INTERVAL_RUNNING, add_run, timeline))
		for_each_item(struct event_type, type, pass__info(pass)->types)
			pass__on_type(pass, type, count_event, timeline);
	return timeline;
}

/* Five numbers a slice: time since the last, length, idle time within, runs, and thread. */
static void append_slices(const GArray *slices, struct numbering *threads, GString *out)
{
	u64 last_end = 0;

	for (u32 i = 0; i < slices->len; i++) {
		const struct slice *slice = &g_array_index(slices, struct slice, i);

		json_list__add(out, slice->start - last_end);
		json_list__add(out, slice->end - slice->start);
		json_list__add(out, slice->end - slice->start - slice->busy);
		json_list__add(out, slice->runs);
		json_list__add(out, numbering__of(threads, slice->thread));
		last_end = slice->end;
	}
}

void timeline__append_json(const struct timeline *timeline, GString *out)
{
	OWNED(numbering) struct numbering *threads = numbering__new();

	g_string_append_printf(out, "{\"grain\":%llu,\"lanes\":[", timeline->grain);
	for (u32 cpu = 0; cpu < timeline->lanes->len; cpu++) {
		const struct lane *lane = &g_array_index(timeline->lanes, struct lane, cpu);

		if (!lane->slices)
			continue;
		g_string_append_printf(out, "{\"cpu\":%u,\"slices\":[", cpu);
		append_slices(lane->slices, threads, out);
		json_list__end(out, ",\"activity\":[");
		for (u32 i = 0; !timeline->slice_count && i < ACTIVITY_STEPS; i++)
			json_list__add(out, lane->activity[i]);
		json_list__end(out, "},");
	}
	json_list__end(out, ",\"threads\":[");
	for_each_item(const struct thread, thread, threads->items) {
		append_char(out, '[');
		append_json_text(out, thread->task.comm);
		g_string_append_printf(out, ",%d,%d],", thread->task.tid, thread->is_selected);
	}
	json_list__end(out, ",\"gaps\":[");
	append_bytes(out, timeline->gaps->str, timeline->gaps->len);
	json_list__end(out, "}");
}
