/* SPDX-License-Identifier: GPL-2.0 */
/* A section of a file in blocks. In a long one, another thread reads the next block meanwhile. */
#pragma once

#include "perfdata/bytes.h"

struct perf_blocks;

struct perf_blocks *perf_blocks__new(int fd, struct perf_section section);
void perf_blocks__free(struct perf_blocks *blocks);

/*
 * Gives 1 after making `bytes` what was left of it, which is less than a record, followed by the
 * next block; 0 at the end; or an error.
 */
int perf_blocks__next(struct perf_blocks *blocks, struct cursor *bytes);
/* In the file, of the end of the last block. */
u64 perf_blocks__offset(const struct perf_blocks *blocks);
