// SPDX-License-Identifier: GPL-2.0
/* A sampler is alive on a CPU if the time for which its event has been enabled still grows. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "bpf/counter.h"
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

/* Gives 0 for an offline CPU. Events that are missing or in an error state read as zeros. */
static int read_counters(const counter_bpf *reader, u32 cpu, struct counter_values *ret)
{
	LIBBPF_OPTS(bpf_test_run_opts, options, .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = cpu);

	if (bpf_prog_test_run_opts(bpf_program__fd(reader->progs.read_counter), &options))
		return errno == ENXIO ? 0 : fail_errno("cannot read the sampler of CPU %u", cpu);
	*ret = reader->bss->values;
	for (int slot = 0; slot < COUNTER_SLOTS; slot++)
		if (ret->of[slot] < 0)
			*ret = (struct counter_values){ 0 };
	return 1;
}

static int examine_cpu(const counter_bpf *reader, u32 cpu, bool *has_waited, s64 enabled_before,
		       struct sampler_state *state)
{
	struct counter_values now = {};
	int online = read_counters(reader, cpu, &now);

	if (online > 0 && enabled_before && now.of[COUNTER_ENABLED] == enabled_before &&
	    !*has_waited) {
		*has_waited = true;
		g_usleep(CLOCK_STEP_US);
		online = read_counters(reader, cpu, &now);
	}
	if (online <= 0)
		return online;
	if (now.of[COUNTER_ENABLED] <= enabled_before)
		g_array_append_val(state->dead_cpus, cpu);
	state->time_enabled += now.of[COUNTER_ENABLED];
	/* The second clock starts first and is read last. */
	state->time_running += MIN(now.of[COUNTER_RUNNING], now.of[COUNTER_ENABLED]);
	return 0;
}

static int examine_cpus(const counter_bpf *reader, u32 cpus, struct sampler_state *state)
{
	g_autofree struct counter_values *before = g_new0(struct counter_values, cpus);
	bool has_waited = false;
	int err = 0;

	for (u32 cpu = 0; cpu < cpus && err >= 0; cpu++)
		err = read_counters(reader, cpu, &before[cpu]);
	for (u32 cpu = 0; cpu < cpus && err >= 0; cpu++)
		err = examine_cpu(reader, cpu, &has_waited, before[cpu].of[COUNTER_ENABLED], state);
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
	/* libbpf takes any failure of its probe for a kernel that cannot map an array. */
	if (!reader->bss)
		return fail(ENOMEM, "cannot map the counters of %s", event->name);
	state = g_new0(struct sampler_state, 1);
	state->dead_cpus = g_array_new(false, false, sizeof(u32));
	err = examine_cpus(reader, trace->geometry.cpus, state);
	if (!err)
		*ret = g_steal_pointer(&state);
	return err;
}
