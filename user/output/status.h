/* SPDX-License-Identifier: GPL-2.0 */
/* The state of a pinned trace, gathered once, and its renderers. */
#pragma once

#include <stdio.h>

#include "pinned/sampler.h"
#include "pinned/snapshot.h"
#include "pinned/trigger.h"

struct event_status {
	const struct manifest_event *event;
	struct event_counts counts;
	double share; /* of the bytes held, estimated from a sample of the chunks */
	struct sampler_state *sampler; /* NULL unless the event is being sampled */
};

struct status {
	struct trace *trace;
	const char *state; /* "recording", "stopped" or "triggered" */
	const char *kind;  /* "percpu" or "ringbuf" */
	const char *when_full;
	bool is_full; /* and so dropping events */
	u64 size;
	u64 used;
	u64 capacity; /* what `used` can reach */
	u64 tracking_used;

	struct firing firing;
	bool has_undrained_trigger;
	bool has_expired;
	u64 deadline; /* of a --duration that is running, or 0 */
	u64 firings;
	u64 unwatched;

	s64 wall_offset;
	u64 first_time; /* of the events held; both 0 if there are none */
	u64 last_time;
	u64 complete_from;
	u64 complete_until;
	u64 drained_until; /* 0 if there was no drain since the reset */
	u64 undrained;

	/* At the rate so far; all 0 if nothing is held. */
	double events_per_second;
	u64 lasts_ns;
	u64 size_for_an_hour;

	struct event_counts total;
	struct event_counts tracking;
	u32 marks;
	u64 marks_overwritten;
	GArray *events; /* of struct event_status */
};

/* Takes over the trace, which must be locked, also when it fails. */
int status__gather(struct trace *trace, struct status **ret);
void status__free(struct status *status);
DEFINE_OWNED(status)

void status__write_text(const struct status *status, FILE *out);
/* A line for each struct status. */
void statuses_write_text(GPtrArray *statuses, FILE *out);
void status__write_json(const struct status *status, FILE *out);
void statuses_write_json(GPtrArray *statuses, FILE *out);
void status__write_prometheus(const struct status *status, FILE *out);
void statuses_write_prometheus(GPtrArray *statuses, FILE *out);

/* "'runq > 5ms': 7.2ms, for nginx (tid 812)", safe for a terminal. */
char *firing__describe(const struct firing *firing);
