/* SPDX-License-Identifier: GPL-2.0 */
/* A source narrowed to a selection, with what its events have told of tasks so far. */
#pragma once

#include "stream/source.h"

/* The selection as the user typed it. NULL leaves a criterion out. */
struct selection {
	char *last;
	char *since;
	char *until;
	char *around;
	char *within;
	char **events;
	char **pids;
	char **comms;
	char **cgroups;
	char **cpus;
	char *filter;
};

bool selection__is_empty(const struct selection *selection);

struct stream;

enum stream_mode {
	/* Only selected samples are delivered. */
	STREAM_SELECTED,
	/*
	 * For summaries: time is also cut to the span that is complete on all CPUs, and --pid,
	 * --comm, --cgroup and --cpu are left to the reader, which applies stream__selects_task()
	 * and stream__selects_cpu() after pairing events.
	 */
	STREAM_SUMMARY,
};

/* Takes over the source, also when it fails. */
int stream__new(struct source *source, const struct selection *selection, enum stream_mode mode,
		struct stream **ret);
void stream__free(struct stream *stream);
DEFINE_OWNED(stream)

const struct trace_info *stream__info(const struct stream *stream);
/* The selected time, inclusive, within the trace's own. */
void stream__span(const struct stream *stream, u64 *ret_from, u64 *ret_until);

/*
 * Gives 1 and the next event, 0 at the end, or an error. Forks, execs, exits and mappings are
 * delivered whatever the selection, up to the end of its time, since later samples depend on them.
 */
int stream__next(struct stream *stream, const struct event **ret);
/* Reads on after the end, when the source has been given more. */
void stream__resume(struct stream *stream);

/* The thread as last seen, or NULL. */
const struct task *stream__task(const struct stream *stream, s32 tid);
bool stream__selects_time(const struct stream *stream, u64 time);
bool stream__selects_task(const struct stream *stream, const struct task *task);
bool stream__selects_cpu(const struct stream *stream, u32 cpu);
/* By --cpu, and by the tasks that the sample is about. */
bool stream__selects_origin(const struct stream *stream, const struct event *sample);
bool stream__selects_type(const struct stream *stream, const struct event_type *type);
/* Whether a selection of tasks lets all samples of the type pass, as they are about no task. */
bool stream__ignores_tasks_for(const struct stream *stream, const struct event_type *type);

/* Up to date with the events delivered so far. */
struct symbols *stream__symbols(struct stream *stream);
