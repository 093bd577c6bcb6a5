/* SPDX-License-Identifier: GPL-2.0 */
/* Moments that commands add to the timeline. They have a pin to themselves: no flood evicts them.
 */
#pragma once

#include "base/task.h"
#include "pinned/trace.h"

#define MAX_MARK_LENGTH 1024
/* Of marks, of restarts, and of triggers. The oldest make room. */
#define MAX_NOTES 4096

struct pinned_note {
	u64 time;
	char *text;
	struct task task;
	u64 value; /* of a trigger */
	u32 cpu;
};

struct notes {
	GPtrArray *marks;    /* of struct pinned_note, oldest first */
	GPtrArray *restarts; /* likewise, with only a time: recording went on after a stop */
	GPtrArray *triggers; /* likewise; the one that holds the trace now is among them */
	u64 marks_overwritten;
};

int notes__load(const struct trace *trace, struct notes **ret);
void notes__free(struct notes *notes);
DEFINE_OWNED(notes)

/* The trace must be locked. */
int notes_add_mark(const struct trace *trace, const char *text);
int notes_add_restart(const struct trace *trace);
/* Before the trigger is armed again. */
int notes_keep_firing(const struct trace *trace);
