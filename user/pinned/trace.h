/* SPDX-License-Identifier: GPL-2.0 */
/* A pinned trace: making, opening, committing changes to, and removing it. */
#pragma once

#include "pinned/geometry.h"
#include "pinned/manifest.h"
#include "pinned/map.h"

/* Pins that every trace has. Those of its events are named in links.h. */
#define CONTROL_PIN "control"
#define LANES_PIN "lanes"
#define RING_PIN "ring"
#define SLABS_PIN "slabs"
#define RINGBUF_PIN "ringbuf"
#define CLOCK_PIN "clock"

struct trace {
	struct pins *pins;
	struct mapped *control_map;
	struct control *control;
	struct geometry geometry; /* a checked copy */
	struct manifest *manifest;
	int clock_fd;
	/* Set before pinning anything that only trace__commit() makes part of the trace. */
	bool has_uncommitted_pins;
};

/*
 * Both leave the trace locked, and first remove whatever a killed command left. The lock ends
 * with trace__free() or pins__unlock(); a reader should not keep it.
 */
int trace__open(const char *bpffs, const char *name, struct trace **ret);
/* If there is no such trace, `manifest` is NULL and trace__create() may follow. */
int trace__open_or_reserve(const char *bpffs, const char *name, struct trace **ret);
/* Also undoes changes that were not committed. */
void trace__free(struct trace *trace);
DEFINE_OWNED(trace)

/* Makes the maps. Nobody else sees the trace before its first trace__commit(). */
int trace__create(struct trace *trace, const struct buffer_plan *requested);

/* Makes the manifest, and the events that it lists as attached, take effect with one store. */
int trace__commit(struct trace *trace);

/* Takes the lock again. -ENOENT if the trace has been removed meanwhile. */
int trace__relock(struct trace *trace);

/* The usage error for an option that a second attach gives differently. `value` may be NULL. */
int trace__fail_as_fixed(const struct trace *trace, const char *option, const char *value);

int trace__remove(struct trace *trace);
/* Whatever its state or format version. */
int trace_discard(const char *bpffs, const char *name);

static inline bool trace__is_paused(const struct trace *trace)
{
	return __atomic_load_n(&trace->control->paused, __ATOMIC_ACQUIRE);
}
