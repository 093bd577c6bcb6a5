/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sampled events. Each has a perf event and a link per CPU, and a map of those events through
 * which their times can be read. The kernel silently ends a CPU's event when that goes offline.
 */
#pragma once

#include "pinned/trace.h"

/* The bits of a link's cookie that tell the program what to capture. */
u64 capture_flags(const struct perf_event_attr *attr);

/* Tells why this machine cannot sample the event, without starting it. */
int sampler_probe(const struct manifest_event *event);

/* Starts the attached samplers that are not running on every online CPU. */
int samplers_arm(const struct trace *trace);

/* Times are summed over the CPUs, and count from when the sampler was last armed. */
struct sampler_state {
	u64 time_enabled;
	u64 time_running;  /* less if the event had to share a hardware counter */
	GArray *dead_cpus; /* of u32: online, and not sampled */
};

void sampler_state__free(struct sampler_state *state);
DEFINE_OWNED(sampler_state)

/* For an attached sampler of a trace that is not stopped. */
int sampler_examine(const struct trace *trace, const struct manifest_event *event,
		    struct sampler_state **ret);
