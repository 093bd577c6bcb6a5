/* SPDX-License-Identifier: GPL-2.0 */
/* Firing a trigger, on an event or by hand. */
#pragma once

#include "bpf/event.h"

const volatile struct trigger_settings triggers;

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} bell SEC(".maps");

/* The wakeup goes through an irq_work, so this is safe under the scheduler's locks. */
static __always_inline void ring_bell(void)
{
	__u64 nothing = 0;

	control.trigger.has_rung = true;
	bpf_ringbuf_output(&bell, &nothing, sizeof(nothing), BPF_RB_FORCE_WAKEUP);
}

static __always_inline bool trigger_is_armed(void)
{
	return tracking_is_on() && load_once(control.trigger.phase) == PHASE_ARMED;
}

static __always_inline const volatile struct condition *condition_at(__u64 index)
{
	return &triggers.conditions[index & (MAX_CONDITIONS - 1)];
}

/* Of several at once, one wins. */
OUT_OF_LINE int fire(const struct cause *cause)
{
	struct trigger_state *state = &control.trigger;

	if (!cause || !tracking_is_on() ||
	    __sync_val_compare_and_swap(&state->phase, PHASE_ARMED, PHASE_FIRING) != PHASE_ARMED)
		return 0;
	/* Read only now: a reader who still finds it armed knows that it fires after their cut. */
	state->fired_at = clock_now();
	state->fired_on = this_cpu();
	state->cause = *cause;
	state->firings++;
	state->frozen_at = 0;
	state->is_cut_short = state->has_rung = false;
	for (int pool = 0; pool < POOL_COUNT; pool++)
		state->ticket_limit[pool] =
			load_once(control.pools[pool].head) + geometry_of(pool)->chunk_count / 2;
	if (!triggers.post_trigger)
		freeze(state->fired_at);
	__sync_lock_test_and_set(&state->phase, PHASE_FIRED);
	if (!triggers.post_trigger)
		ring_bell();
	return 0;
}

static __always_inline void fire_for_current(__u32 condition)
{
	struct cause cause = { .ids = bpf_get_current_pid_tgid(), .condition = condition };

	bpf_get_current_comm(cause.comm, sizeof(cause.comm));
	fire(&cause);
}

SEC("syscall")
int trigger_by_hand(void *ctx)
{
	fire_for_current(CONDITION_BY_HAND);
	return 0;
}

/* The cookie names the condition. It runs after the program that records the same hit. */
SEC("tracepoint")
int trigger_on_event(void *ctx)
{
	__u64 index = bpf_get_attach_cookie(ctx);
	const volatile struct condition *condition = condition_at(index);

	if (trigger_is_armed() && scope_has_record(config_of(condition->selector), ctx) &&
	    filter_passes(condition->filter_slot, ctx))
		fire_for_current(index);
	return 1;
}
