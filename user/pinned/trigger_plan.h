/* SPDX-License-Identifier: GPL-2.0 */
/* What is to end a trace's recording. It is fixed when the trace is made. */
#pragma once

#include "pinned/trace.h"

struct trigger_request {
	GPtrArray *specs; /* of struct trigger_spec */
	bool has_post_trigger;
	u64 post_trigger;
	u64 duration; /* 0 if left out */
};

/*
 * Between trace__create() and the first trace__attach(). Adds to `events`, of struct event_spec,
 * those that show what fired, and to `notes` lines for the user.
 */
int trace__set_triggers(struct trace *trace, const struct trigger_request *request,
			GPtrArray *events, GPtrArray *notes);
/* For a trace that exists: a usage error unless each given part is the one that it has. */
int trace__check_triggers(const struct trace *trace, const struct trigger_request *request);

/* Each trigger once, as typed. The NULL-terminated list borrows its strings. */
char **manifest__list_triggers(const struct manifest *manifest);
bool manifest__stops_on_event(const struct manifest *manifest, const char *name);
