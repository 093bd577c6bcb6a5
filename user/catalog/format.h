/* SPDX-License-Identifier: GPL-2.0 */
/* A tracepoint's format file, as libtraceevent reads it. */
#pragma once

#include <event-parse.h>

#include "base/base.h"

static inline void tep_handle__free(struct tep_handle *tep)
{
	tep_free(tep);
}

DEFINE_OWNED(tep_handle)

/* The result belongs to `tep`. It is NULL if `text` is, as for a sampled event. */
int format_parse(struct tep_handle *tep, const char *name, const char *text,
		 struct tep_event **ret);
/* The number by which perf_event_open() knows the tracepoint. */
int format_id(const char *name, const char *text, u64 *ret);
