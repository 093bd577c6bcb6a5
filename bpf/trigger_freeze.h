/* SPDX-License-Identifier: GPL-2.0 */
/* The end of the recording after a trigger. Include a platform first. */
#pragma once

#include "bpf/layout.h"

/* Not a plain load, before which arm64 may read the state that fire() has yet to fill in. */
static __always_inline bool trigger_has_fired(void)
{
	return __sync_val_compare_and_swap(&control.trigger.phase, PHASE_FIRED, PHASE_FIRED) ==
	       PHASE_FIRED;
}

static __always_inline void freeze(__u64 now)
{
	control.trigger.frozen_at = now;
	__sync_lock_test_and_set(&control.paused, 1);
}

/*
 * The aftermath may take half of a pool, and nothing of the wait that fired. `upcoming` is a chunk
 * whose turn to be overwritten is near, or NULL.
 */
static __always_inline void limit_aftermath(__u32 pool, __u64 ticket, const struct chunk *upcoming,
					    __u64 now)
{
	struct trigger_state *state = &control.trigger;

	if (control.paused || !trigger_has_fired())
		return;
	if (ticket + 1 >= state->ticket_limit[pool & 1] ||
	    (upcoming && upcoming->last_time >= state->fired_at - state->cause.value)) {
		state->is_cut_short = 1;
		freeze(now);
	}
}
