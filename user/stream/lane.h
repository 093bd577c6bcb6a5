/* SPDX-License-Identifier: GPL-2.0 */
/* The events of one lane, in batches: another thread decodes the next while the last is read. */
#pragma once

#include "pinned/snapshot.h"
#include "stream/expand.h"

struct lane_reader;

/* Leaves out what is older than `from`. Borrows the snapshot and the expander. */
struct lane_reader *lane_reader__new(const struct snapshot *snapshot,
				     const struct expander *expander, u32 lane, u64 from);
void lane_reader__free(struct lane_reader *reader);

/* Pieces are added oldest first, with their records fetched. */
void lane_reader__add(struct lane_reader *reader, const struct piece *piece);
/* Of the records of all its pieces. */
u64 lane_reader__size(const struct lane_reader *reader);
/* After the last piece. Batches have about this many bytes. `errands` may be NULL. */
void lane_reader__start(struct lane_reader *reader, size_t batch_size, GThreadPool *errands);

/*
 * Gives the number of events in the next batch, 0 at the end, or an error. They are valid until
 * the next call.
 */
int lane_reader__take(struct lane_reader *reader, const struct event **ret);
