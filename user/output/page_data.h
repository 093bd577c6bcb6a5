/* SPDX-License-Identifier: GPL-2.0 */
/* What the charts of the HTML report share in preparing their data: long, flat JSON lists. */
#pragma once

#include "views/pass.h"

/* JavaScript's numbers are exact only for times counted from the start of the span. */
struct time_axis {
	u64 from;
	u64 length; /* at least 1 */
};

struct time_axis time_axis__of(const struct pass *pass);

static inline u64 time_axis__offset(const struct time_axis *axis, u64 time)
{
	return time < axis->from ? 0 : MIN(time - axis->from, axis->length);
}

static inline u32 time_axis__step(const struct time_axis *axis, u64 time, u32 steps)
{
	u32 step = (u32)((double)time_axis__offset(axis, time) / (double)axis->length * steps);

	return MIN(step, steps - 1);
}

/* Each item of a list is followed by a comma, and the end takes the last one back. */
void json_list__add(GString *out, u64 number);
void json_list__end(GString *out, const char *what_follows);
/* A JSON string of the text as a terminal would get it. */
void append_json_text(GString *out, const char *text);

/* Numbers pointers in the order of their first use. */
struct numbering {
	GHashTable *numbers;
	GPtrArray *items;
};

struct numbering *numbering__new(void);
void numbering__free(struct numbering *numbering);
DEFINE_OWNED(numbering)
u32 numbering__of(struct numbering *numbering, const void *item);
