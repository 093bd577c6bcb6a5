/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What happens with no event to prompt it: finding hangs, and ending --duration and --post-trigger.
 * Tracepoint programs may not touch a timer, so this one ticks for as long as its map is pinned.
 */
#pragma once

#include "bpf/trigger_waits.h"

#define CLOCK_BOOTTIME 7
#define MILLISECOND 1000000ULL
#define SHORTEST_TICK (10 * MILLISECOND)
#define SCAN_PERIOD (250 * MILLISECOND)
#define IDLE_TICK (1000 * MILLISECOND)
/* A stall that ends tells its length and its waker, so one over the threshold gets time to. */
#define HANG_GRACE (500 * MILLISECOND)

struct ticker {
	struct bpf_timer timer;
	__u64 next_scan;
	__u64 tickets; /* at the last scan */
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct ticker);
} ticker SEC(".maps");

static __always_inline bool request_is_pending(struct request *request, const struct wait *wait)
{
	return BPF_CORE_READ(request, ref.counter) > 0 &&
	       BPF_CORE_READ(request, start_time_ns) <= wait->stamp;
}

static __always_inline bool is_in_syscall(const struct wait *wait)
{
	struct pt_regs *regs = (void *)wait->stamp;

#ifdef TARGET_x86_64
	return (__u32)BPF_CORE_READ(regs, orig_ax) == wait->selector;
#else
	return (__u32)BPF_CORE_READ(regs, syscallno) == wait->selector;
#endif
}

/* The object may have been freed since, so it is only probed. */
OUT_OF_LINE int is_still_waiting(__u64 key, const struct wait *wait)
{
	struct task_struct *task = (void *)(key & ~WAIT_KIND_MASK);
	__u32 kind = key & WAIT_KIND_MASK;
	__u8 on_cpu;

	if (!wait)
		return false;
	if (kind == TRIGGER_IO)
		return request_is_pending((void *)task, wait);
	if ((__u32)BPF_CORE_READ(task, pid) != (__u32)wait->ids)
		return false;
	if (kind == TRIGGER_SYSCALL)
		return !BPF_CORE_READ(task, exit_state) && is_in_syscall(wait);
	if (kind == TRIGGER_BLOCKED && !is_uninterruptible(BPF_CORE_READ(task, __state)))
		return false;
	/* In this order: a task counts its switch before it is off the CPU. */
	bpf_probe_read_kernel(&on_cpu, sizeof(on_cpu), on_cpu_of(task));
	return !on_cpu && BPF_CORE_READ(task, nvcsw) + BPF_CORE_READ(task, nivcsw) == wait->stamp;
}

OUT_OF_LINE int examine_wait(__u32 bucket, __u32 index, __u64 now, __u64 grace)
{
	struct wait_slot slot = { bpf_map_lookup_elem(&waits, &bucket), index };
	struct wait wait;
	__u64 since, key;
	bool is_waiting;

	if (!slot.bucket)
		return 0;
	since = load_once(*since_in(&slot));
	key = load_once(*key_in(&slot));
	if (!key || !since ||
	    (__s64)(now - grace - since) <= (__s64)triggers.least_threshold[key & WAIT_KIND_MASK])
		return 0;
	wait = *wait_in(&slot);
	is_waiting = is_still_waiting(key, &wait);
	/* If the slot has changed meanwhile, all that was read is of no use. */
	if (__sync_val_compare_and_swap(since_in(&slot), since, is_waiting ? since : 0) != since)
		return 0;
	if (is_waiting)
		judge_wait(&wait, key & WAIT_KIND_MASK, now - since, grace);
	else
		__sync_val_compare_and_swap(key_in(&slot), key, 0);
	return 0;
}

struct scan {
	__u64 now;
	__u64 grace;
};

static long scan_bucket(__u32 index, struct scan *scan)
{
	__u32 key = index;
	const struct wait_bucket *bucket = bpf_map_lookup_elem(&waits, &key);

	for (int i = 0; bucket && i < WAITS_PER_BUCKET; i++)
		if (bucket->since[i])
			examine_wait(index, i, scan->now, scan->grace);
	return false;
}

static __always_inline void scan_waits(struct ticker *state, __u64 now)
{
	__u64 tickets = load_once(control.pools[POOL_EVENTS].head);
	/* A buffer that turns over this fast would lose the start of the hang. */
	bool is_urgent = tickets - state->tickets > geometry_of(POOL_EVENTS)->chunk_count / 8;
	struct scan scan = { bpf_ktime_get_ns(), is_urgent ? 1 : HANG_GRACE };

	if (now < state->next_scan)
		return;
	state->next_scan = now + SCAN_PERIOD;
	state->tickets = tickets;
	loop_at_least_once(triggers.wait_buckets, scan_bucket, &scan);
}

static __always_inline __u64 sooner(__u64 a, __u64 b)
{
	return a < b ? a : b;
}

/* Gives the time to the next tick. */
static __always_inline __u64 keep_time(__u64 now)
{
	struct trigger_state *state = &control.trigger;
	__u64 deadline = load_once(state->deadline), delay = IDLE_TICK;

	if (!tracking_is_on())
		return control.generation ? IDLE_TICK : SHORTEST_TICK;
	/* The ticks are quick in the aftermath, which pool.h may cut short. */
	if (trigger_has_fired()) {
		deadline = state->fired_at + triggers.post_trigger;
		if (now >= deadline)
			freeze(now);
		return sooner(deadline - now, SHORTEST_TICK);
	}
	if (deadline && now >= deadline) {
		state->has_expired = true;
		__sync_lock_test_and_set(&control.paused, 1);
	}
	if (triggers.wait_buckets)
		delay = SCAN_PERIOD;
	if (triggers.post_trigger)
		delay = sooner(delay, triggers.post_trigger < SHORTEST_TICK
					      ? SHORTEST_TICK
					      : triggers.post_trigger);
	return deadline ? sooner(delay, deadline - now) : delay;
}

static int tick(void *map, __u32 *key, struct ticker *state)
{
	const struct trigger_state *trigger = &control.trigger;
	__u64 now = clock_now();

	if (trigger_is_armed())
		scan_waits(state, now);
	bpf_timer_start(&state->timer, keep_time(now), 0);
	if (load_once(control.paused) && !load_once(trigger->has_rung) &&
	    (load_once(trigger->has_expired) || load_once(trigger->phase) == PHASE_FIRED))
		ring_bell();
	return 0;
}

/* Starts the timer, or makes it tick now. Gives 0 or a negative errno. */
SEC("syscall")
int trigger_wind(void *ctx)
{
	__u32 key = 0;
	struct ticker *state = bpf_map_lookup_elem(&ticker, &key);

	if (!state)
		return 0;
	bpf_timer_init(&state->timer, &ticker, CLOCK_BOOTTIME);
	return (int)(bpf_timer_set_callback(&state->timer, tick)
			     ?: bpf_timer_start(&state->timer, 0, 0));
}
