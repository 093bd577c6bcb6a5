/* SPDX-License-Identifier: GPL-2.0 */
/* How much memory a trace may take. Too large a map gets other processes killed, not us. */
#pragma once

#include "pinned/geometry.h"

struct memory {
	u64 total;
	u64 headroom;	/* the least of what the machine and each cgroup above us have left */
	char *tightest; /* what sets the headroom, in words */
	char *cgroup;	/* that new maps are charged to */
};

int memory__measure(struct memory **ret);
void memory__free(struct memory *memory);
DEFINE_OWNED(memory)

/* Counts the CPUs, fits the plan, and lays the buffers out. */
int memory__plan(const struct memory *memory, struct buffer_plan *plan, struct geometry *ret);
/* Fills in the sizes that are 0, and refuses those that do not fit. */
int memory__fit(const struct memory *memory, struct buffer_plan *plan);

/*
 * Should a neighbour use up the headroom while the maps are made, let the OOM killer pick this
 * process. Gives what memory_stop_volunteering() needs.
 */
int memory_volunteer(void);
void memory_stop_volunteering(int previous);
