// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a sampler's perf events, for which no process has a descriptor any more. An object of its
 * own, which needs no kernel types and so loads in a millisecond.
 */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "bpf/counter.h"

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, 4);
	__uint(value_size, 4);
} counters SEC(".maps");

struct counter_values values;

/* User space runs it on each CPU. */
SEC("raw_tp")
int read_counter(void *ctx)
{
	__u32 first = bpf_get_smp_processor_id() * COUNTER_SLOTS;

	for (int slot = 0; slot < COUNTER_SLOTS; slot++)
		values.of[slot] = (__s64)bpf_perf_event_read(&counters, first + slot);
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
