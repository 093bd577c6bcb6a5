// SPDX-License-Identifier: GPL-2.0
#include "base/compare.h"
#include "stream/live.h"

#include "stream/live_info.h"
#include "stream/mapped_files.h"
#include "stream/merge.h"
#include "stream/note.h"
#include "stream/renewed.h"

/* An event that is not in the buffers at this time: a note, or else a gap or a mapping. */
struct aside {
	struct event event;
	const struct note *note;
	u64 time;
};

struct live_source {
	struct source source;
	struct trace *trace;
	bool is_detached;
	struct snapshot *snapshot;
	struct expander *expander;
	struct merge_window window;
	struct merge *merge; /* NULL until the first event is read */

	const struct event *pending; /* read from the merge, and not yet delivered */
	GPtrArray *renewed;	     /* of struct renewed_mapping */
	GArray *asides;
	u32 next_aside;
	u64 next_aside_time;
	struct note_sample note_sample;
	struct mapped_files *files;
	struct event mapping_event;
	struct mapping mapping;
};

static struct live_source *live_of(const struct source *source)
{
	return (struct live_source *)source;
}

static void add_gap(struct live_source *live, u64 time, u32 cpu, u64 lost)
{
	struct aside aside = {
		.event = { .kind = EVENT_GAP, .cpu = cpu, .time = time, .lost = lost },
		.time = time,
	};

	g_array_append_val(live->asides, aside);
}

static int compare_asides(const void *a, const void *b)
{
	const struct aside *x = a, *y = b;

	return COMPARE(x->time, y->time);
}

static void list_asides(struct live_source *live)
{
	const struct snapshot *snapshot = live->snapshot;
	const GArray *gaps = snapshot->census->gaps;

	g_array_set_size(live->asides, 0);
	for (u32 i = 0; i < gaps->len; i++) {
		const struct gap *gap = &g_array_index(gaps, struct gap, i);

		add_gap(live, gap->until, buffers__cpu_of_lane(snapshot->buffers, gap->lane),
			gap->lost);
	}
	for_each_item(struct pinned_note, restart, snapshot->notes->restarts)
		if (restart->time > snapshot->census->first_time &&
		    restart->time < snapshot->census->last_time)
			add_gap(live, restart->time, 0, 0);
	for_each_item(struct note, note, live->source.info->notes)
		g_array_append_vals(live->asides,
				    &(struct aside){ .note = note, .time = note->time }, 1);
	for_each_item(struct renewed_mapping, renewed, live->renewed)
		g_array_append_vals(live->asides,
				    &(struct aside){ renewed->event, .time = renewed->event.time },
				    1);
	g_array_sort(live->asides, compare_asides);
}

static void seek_aside(struct live_source *live, u32 index)
{
	live->next_aside = index;
	live->next_aside_time = index < live->asides->len
					? g_array_index(live->asides, struct aside, index).time
					: G_MAXUINT64;
}

static int take_aside(struct live_source *live, const struct event **ret)
{
	const struct aside *aside;

	if (live->next_aside == live->asides->len)
		return 0;
	aside = &g_array_index(live->asides, struct aside, live->next_aside);
	*ret = aside->note ? note_sample__fill(&live->note_sample, live->source.info, aside->note)
			   : &aside->event;
	seek_aside(live, live->next_aside + 1);
	return 1;
}

static int start(struct live_source *live)
{
	int err = merge__new(live->snapshot, live->expander, &live->window, &live->merge);

	g_ptr_array_set_size(live->renewed, 0);
	if (!err && !live->window.tracking_from)
		err = renewed_mappings_find(live->snapshot, live->renewed);
	list_asides(live);
	seek_aside(live, 0);
	return err;
}

/* This reads files, so it is not left to the threads that decode. */
static const struct event *complete_mapping(struct live_source *live, const struct event *event)
{
	live->mapping = mapped_files__complete(live->files, (const void *)event->mapping,
					       live->source.info->wall_offset);
	live->mapping_event = *event;
	live->mapping_event.mapping = &live->mapping;
	return &live->mapping_event;
}

static int live_next(struct source *source, const struct event **ret)
{
	struct live_source *live = live_of(source);
	int result = G_LIKELY(live->merge) ? 0 : start(live);

	if (G_LIKELY(!result && !live->pending))
		result = merge__next(live->merge, &live->pending);
	if (G_UNLIKELY(result < 0))
		return result;
	if (G_LIKELY(live->pending && live->pending->time < live->next_aside_time))
		*ret = g_steal_pointer(&live->pending);
	else if (!take_aside(live, ret))
		return 0;
	if (G_UNLIKELY((*ret)->kind == EVENT_MAPPING))
		*ret = complete_mapping(live, *ret);
	return 1;
}

static void live_narrow(struct source *source, u64 from, u64 until)
{
	struct live_source *live = live_of(source);

	live->window.from = MAX(live->window.from, from);
	live->window.until = until;
}

static void live_free(struct source *source)
{
	struct live_source *live = live_of(source);

	merge__free(live->merge);
	expander__free(live->expander);
	mapped_files__free(live->files);
	snapshot__free(live->snapshot);
	trace__free(live->trace);
	trace_info__free(source->info);
	g_ptr_array_unref(live->renewed);
	g_array_unref(live->asides);
	g_free(live);
}

int live_source__new(struct trace *trace, unsigned flags, struct source **ret)
{
	struct live_source *live = g_new0(struct live_source, 1);
	OWNED(source) struct source *source = &live->source;
	int err;

	*source = (struct source){ .next = live_next, .narrow = live_narrow, .free = live_free };
	live->trace = trace;
	live->files = mapped_files__new();
	live->renewed = g_ptr_array_new_with_free_func(g_free);
	live->asides = g_array_new(false, false, sizeof(struct aside));
	if (flags & LIVE_FOLLOW)
		flags |= SNAPSHOT_EXACT_CUT;
	err = snapshot__take(trace, flags, NULL, &live->snapshot)
		      ?: live_info_make(live->snapshot, flags & LIVE_FOLLOW, &source->info);
	if (err)
		return err;
	live->expander = expander__new(trace->manifest, source->info);
	/* Tracking records from before the events say what their processes had mapped. */
	live->window = (struct merge_window){ live->snapshot->since->time, 0, G_MAXUINT64 };
	*ret = g_steal_pointer(&source);
	return 0;
}

int live_source__open(const char *bpffs, const char *name, unsigned flags, struct source **ret)
{
	struct trace *trace;

	return trace__open(bpffs, name, &trace) ?: live_source__new(trace, flags, ret);
}

int live_source__advance(struct source *source)
{
	struct live_source *live = live_of(source);
	const unsigned flags = SNAPSHOT_EXACT_CUT | SNAPSHOT_EAGER;
	struct snapshot *snapshot;
	int err = live->is_detached ? -ENOENT : trace__relock(live->trace);

	live->pending = NULL;
	g_clear_pointer(&live->merge, merge__free);
	if (!err) {
		err = snapshot__take(live->trace, flags, live->snapshot, &snapshot);
	} else if (err == -ENOENT && !live->is_detached) {
		live->is_detached = true;
		err = snapshot__take_remains(live->snapshot, flags, &snapshot);
	}
	if (err)
		return err;
	live->window.from = snapshot->since->time;
	live->window.tracking_from = live->snapshot->cut;
	snapshot__free(live->snapshot);
	live->snapshot = snapshot;
	return live_info_update(source->info, snapshot);
}

const struct snapshot *live_source__snapshot(const struct source *source)
{
	return live_of(source)->snapshot;
}
