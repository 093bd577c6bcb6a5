/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks an event is about. A scope, and a reader's selection of tasks, follow these. */
#pragma once

#include "base/base.h"

struct tep_event;
struct tep_format_field;

#define SUBJECT_TIDS_MAX 2

struct subject {
	/*
	 * The running task. Beside `tids` it counts only outside of interrupts: a wakeup by a timer
	 * is not the work of the task that the timer happened to interrupt.
	 */
	bool current;
	unsigned count;
	struct tep_format_field *tids[SUBJECT_TIDS_MAX]; /* each holds a 4-byte thread id */
};

/* As a group states it, or else as the format suggests. `format` is NULL for a sampled event. */
struct subject subject_of(const char *name, struct tep_event *format);

static inline bool subject__is_machine_wide(const struct subject *subject)
{
	return !subject->current && !subject->count;
}
