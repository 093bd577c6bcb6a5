/* SPDX-License-Identifier: GPL-2.0 */
/* Files as perf record writes them, made by hand: one cpu-clock event, in the pipe layout. */
#pragma once

#include "perfdata/sample.h"

#define FOREIGN_ID 7

/* Append records to the result. */
GString *foreign__new(void);
void foreign__add_sample(GString *file, u64 time, u32 cpu, s32 tid);
void foreign__add_record(GString *file, u64 time, u32 cpu, struct record_parts parts);
/* Appends `records` as one zstd stream, in compressed records of `type` and of at most `piece`
 * bytes. */
void foreign__add_compressed(GString *file, const GString *records, u32 type, size_t piece);
/* A sample on each side of a fork, an exec, a mapping, a loss and an exit. */
void foreign__add_life(GString *file);
