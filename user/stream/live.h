/* SPDX-License-Identifier: GPL-2.0 */
/* A pinned trace as a source. Reading it never holds up recording. */
#pragma once

#include "pinned/snapshot.h"
#include "stream/source.h"

/* With enum snapshot_flags: live_source__advance() will be called. */
#define LIVE_FOLLOW (1 << 8)

/* Its events are those that the trace holds now. */
int live_source__open(const char *bpffs, const char *name, unsigned flags, struct source **ret);
/* Takes over the trace, which must be locked, also when it fails. */
int live_source__new(struct trace *trace, unsigned flags, struct source **ret);

/*
 * Goes on with what has been recorded since, each event exactly once, and updates the info. Events
 * attached since the source was opened are left out. -ENOENT once the trace has been detached
 * and its last events have been given.
 */
int live_source__advance(struct source *source);

const struct snapshot *live_source__snapshot(const struct source *source);
