/* SPDX-License-Identifier: GPL-2.0 */
/* Puts records in time order. perf record writes one CPU's run after another, so it merges runs. */
#pragma once

#include "perfdata/layout.h"

struct perf_sorter;

struct perf_sorter *perf_sorter__new(void);
void perf_sorter__free(struct perf_sorter *sorter);

/* Copies the record. */
void perf_sorter__add(struct perf_sorter *sorter, u64 time, const struct perf_event_header *record);
/*
 * Removes the oldest record if it is no later than `limit`, or else gives NULL. Records of one time
 * keep their order. The record is valid until the next call.
 */
const struct perf_event_header *perf_sorter__take(struct perf_sorter *sorter, u64 limit);
