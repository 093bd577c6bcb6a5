/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of perf_write() share. */
#pragma once

#include "output/perf.h"
#include "output/sink.h"
#include "perfdata/header.h"
#include "perfdata/sample.h"
#include "stream/kallsyms_usage.h"
#include "stream/tasks.h"

/* Ids count up from this one. */
#define FIRST_ID 1

struct written_type {
	u64 id; /* 0 if the type is not selected */
	u64 sample_type;
	bool refers_to_code;
	u64 default_ip;
};

struct perf_writer {
	const struct stream *stream;
	const struct trace_info *info;
	struct sink *sink;
	struct perf_header *header;
	struct written_type *types; /* by event_type.index */
	struct kallsyms_usage *symbols;
	GArray *kernel_maps;	  /* of struct mapping */
	struct task_table *tasks; /* as the file last described them */
	GHashTable *exits;	  /* tid to the struct perf_fork of an exit not yet written */
	u64 time;		  /* the latest so far */
};

/* Any record for perf but a sample: `parts` gets a trailer. `task` may be NULL. */
void perf_writer__put_record(struct perf_writer *writer, struct record_parts parts,
			     const struct task *task, u32 cpu, u64 id);

/* perf_summary.c: what is known of the trace as a whole. */
void perf_writer__plan_header(struct perf_writer *writer);
void perf_writer__put_opening(struct perf_writer *writer);
void perf_writer__put_closing(struct perf_writer *writer);

/* perf_tasks.c: events other than samples. */
void perf_writer__describe_task(struct perf_writer *writer, const struct task *task, u32 cpu);
void perf_writer__put_side_event(struct perf_writer *writer, const struct event *event);
void perf_writer__put_exits(struct perf_writer *writer);
/* Adds the mapping's build id to the header, under `path`. */
void perf_writer__add_object(struct perf_writer *writer, const struct mapping *mapping,
			     const char *path, bool is_kernel);

static inline void perf_writer__update_task(struct perf_writer *writer, const struct task *task,
					    u32 cpu)
{
	if (task && G_UNLIKELY(!task_table__find_equal(writer->tasks, task, cpu)))
		perf_writer__describe_task(writer, task, cpu);
}
