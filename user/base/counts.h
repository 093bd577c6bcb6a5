/* SPDX-License-Identifier: GPL-2.0 */
/* What became of the events of one type. */
#pragma once

#include "base/base.h"

/* fired = held + overwritten + dropped */
struct event_counts {
	u64 fired;
	u64 held;
	u64 overwritten;
	u64 dropped;
	u64 lost;    /* the overwritten and dropped events that no drain wrote */
	s64 skipped; /* runs that the kernel refused, or -1 where it does not count them */
};
