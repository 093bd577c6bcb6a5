/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a sampler's map holds for each CPU. Some 6.12 kernels lack bpf_perf_event_read_value(), so
 * the times come from two clocks that only count.
 */
#pragma once

#include <linux/types.h>

enum counter_slot {
	COUNTER_SAMPLER,
	COUNTER_ENABLED, /* a clock of its own, which stops for good when the CPU goes offline */
	COUNTER_RUNNING, /* a clock in the sampler's group, which runs only when that does */
	COUNTER_SLOTS,
};

/* A negative count is an errno. */
struct counter_values {
	__s64 of[COUNTER_SLOTS];
};
