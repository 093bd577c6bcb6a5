/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks of a trace, and the groups of them that --by makes. */
#pragma once

#include "stream/stream.h"

enum grouping {
	BY_DEFAULT, /* whatever suits the view */
	BY_COMM,
	BY_PID,
	BY_TID,
	BY_CGROUP,
	BY_CPU,
	GROUPINGS,
};

struct group {
	u32 index;	  /* dense, over all groupings */
	s32 id;		  /* the pid, tid or CPU */
	const char *name; /* the command name or cgroup path; NULL for a CPU */
};

/* One life of a tid: a reused tid is another thread. Valid as long as the pass. */
struct thread {
	struct task task; /* as last seen; pid is -1 while unknown */
	u32 index;	  /* dense, from 0 */
	bool is_selected; /* by --pid, --comm and --cgroup */
	bool has_exited;
	bool is_gone;	  /* has left the CPU for good */
	bool is_insider;  /* known to be within the trace's scope */
	bool was_insider; /* at some time */
	bool is_outsider; /* outside it: only glimpses of it were recorded */
	struct group *groups[GROUPINGS];
	u64 exec_time; /* of the last, or 0 */
	/* See struct holdings. */
	u64 held;
	struct thread *next_holder;
};

struct threads;

struct threads *threads__new(const struct stream *stream);
void threads__free(struct threads *threads);

/* The thread of an event's task. All idle tasks are one thread, with tid 0. */
struct thread *threads__current(struct threads *threads, const struct task *task);
/* The thread that a record names. `comm` need not be terminated, and may be NULL. */
struct thread *threads__named(struct threads *threads, s32 tid, const char *comm, size_t size);
/* Follows forks, execs and exits. */
void threads__track(struct threads *threads, const struct event *event);

struct group *threads__find_group(struct threads *threads, enum grouping by, struct thread *thread,
				  u32 cpu);

static inline struct group *threads__group(struct threads *threads, enum grouping by,
					   struct thread *thread, u32 cpu)
{
	return thread->groups[by] ?: threads__find_group(threads, by, thread, cpu);
}

static inline bool thread__is_idle(const struct thread *thread)
{
	return thread->task.tid == 0;
}
