/* SPDX-License-Identifier: GPL-2.0 */
/* Firing a trace's trigger, learning that it has fired, and arming it again. */
#pragma once

#include "base/task.h"
#include "pinned/trace.h"

struct firing {
	u64 time; /* 0 while the trigger is armed, and then all else is empty */
	char text[MAX_TRIGGER_TEXT + 1];
	u64 value; /* the length of the wait in ns, or 0 */
	struct task task;
	u32 cpu;
	bool is_unfinished; /* the wait had not ended */
	bool is_frozen;	    /* false during --post-trigger */
	bool is_cut_short;
	u64 frozen_at;
};

/* If it finds none, the next one is later than any time that was read before the call. */
void trace__read_firing(const struct trace *trace, struct firing *ret);
/* Whether it is stopped because its --duration is over. */
bool trace__has_expired(const struct trace *trace);

/* For all below, the trace must be locked. */
/* Gives 1, or 0 if a trigger had fired already. */
int trace__fire(const struct trace *trace, const char *text);
/* Gives 1 if a trigger has fired and no drain has saved all up to the freeze, or else 0. */
int trace__has_undrained_trigger(const struct trace *trace);
/* Whether a trigger has fired, or the --duration is over. */
bool trace__needs_rearming(const struct trace *trace);
/* Stops the trace and clears that. The firing stays in the timeline. */
int trace__rearm(struct trace *trace);

/*
 * Unlocks the trace and sleeps until it has frozen. Gives 1 after a trigger, 0 at the end of its
 * --duration, -ETIMEDOUT, or -ENOENT after a detach. `timeout` is in ns; G_MAXUINT64 is none.
 */
int trace__wait(struct trace *trace, u64 timeout);

/* For change.c and attach.c: just before recording begins, just after, and after it has stopped. */
int triggers_before_recording(const struct trace *trace);
int triggers_wind(const struct trace *trace);
int triggers_after_stop(const struct trace *trace);
