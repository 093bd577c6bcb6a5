/* SPDX-License-Identifier: GPL-2.0 */
/* What the reader of our own files (saved_own.c) and that of perf's (saved_perf.c) share. */
#pragma once

#include "perfdata/header.h"
#include "perfdata/records.h"
#include "perfdata/sample.h"
#include "perfdata/sorter.h"
#include "stream/source.h"
#include "stream/tasks.h"

#define ID_CACHE_SIZE 4096

struct saved_attr {
	const struct perf_attr *described;
	struct perf_event_attr attr;
	struct event_type *type; /* NULL if its samples are of no interest */
	struct field other;
};

struct saved {
	struct source source;
	struct event event;
	struct mapping mapping;
	struct perf_records *records;
	char *name;
	int fd;
	struct perf_header *header;
	GHashTable *formats; /* tracepoint id to struct perf_format */

	struct saved_attr *attrs;
	struct perf_id_position id_position;
	GHashTable *ids; /* u64 *id to struct saved_attr */
	struct {
		u64 id;
		const struct saved_attr *attr;
	} id_cache[ID_CACHE_SIZE];

	/* For our files. */
	u64 last_time;
	u64 stand_in_ip;

	/* For perf's files. */
	struct perf_sorter *sorter;
	GArray *floors; /* of u64: for each batch of records, the earliest time from there on */
	u32 batches_read;
};

/* Gives 1 after making `saved` ready to deliver, 0 if the file is not ours, or an error. */
int saved__open_own(struct saved *saved);
int saved__open_perf(struct saved *saved);

/* `name` is NULL to derive it from the attr. Attrs of one name share a type. */
int saved__add_type(struct saved *saved, struct saved_attr *attr, const char *name);
/* NULL, with an error set, if no event has that id. */
struct saved_attr *saved__find_attr(struct saved *saved, u64 id);
/* The thread, under a made-up name if the file has not told its own. */
struct task *saved__task(struct saved *saved, s32 pid, s32 tid, u32 cpu);

/* `word` counts 8-byte words in the record's body. */
static inline const struct saved_attr *
saved__attr_at(struct saved *saved, const struct perf_event_header *record, size_t word)
{
	u64 id = word < record->size / sizeof(u64) - 1 ? ((const u64 *)(record + 1))[word] : 0;
	typeof(&saved->id_cache[0]) cached = &saved->id_cache[id % ID_CACHE_SIZE];

	if (G_UNLIKELY(cached->id != id || !cached->attr)) {
		cached->id = id;
		cached->attr = saved__find_attr(saved, id);
	}
	return cached->attr;
}

/* NULL, with an error set, if the record is damaged. */
static inline __attribute__((always_inline)) const struct saved_attr *
saved__parse_sample(struct saved *saved, const struct perf_event_header *record,
		    struct perf_sample *ret)
{
	const struct saved_attr *attr = saved__attr_at(saved, record, saved->id_position.in_sample);

	if (attr && G_UNLIKELY(!perf_sample__read(&attr->attr, record, ret))) {
		(void)fail_damaged("a sample of %u bytes is too short for what it claims",
				   record->size);
		return NULL;
	}
	return attr;
}

static inline __attribute__((always_inline)) void
saved__fill_sample(struct saved *saved, const struct saved_attr *attr, u16 misc,
		   const struct perf_sample *sample, const struct task *task)
{
	struct event *event = &saved->event;

	event->kind = EVENT_SAMPLE;
	event->cpu = sample->cpu;
	event->time = sample->time;
	event->task = task;
	event->type = attr->type;
	event->raw = sample->raw;
	event->raw_size = sample->raw_size;
	event->user_mode = (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
	event->ip = sample->ip;
	event->addr = sample->addr;
	event->period = sample->period;
	event->stack = sample->stack;
	event->stack_size = sample->stack_size;
	event->branches = sample->branches;
	event->branch_count = sample->branch_count;
	event->other = task_table__find_other(saved->source.tasks, &attr->other, event);
}
