// SPDX-License-Identifier: GPL-2.0
/* A sampler is alive on a CPU if the time for which its event has been enabled still grows. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "counter.skel.h"
#include "pinned/links.h"
#include "pinned/sampler.h"

/* Two ticks of the slowest kernel, in case perf's clock counts those. */
#define CLOCK_STEP_US 20000

typedef struct counter_bpf counter_bpf;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(counter_bpf, counter_bpf__destroy)

void sampler_state__free(struct sampler_state *state)
{
	if (!state)
		return;
	g_array_unref(state->dead_cpus);
	g_free(state);
}

/* Gives 0 for an offline CPU. An event that is missing or in an error state reads as zeros. */
static int read_counter(const counter_bpf *reader, u32 cpu, struct bpf_perf_event_value *ret)
{
	LIBBPF_OPTS(bpf_test_run_opts, options, .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = cpu);

	if (bpf_prog_test_run_opts(bpf_program__fd(reader->progs.read_counter), &options))
		return errno == ENXIO ? 0 : fail_errno("cannot read the sampler of CPU %u", cpu);
	*ret = reader->bss->value;
	return 1;
}

static int examine_cpu(const counter_bpf *reader, u32 cpu, bool *has_waited,
		       const struct bpf_perf_event_value *before, struct sampler_state *state)
{
	struct bpf_perf_event_value now = { 0 };
	int online = read_counter(reader, cpu, &now);

	if (online > 0 && now.enabled && now.enabled == before->enabled && !*has_waited) {
		*has_waited = true;
		g_usleep(CLOCK_STEP_US);
		online = read_counter(reader, cpu, &now);
	}
	if (online <= 0)
		return online;
	if (now.enabled == before->enabled)
		g_array_append_val(state->dead_cpus, cpu);
	state->time_enabled += now.enabled;
	state->time_running += now.running;
	return 0;
}

static int examine_cpus(const counter_bpf *reader, u32 cpus, struct sampler_state *state)
{
	g_autofree struct bpf_perf_event_value *before = g_new0(struct bpf_perf_event_value, cpus);
	bool has_waited = false;
	int err = 0;

	for (u32 cpu = 0; cpu < cpus && err >= 0; cpu++)
		err = read_counter(reader, cpu, &before[cpu]);
	for (u32 cpu = 0; cpu < cpus && err >= 0; cpu++)
		err = examine_cpu(reader, cpu, &has_waited, &before[cpu], state);
	return err;
}

int sampler_examine(const struct trace *trace, const struct manifest_event *event,
		    struct sampler_state **ret)
{
	OWNED(fd) int counters = pins__get(trace->pins, event_pin(event, ROLE_COUNTERS).text);
	OWNED(sampler_state) struct sampler_state *state = NULL;
	g_autoptr(counter_bpf) reader = NULL;
	int err;

	if (counters < 0 && counters != -ENOENT)
		return counters;
	/* With no pin, libbpf makes an empty map, and the sampler is dead everywhere. */
	reader = counter_bpf__open();
	if (!reader || (counters >= 0 && bpf_map__reuse_fd(reader->maps.counters, counters)) ||
	    counter_bpf__load(reader))
		return fail_errno("cannot load the program that reads %s", event->name);
	state = g_new0(struct sampler_state, 1);
	state->dead_cpus = g_array_new(false, false, sizeof(u32));
	err = examine_cpus(reader, trace->geometry.cpus, state);
	if (!err)
		*ret = g_steal_pointer(&state);
	return err;
}
