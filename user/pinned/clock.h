/* SPDX-License-Identifier: GPL-2.0 */
/* The trace's clock, and waiting for the programs that are running. */
#pragma once

#include "pinned/trace.h"

int trace__read_clock(const struct trace *trace, struct clock_reading *ret);
int trace__now(const struct trace *trace, u64 *ret);

/* What to add to the trace's clock for wall time, as measured now. */
int trace__measure_wall_offset(const struct trace *trace, s64 *ret);
/* The same figure at every call, unless the wall clock has been stepped. */
int trace__wall_offset(const struct trace *trace, s64 *ret);

/* Returns when every write that had begun is complete. */
int wait_for_writers(void);
