/* SPDX-License-Identifier: GPL-2.0 */
/* The part of the expander that knows samples, stacks and mappings. */
#pragma once

#include "pinned/decode.h"
#include "stream/info.h"

/* What the event points to lasts until the next call. */
struct profile_expander;

struct profile_expander *profile_expander__new(const struct trace_info *info);
void profile_expander__free(struct profile_expander *expander);
DEFINE_OWNED(profile_expander)

void profile_expander__sample(struct profile_expander *expander, const struct record *record,
			      struct event *event);
/* For a record that has a stack, after all else. */
void profile_expander__stack(struct profile_expander *expander, const struct record *record,
			     struct event *event);
/* The mapping's path lasts as long as the expander. */
void profile_expander__mapping(struct profile_expander *expander, const struct record *record,
			       struct event *event);
