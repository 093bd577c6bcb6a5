// SPDX-License-Identifier: GPL-2.0
#include "perfdata/sorter.h"

/* Holds the largest record, and is below the size at which malloc() turns to mmap(). */
#define RUN_SIZE (96 * KIB)

struct entry {
	u64 time;
	struct perf_event_header record;
};

/* Entries whose times do not fall. */
struct run {
	u64 time; /* of the entry at `next` */
	u64 order;
	u8 *entries;
	u32 next;
	u32 size;
};

struct perf_sorter {
	GArray *heap; /* of struct run */
	struct run open;
	u64 newest; /* in the open run */
	u8 *spent;  /* the run that the record last taken lies in, if it was the last there */
};

struct perf_sorter *perf_sorter__new(void)
{
	struct perf_sorter *sorter = g_new0(struct perf_sorter, 1);

	sorter->heap = g_array_new(false, false, sizeof(struct run));
	return sorter;
}

void perf_sorter__free(struct perf_sorter *sorter)
{
	if (!sorter)
		return;
	for (u32 i = 0; i < sorter->heap->len; i++)
		g_free(g_array_index(sorter->heap, struct run, i).entries);
	g_array_unref(sorter->heap);
	g_free(sorter->open.entries);
	g_free(sorter->spent);
	g_free(sorter);
}

static bool comes_before(const struct run *a, const struct run *b)
{
	return a->time != b->time ? a->time < b->time : a->order < b->order;
}

static void close_run(struct perf_sorter *sorter)
{
	struct run run = sorter->open, *heap;
	u32 at = sorter->heap->len;

	run.entries = g_realloc(run.entries, run.size);
	heap = (struct run *)g_array_set_size(sorter->heap, at + 1)->data;
	for (; at && comes_before(&run, &heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = run;
	sorter->open = (struct run){ .order = run.order + 1 };
}

void perf_sorter__add(struct perf_sorter *sorter, u64 time, const struct perf_event_header *record)
{
	size_t size = sizeof(time) + round_up(record->size, sizeof(u64));
	struct run *run = &sorter->open;

	if (run->size && (time < sorter->newest || run->size + size > RUN_SIZE))
		close_run(sorter);
	if (!run->size) {
		run->entries = g_malloc(RUN_SIZE);
		run->time = time;
	}
	memcpy(mempcpy(run->entries + run->size, &time, sizeof(time)), record, record->size);
	run->size += size;
	sorter->newest = time;
}

static void sink_first(struct run *heap, u32 count)
{
	for (u32 at = 0, child; (child = 2 * at + 1) < count; at = child) {
		struct run run;

		child += child + 1 < count && comes_before(&heap[child + 1], &heap[child]);
		if (!comes_before(&heap[child], &heap[at]))
			break;
		run = heap[at];
		heap[at] = heap[child];
		heap[child] = run;
	}
}

const struct perf_event_header *perf_sorter__take(struct perf_sorter *sorter, u64 limit)
{
	const struct entry *entry;
	struct run *first;

	if (sorter->open.size && sorter->open.time <= limit)
		close_run(sorter);
	first = (struct run *)sorter->heap->data;
	if (!sorter->heap->len || first->time > limit)
		return NULL;
	entry = (const struct entry *)(first->entries + first->next);
	first->next += sizeof(entry->time) + round_up(entry->record.size, sizeof(u64));
	if (first->next < first->size) {
		first->time = ((const struct entry *)(first->entries + first->next))->time;
	} else {
		g_free(sorter->spent);
		sorter->spent = first->entries;
		*first = first[sorter->heap->len - 1];
		g_array_set_size(sorter->heap, sorter->heap->len - 1);
	}
	sink_first(first, sorter->heap->len);
	return &entry->record;
}
