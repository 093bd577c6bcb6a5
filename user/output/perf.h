/* SPDX-License-Identifier: GPL-2.0 */
/* Events as a perf.data. docs/perf-data.md describes what the file holds. */
#pragma once

#include "stream/stream.h"

struct perf_progress {
	u64 samples;
	u64 bytes;
	u64 time; /* of the last event, to compare with stream__span() */
};

struct perf_write_options {
	/* Optional. Called about twice a MiB, and last with the totals once all is written. */
	void (*progress)(const struct perf_progress *progress, void *context);
	void *context;
};

/*
 * Writes all of a stream that has not been read from. A regular file gets the seekable layout and
 * mode 0600, and must be empty, or open at offset 0 without O_APPEND; anything else gets the pipe
 * layout. A closed pipe is an error, not a signal. It does not sync.
 */
int perf_write(struct stream *stream, int fd, const struct perf_write_options *options);
