/* SPDX-License-Identifier: GPL-2.0 */
/* The records of a perf.data in file order, with those that `perf record -z` packed unpacked. */
#pragma once

#include "perfdata/bytes.h"

struct perf_records {
	struct cursor ready; /* bytes that perf_records__next() may hand out as they lie */
	/* The rest is private. */
	struct perf_blocks *blocks;
	u8 *aligned;
	struct unpacker *unpacker;
};

struct perf_records *perf_records__new(int fd, struct perf_section section);
void perf_records__free(struct perf_records *records);
DEFINE_OWNED(perf_records)

int perf_records__next_slowly(struct perf_records *records, const struct perf_event_header **ret);

/* Gives 1 and a whole, aligned record that is valid until the next call; 0 at the end; or an error.
 */
static inline int perf_records__next(struct perf_records *records,
				     const struct perf_event_header **ret)
{
	const struct perf_event_header *record = (const void *)records->ready.at;
	size_t left = cursor__left(&records->ready);

	if (G_UNLIKELY(left < sizeof(*record) || (uintptr_t)record % sizeof(u64) ||
		       record->type != PERF_RECORD_SAMPLE || record->size > left || !record->size ||
		       record->size % sizeof(u64)))
		return perf_records__next_slowly(records, ret);
	records->ready.at += record->size;
	*ret = record;
	return 1;
}
