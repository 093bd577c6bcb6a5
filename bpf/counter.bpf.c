// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a sampler's perf event, for which no process has a descriptor any more. An object of its
 * own, which needs no kernel types and so loads in a millisecond.
 */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, 4);
	__uint(value_size, 4);
} counters SEC(".maps");

struct bpf_perf_event_value value;

/* User space runs it on the event's CPU. */
SEC("raw_tp")
int read_counter(void *ctx)
{
	return (int)bpf_perf_event_read_value(&counters, BPF_F_CURRENT_CPU, &value, sizeof(value));
}

char LICENSE[] SEC("license") = "GPL";
