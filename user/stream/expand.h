/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a pinned trace's records into events. */
#pragma once

#include "pinned/fast.h"
#include "stream/info.h"

struct expander;

/* The first of info->types are the manifest's events. */
struct expander *expander__new(const struct manifest *manifest, const struct trace_info *info);
void expander__free(struct expander *expander);

/* Valid until the next call, and as long as the record is. NULL for a record that is no event. */
const struct event *expander__expand(struct expander *expander, const struct record *record,
				     u32 cpu);
