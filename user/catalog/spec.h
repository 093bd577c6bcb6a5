/* SPDX-License-Identifier: GPL-2.0 */
/* From what the user typed (groups, tracepoints, globs, terms) to events of this kernel. */
#pragma once

#include <linux/perf_event.h>

#include "base/base.h"

#define TRACE_EVENTS_MAX 4096

struct event_spec {
	char *name;   /* "sched:sched_switch" or "cpu-clock" */
	char *format; /* the tracefs format file; NULL for a sampled event */
	char *filter; /* NULL for none */
	bool stacks;
	char *stacks_filter; /* with `stacks`: only events that match it get one; NULL for all */
	char *leader; /* of its counter group, earlier in the array; NULL for none, or itself */
	/*
	 * A tracepoint has only type, config (its id) and a period of 1. Stacks show in sample_type
	 * and the two exclude_callchain bits, branch records in sample_type and branch_sample_type.
	 */
	struct perf_event_attr attr;
};

void event_spec__free(struct event_spec *spec);

struct spec_request {
	char **specs;
	const char *filter; /* for those of the events that have its fields */
	bool stacks;
	bool branches; /* for the hardware events */
};

/*
 * Gives each event once, as an array of struct event_spec that frees its items. Lines for the
 * user, such as members that this kernel lacks, are added to `notes`. Mounts tracefs if needed.
 */
int specs_resolve(const struct spec_request *request, GPtrArray *notes, GPtrArray **ret);

/* How many of a group's events are among `names` (see tracefs_list()), and how many are not. */
int specs_count(const char *group, char **names, unsigned *ret_present, unsigned *ret_missing);

/*
 * Which of `names`, a NULL-terminated list, the specs cover: a subset that borrows the strings.
 * It does not ask the kernel, so it serves saved traces and unloaded modules too. A spec that
 * covers none is a usage error.
 */
int specs_match(char **specs, char **names, GPtrArray **ret);

/* The groups and the sampled events: all the specs that are not tracepoints. */
char **specs_list_words(void);
