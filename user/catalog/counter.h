/* SPDX-License-Identifier: GPL-2.0 */
/* Sampled events, software and hardware, under the names that perf gives them. */
#pragma once

#include <linux/perf_event.h>

#include "catalog/item.h"

struct counter {
	char name[32]; /* without aliases: "cs" is "context-switches" */
	u32 type;
	u64 config;
};

/* Also finds cache events ("LLC-load-misses") and raw codes ("r003c"). `ret` may be NULL. */
bool counter_find(const char *name, struct counter *ret);
/* The software and generic hardware events in turn; NULL past the last. */
const char *counter_name_at(size_t index);
/* Intel PT and its like. */
bool counter_needs_mapping(const char *name);

/* With the modifiers that change what is counted: "cycles:u". */
char *counter__event_name(const struct counter *counter, const struct terms *terms);
struct perf_event_attr counter__attr(const struct counter *counter, const struct terms *terms);
