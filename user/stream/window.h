/* SPDX-License-Identifier: GPL-2.0 */
/* The time that --last, --since, --until and --around select. */
#pragma once

#include "stream/stream.h"

/* Inclusive, on the trace's clock; from 0 to G_MAXUINT64 if nothing limits it. */
struct window {
	u64 from;
	u64 until;
};

int window__select(const struct selection *selection, const struct trace_info *info,
		   struct window *ret);
