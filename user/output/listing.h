/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the samples and gaps of a stream as lines, formatted on several threads, in order. */
#pragma once

#include <stdio.h>

#include "output/line.h"
#include "stream/stream.h"

struct listing {
	enum line_format format;
	FILE *out;
	u32 threads; /* that format beside the one that reads; the output does not depend on it */
	bool hides_stacks;
	s32 hidden_pid; /* leaves out the events of and about this process, unless 0 */
};

/* Adds the number of samples written to `*count`. */
int listing__write(const struct listing *listing, struct stream *stream, u64 *count);
