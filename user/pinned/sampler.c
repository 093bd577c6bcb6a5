// SPDX-License-Identifier: GPL-2.0
#include "pinned/sampler.h"

#include <bpf/bpf.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "bpf/counter.h"
#include "bpf/layout.h"
#include "pinned/links.h"

u64 capture_flags(const struct perf_event_attr *attr)
{
	bool stacks = attr->sample_type & PERF_SAMPLE_CALLCHAIN;

	return (stacks && !attr->exclude_callchain_kernel ? CAPTURE_KERNEL_STACK : 0) |
	       (stacks && !attr->exclude_callchain_user ? CAPTURE_USER_STACK : 0) |
	       (attr->sample_type & PERF_SAMPLE_BRANCH_STACK ? CAPTURE_BRANCHES : 0);
}

static int perf_event_open(const struct perf_event_attr *attr, int cpu, int leader)
{
	return (int)syscall(SYS_perf_event_open, attr, -1, cpu, leader, PERF_FLAG_FD_CLOEXEC);
}

/* Gives a descriptor, or -1 and errno. `leader` is a descriptor, or -1. */
static int open_counter(const struct perf_event_attr *wanted, int cpu, int leader)
{
	struct perf_event_attr attr = *wanted;

	attr.size = PERF_ATTR_SIZE_VER5;
	/*
	 * The kernel would prepare the rest for nothing. With PERF_SAMPLE_PERIOD, a software event
	 * would even ignore its period.
	 */
	attr.sample_type &= PERF_SAMPLE_BRANCH_STACK;
	attr.exclude_callchain_kernel = attr.exclude_callchain_user = 0;
	/* A precise sample's stack must be taken before the program runs. */
	if (attr.precise_ip)
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	/* Otherwise PEBS collects a batch, of which the program sees only the last sample. */
	attr.wakeup_events = 1;
	attr.disabled = leader < 0;
	if (leader >= 0)
		attr.pinned = attr.exclusive = 0;
	return perf_event_open(&attr, cpu, leader);
}

static bool can_open(const struct perf_event_attr *attr)
{
	OWNED(fd) int fd = open_counter(attr, sched_getcpu(), -1);

	return fd >= 0;
}

/* After open_counter() failed: the kernel's codes say little, so try the event with less. */
static int explain_refusal(const struct manifest_event *event, bool in_group)
{
	const struct perf_event_attr cycles = { .type = PERF_TYPE_HARDWARE,
						.sample_period = 1 << 30 };
	struct perf_event_attr plain = event->attr;
	const char *name = event->name;
	int code = last_errno();

	if (code == EACCES || code == EPERM)
		return fail(code, "not allowed to sample %s; run as root, or with CAP_PERFMON",
			    name);
	if (plain.type != PERF_TYPE_SOFTWARE && !can_open(&cycles))
		return fail(
			ENOTSUP,
			"cannot sample %s: this machine has no performance counters (PMU), as is "
			"usual in a virtual machine; cpu-clock shows where CPU time goes",
			name);
	if (in_group && can_open(&plain))
		return fail(code, "%s cannot be counted together with the rest of its group", name);
	plain.precise_ip = 0;
	if (event->attr.precise_ip && can_open(&plain))
		return fail(code, "this CPU cannot sample %s so precisely; use fewer 'p's", name);
	plain.sample_type &= ~(u64)PERF_SAMPLE_BRANCH_STACK;
	if (event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK && can_open(&plain))
		return fail(code, "this CPU keeps no branch records for %s; leave out -b", name);
	plain.sample_freq = 1;
	if (plain.freq && can_open(&plain))
		return fail(code, "%s: freq=%llu is above kernel.perf_event_max_sample_rate", name,
			    event->attr.sample_freq);
	return fail(code, "this machine cannot sample %s: %s", name, g_strerror(code));
}

int sampler_probe(const struct manifest_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	/* Intel's driver takes this to mean BTS. */
	if (attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS &&
	    !attr->freq && attr->sample_period == 1)
		return fail_usage("%s with period=1 is a branch trace (BTS), which needs a process "
				  "that keeps its buffer mapped; use a longer period, or -b",
				  event->name);
	return can_open(attr) ? 0 : explain_refusal(event, false);
}

/* An event of a counter group, while the group is being armed. */
struct member_state {
	const struct manifest_event *event;
	int program;
	int counters;
};

static void free_member(void *item)
{
	struct member_state *member = item;

	fd__cleanup(&member->program);
	fd__cleanup(&member->counters);
	g_free(member);
}

static struct pin_name cpu_pin(const struct manifest_event *event, u32 cpu)
{
	g_autofree char *role = g_strdup_printf(ROLE_LINK "_cpu%u", cpu);

	return event_pin(event, role);
}

static int prepare_member(const struct trace *trace, struct member_state *member)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_PRESERVE_ELEMS);
	int err = links_remove_pin(trace->pins, event_pin(member->event, ROLE_COUNTERS).text);

	for (u32 cpu = 0; cpu < trace->geometry.cpus && !err; cpu++)
		err = links_remove_pin(trace->pins, cpu_pin(member->event, cpu).text);
	if (err)
		return err;
	member->program = pins__get(trace->pins, event_pin(member->event, ROLE_PROGRAM).text);
	if (member->program < 0)
		return member->program;
	member->counters =
		bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, "counters", sizeof(u32), sizeof(int),
			       trace->geometry.cpus * COUNTER_SLOTS, &options);
	return member->counters < 0 ? fail_errno("cannot make a map for %s", member->event->name)
				    : 0;
}

static int keep_counter(const struct member_state *member, u32 cpu, enum counter_slot slot,
			int counter)
{
	u32 index = cpu * COUNTER_SLOTS + slot;

	if (counter < 0 || bpf_map_update_elem(member->counters, &index, &counter, BPF_ANY))
		return fail_errno("cannot time %s on CPU %u", member->event->name, cpu);
	return 0;
}

/* `leader` is a descriptor, or -1 for a clock of its own. */
static int add_clock(GPtrArray *members, u32 cpu, enum counter_slot slot, int leader)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = PERF_ATTR_SIZE_VER5,
					.config = PERF_COUNT_SW_CPU_CLOCK };
	OWNED(fd) int clock = perf_event_open(&attr, (int)cpu, leader);
	int err = 0;

	for_each_item(struct member_state, member, members)
		err = err ?: keep_counter(member, cpu, slot, clock);
	return err;
}

static int link_counter(const struct trace *trace, const struct member_state *member, u32 cpu,
			int counter)
{
	const struct manifest_event *event = member->event;
	LIBBPF_OPTS(bpf_link_create_opts, options,
		    .perf_event.bpf_cookie = event->type | capture_flags(&event->attr));
	OWNED(fd) int link = bpf_link_create(member->program, counter, BPF_PERF_EVENT, &options);

	if (link < 0)
		return fail_errno("cannot link a program to %s on CPU %u", event->name, cpu);
	return keep_counter(member, cpu, COUNTER_SAMPLER, counter)
		       ?: pins__add(trace->pins, cpu_pin(event, cpu).text, link);
}

static int arm_cpu(const struct trace *trace, GPtrArray *members, u32 cpu)
{
	OWNED(fd) int leader = -1;
	int err;

	for_each_item(struct member_state, member, members) {
		OWNED(fd) int counter = open_counter(&member->event->attr, (int)cpu, leader);

		if (counter < 0 && errno == ENODEV && (int)cpu != sched_getcpu())
			return 0; /* offline */
		if (counter < 0)
			return explain_refusal(member->event, leader >= 0);
		err = link_counter(trace, member, cpu, counter);
		if (err)
			return err;
		if (leader < 0)
			leader = take_fd(&counter);
	}
	err = add_clock(members, cpu, COUNTER_RUNNING, leader);
	if (!err && ioctl(leader, PERF_EVENT_IOC_ENABLE, 0))
		err = fail_errno("cannot start sampling on CPU %u", cpu);
	return err ?: add_clock(members, cpu, COUNTER_ENABLED, -1);
}

static int arm_group(const struct trace *trace, GPtrArray *members)
{
	int err = 0;

	for_each_item(struct member_state, member, members)
		err = err ?: prepare_member(trace, member);
	for (u32 cpu = 0; cpu < trace->geometry.cpus && !err; cpu++)
		err = arm_cpu(trace, members, cpu);
	/* Last: without this pin a sampler counts as dead, so a killed command is made good. */
	for_each_item(struct member_state, member, members)
		err = err
			      ?: pins__add(trace->pins,
					   event_pin(member->event, ROLE_COUNTERS).text,
					   member->counters);
	return err;
}

/* The event itself if it is in no group, or if its leader has been detached or joined another. */
static const struct manifest_event *leader_of(const struct manifest *manifest,
					      const struct manifest_event *event)
{
	const struct manifest_event *leader =
		event->leader ? manifest__find(manifest, event->leader) : NULL;

	return leader && leader->attached && !leader->format && !leader->leader ? leader : event;
}

/* The leader comes first. */
static GPtrArray *group_of(const struct manifest *manifest, const struct manifest_event *leader)
{
	GPtrArray *members = g_ptr_array_new_with_free_func(free_member);

	for_each_item(struct manifest_event, event, manifest->events) {
		struct member_state member = { event, -1, -1 };

		if (event->attached && !event->format && leader_of(manifest, event) == leader)
			g_ptr_array_insert(members, event == leader ? 0 : -1,
					   g_memdup2(&member, sizeof(member)));
	}
	return members;
}

/* Gives 1 if a member is not running on some online CPU. */
static int needs_arming(const struct trace *trace, GPtrArray *members)
{
	for_each_item(struct member_state, member, members) {
		OWNED(sampler_state) struct sampler_state *state = NULL;
		int err = sampler_examine(trace, member->event, &state);

		if (err || state->dead_cpus->len)
			return err ?: 1;
	}
	return 0;
}

int samplers_arm(const struct trace *trace)
{
	for_each_item(struct manifest_event, event, trace->manifest->events) {
		g_autoptr(GPtrArray) members = NULL;
		int err;

		if (!event->attached || event->format)
			continue;
		members = group_of(trace->manifest, event);
		err = needs_arming(trace, members);
		if (err > 0)
			err = arm_group(trace, members);
		if (err)
			return err;
	}
	return 0;
}
