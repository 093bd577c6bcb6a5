/* SPDX-License-Identifier: GPL-2.0 */
/* Marks and triggers as samples of two tracepoints of our own. */
#pragma once

#include "stream/info.h"

/* The kernel hands out ids from the bottom, and perf takes none above 65534. */
#define MARK_ID 65533
#define TRIGGER_ID 65534

/* Longer texts are cut in the sample. */
#define NOTE_TEXT_MAX 4095
#define NOTE_RECORD_MAX (64 + NOTE_TEXT_MAX + 1)

struct note_sample {
	struct event event;
	u8 raw[NOTE_RECORD_MAX];
};

/* Adds a type, with its counts, for each kind of note in info->notes. Call it once. */
int trace_info__add_note_types(struct trace_info *info, bool even_unused);

/* The event points into `sample` and `note`. */
const struct event *note_sample__fill(struct note_sample *sample, const struct trace_info *info,
				      const struct note *note);
