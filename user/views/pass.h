/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One reading of a stream. Subscribe to events and intervals, then run it: each event is read
 * once and paired once, however many listen.
 */
#pragma once

#include "views/interval.h"

struct pass;

typedef void event_handler(void *state, const struct event *event);
typedef void interval_handler(void *state, const struct interval *interval);

/* Borrows the stream, which is in STREAM_SUMMARY mode. */
struct pass *pass__new(struct stream *stream);
void pass__free(struct pass *pass);

struct stream *pass__stream(const struct pass *pass);
const struct trace_info *pass__info(const struct pass *pass);
struct threads *pass__threads(const struct pass *pass);
/* Above the `cpu` of every event and interval that is delivered. */
u32 pass__cpus(const struct pass *pass);

/* Zeroed memory, or any object, that is freed with the pass. */
void *pass__alloc(struct pass *pass, size_t size);
void *pass__own(struct pass *pass, void *object, GDestroyNotify destroy);
/* A lasting copy of the bytes up to a NUL or `limit`; equal strings get one address. */
const char *pass__intern(struct pass *pass, const char *bytes, size_t limit);
const char *pass__format(struct pass *pass, const char *format, ...) PRINTF_LIKE(2);

/* The samples of one type. */
void pass__on_type(struct pass *pass, const struct event_type *type, event_handler *handler,
		   void *state);
/* The same by name. Gives the type, or NULL if the trace lacks it. */
const struct event_type *pass__on_event(struct pass *pass, const char *name, event_handler *handler,
					void *state);
/* Gaps, forks, execs, exits and mappings. */
void pass__on_tracking(struct pass *pass, event_handler *handler, void *state);
/*
 * Intervals arrive as they end, and the unfinished ones after the last event. Those that span
 * lost events never do. Gives false if the trace lacks the events for this kind.
 */
bool pass__on_interval(struct pass *pass, enum interval_kind kind, interval_handler *handler,
		       void *state);

/* Whether --pid, --comm, --cgroup and --cpu take this in. Handlers are given everything. */
bool pass__selects(const struct pass *pass, const struct thread *thread, u32 cpu);

int pass__run(struct pass *pass);
/* How many intervals were left out because events were lost within them. */
u64 pass__discarded(const struct pass *pass);
