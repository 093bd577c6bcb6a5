/* SPDX-License-Identifier: GPL-2.0 */
/* Which intervals are stalls, and what lay behind one. */
#pragma once

#include "views/blame.h"

enum resource {
	RESOURCE_NONE,
	RESOURCE_CPU,
	RESOURCE_DISK,
	RESOURCE_WAKER, /* a lock, a page or whatever else the task that woke it had */
};

struct stall {
	struct interval interval;
	const char *comm; /* the victim's, at the time */
	bool has_split;
	struct time_split split;
	const struct stack *stack; /* where it blocked the longest */
	struct waker waker;
	enum resource resource;
	u32 resource_id; /* the CPU or the device */
	struct blame blame;
};

struct detective;

/* Calls `handler` with every interval that held a task up against its will. NULL if none can. */
struct detective *detective__new(struct pass *pass, interval_handler *handler, void *state);
/* Only while the handler has the interval. Costly, so for the worst alone. */
void detective__explain(struct detective *detective, const struct interval *interval,
			struct stall *ret);
