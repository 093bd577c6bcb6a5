// SPDX-License-Identifier: GPL-2.0
#include "base/compare.h"
#include "cli/dry_run.h"

#include <math.h>
#include <sys/mount.h>

#include "base/units.h"
#include "cli/scope_options.h"
#include "output/status.h"
#include "pinned/change.h"
#include "pinned/clock.h"
#include "pinned/memory.h"

/* Enough to learn the bytes per event; the counts stay exact when it wraps. */
#define TRIAL_SIZE (16 * MIB)
#define SECONDS_PER_HOUR 3600

/* Mounted nowhere, so that the trial ends with this process even if that is killed. */
static int open_private_bpffs(void)
{
	OWNED(fd) int context = fsopen("bpf", FSOPEN_CLOEXEC);
	int mount = context < 0 || fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0)
			    ? -1
			    : fsmount(context, FSMOUNT_CLOEXEC, 0);

	return mount < 0 ? fail_errno("run as root: --dry-run mounts a bpffs of its own") : mount;
}

/* Fills in the default size, as an attach would, and gives the bytes that events can fill. */
static int fit(struct buffer_plan *plan, u64 *ret_capacity)
{
	OWNED(memory) struct memory *memory = NULL;
	struct geometry geometry;
	int err = memory__measure(&memory) ?: memory__plan(memory, plan, &geometry);

	if (!err)
		*ret_capacity = geometry_capacity(&geometry);
	return err;
}

static int record_for_a_second(struct trace *trace, GPtrArray *specs, double *ret_seconds)
{
	u64 from, until;
	u32 added;
	int err = trace__attach(trace, specs, &added) ?: trace__now(trace, &from);

	if (err)
		return err;
	g_usleep(G_USEC_PER_SEC);
	err = trace__now(trace, &until) ?: trace__stop(trace);
	if (!err)
		*ret_seconds = (double)(until - from) / NSEC_PER_SEC;
	return err;
}

static int busiest_first(const void *a, const void *b)
{
	u64 first = ((const struct event_status *)a)->counts.fired;
	u64 second = ((const struct event_status *)b)->counts.fired;

	return COMPARE(second, first);
}

static void print_rates(struct status *status, double seconds)
{
	struct event_status *entries = (struct event_status *)status->events->data;
	int width = strlen("EVENT");
	u32 fired = 0;

	g_array_sort(status->events, busiest_first);
	for (; fired < status->events->len && entries[fired].counts.fired; fired++)
		width = MAX(width, (int)strlen(entries[fired].event->name));
	printf("%-*s  %10s  %6s\n", width, "EVENT", "PER SECOND", "ROOM");
	for (u32 i = 0; i < fired; i++)
		printf("%-*s  %10s  %5.1f%%\n", width, entries[i].event->name,
		       format_count((u64)ceil((double)entries[i].counts.fired / seconds)).text,
		       entries[i].share * 100);
	if (fired < status->events->len)
		printf("%u more did not fire\n", status->events->len - fired);
}

static void print_forecast(const struct status *status, double seconds,
			   const struct buffer_plan *plan, u64 capacity)
{
	double rate = (double)status->total.fired / seconds;
	double bytes = rate * (double)status->used / (double)status->total.held;
	double lasts = (double)capacity / bytes;

	printf("\n%s events and %s a second: %s would hold the %s %s; --size %s holds an hour\n",
	       format_count((u64)ceil(rate)).text, format_size((u64)bytes).text,
	       format_size(plan->size).text, plan->stops_when_full ? "first" : "last",
	       format_duration((u64)MIN(lasts * NSEC_PER_SEC, 0x1p62)).text,
	       format_size(round_up(MAX((u64)((double)plan->size * SECONDS_PER_HOUR / lasts),
					geometry_minimum(plan->cpus)),
				    MIB))
		       .text);
}

int dry_run(GPtrArray *specs, const struct scope_request *scope,
	    const struct buffer_plan *requested)
{
	OWNED(fd) int mount = open_private_bpffs();
	g_autofree char *bpffs = g_strdup_printf("/proc/self/fd/%d", mount);
	OWNED(status) struct status *status = NULL;
	OWNED(trace) struct trace *trace = NULL;
	struct buffer_plan plan = *requested, trial;
	double seconds;
	u64 capacity;
	int err = mount < 0 ? mount : fit(&plan, &capacity);

	if (err)
		return err;
	trial = plan;
	trial.size = MIN(plan.size, MAX(TRIAL_SIZE, 4 * geometry_minimum(plan.cpus)));
	trial.tracking_size = 0;
	trial.stops_when_full = plan.ringbuf;
	err = trace__open_or_reserve(bpffs, "trial", &trace);
	err = err ?: trace__create(trace, &trial);
	err = err ?: trace__set_scope(trace, scope);
	err = err ?: record_for_a_second(trace, specs, &seconds);
	if (err)
		return err;
	tell_reach(trace, specs, false);
	err = status__gather(g_steal_pointer(&trace), &status);
	if (err)
		return err;
	if (!status->total.held) {
		puts("No event fired in a second, so there is no rate to go by.");
		return 0;
	}
	print_rates(status, seconds);
	print_forecast(status, seconds, &plan, capacity);
	/* Some kernels keep us waiting while they remove the trial's links. */
	fflush(stdout);
	return 0;
}
