/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks and CPUs that a trace is limited to. It is fixed when the trace is made. */
#pragma once

#include "pinned/load.h"

struct tep_event;

/* As the user typed it. NULL leaves a criterion out. */
struct scope_request {
	char **pids;
	char **comms;
	char **cgroups;
	char **cpus;
	/* A child that is about to exec `command`, and is in scope from then on. */
	pid_t child;
	const char *command;
};

/* Between trace__create() and the first trace__attach(). */
int trace__set_scope(struct trace *trace, const struct scope_request *request);
/* For a trace that exists: a usage error unless each given criterion is the one that it has. */
int trace__check_scope(const struct trace *trace, const struct scope_request *request);

/* Whether the scope names tasks, and an attached event is about none. */
bool trace__scope_ignores(const struct trace *trace, const struct manifest_event *event);
/* "--pid 1 --cpu 0,1", or NULL for the whole machine. */
char *manifest__describe_scope(const struct manifest *manifest);

/* Before loading: the settings of any program, and for a new trace the scope's own programs. */
void scope_prepare(const struct trace *trace, struct loader *loader);
/* After loading a new trace's programs: links the scope's, and marks the tasks that exist. */
int scope_begin(const struct trace *trace, const struct loader *loader);
/* Tells the generic program where the event's record names its subject. */
void scope_set_subject(const struct trace *trace, const struct manifest_event *event,
		       struct tep_event *format);
