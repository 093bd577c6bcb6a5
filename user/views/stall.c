// SPDX-License-Identifier: GPL-2.0
#include "views/stall.h"

#include "base/names.h"
#include "views/frames.h"
#include "views/pairing.h"
#include "views/tally.h"

#define SHORTEST_STALL (10 * NSEC_PER_USEC)

/* Calls whose job may be to wait. Without scheduler events, nothing else tells them apart. */
static const char *const waiting_calls[] = {
	"*poll*",	   "*select*", "*wait*",      "*sleep*",
	"futex*",	   "pause",    "*sigsuspend", "read",
	"readv",	   "recv*",    "accept*",     "io_*getevents*",
	"io_uring_enter",  "sem*op*",  "msgrcv",      "splice",
	"*fork",	   "clone*",   "flock",	      "restart_syscall",
	"mq_timedreceive", NULL,
};

/* The longest waits of a thread within the call that it is in. */
struct inner_waits {
	struct interval blocked;
	struct interval runq;
	u32 device; /* that `blocked` waited for, or 0 */
};

struct detective {
	struct pass *pass;
	struct cpu_ledgers *cpus;
	struct disk_ledgers *disks;
	struct call_pairing *calls;
	struct slots *inner_waits;
	bool may_wait[SYSCALL_LIMIT];
	interval_handler *handler;
	void *state;
};

/* Its own request, the interrupt that woke it, or a request of its waker, such as a journal. */
static u32 device_waited_for(const struct detective *detective, const struct interval *blocked)
{
	const struct disk_ledgers *disks = detective->disks;
	const struct waker *waker = &blocked->blocked.waker;
	u32 device;

	if (!disks || !(blocked->blocked.state & STATE_UNINTERRUPTIBLE))
		return 0;
	device = disk_ledgers__used_by(disks, blocked->thread, blocked->start);
	if (!device && waker->interrupt)
		device =
			disk_ledgers__completed_on(disks, blocked->blocked.waker_cpu, blocked->end);
	if (!device && waker->thread)
		device = disk_ledgers__used_by(disks, waker->thread, blocked->start);
	return device;
}

static void note_inner_wait(struct detective *detective, const struct interval *wait)
{
	u64 entered = detective->calls ? call_pairing__entered(detective->calls, wait->thread) : 0;
	struct inner_waits *inner;
	struct interval *longest;

	if (!entered)
		return;
	inner = slots__get(detective->inner_waits, wait->thread->index);
	longest = wait->kind == INTERVAL_RUNQ ? &inner->runq : &inner->blocked;
	if (longest->start >= entered && interval__length(longest) >= interval__length(wait))
		return;
	*longest = *wait;
	if (wait->kind == INTERVAL_BLOCKED)
		inner->device = device_waited_for(detective, wait);
}

static bool is_stall(const struct detective *detective, const struct interval *interval)
{
	u64 number = interval->syscall.number;

	switch (interval->kind) {
	case INTERVAL_BLOCKED:
		return interval->blocked.state & STATE_UNINTERRUPTIBLE;
	case INTERVAL_SYSCALL:
		if (detective->cpus)
			return interval->split.sleeping < interval__length(interval) / 2;
		return number < SYSCALL_LIMIT && !detective->may_wait[number];
	case INTERVAL_IRQ:
	case INTERVAL_SOFTIRQ:
		return !thread__is_idle(interval->thread);
	default:
		return true;
	}
}

static void on_interval(void *data, const struct interval *interval)
{
	struct detective *detective = data;

	if (interval->kind == INTERVAL_RUNQ || interval->kind == INTERVAL_BLOCKED)
		note_inner_wait(detective, interval);
	if (interval__length(interval) >= SHORTEST_STALL && is_stall(detective, interval))
		detective->handler(detective->state, interval);
}

struct detective *detective__new(struct pass *pass, interval_handler *handler, void *state)
{
	const struct syscall_table *syscalls = syscall_table__of(pass__info(pass)->arch);
	struct detective *detective = pass__alloc(pass, sizeof(*detective));
	bool any = false;

	detective->pass = pass;
	detective->cpus = cpu_ledgers__of(pass);
	detective->disks = disk_ledgers__of(pass);
	detective->calls = call_pairing__of(pass);
	detective->inner_waits = slots__new(pass, sizeof(struct inner_waits), NULL);
	detective->handler = handler;
	detective->state = state;
	for (int number = 0; number < SYSCALL_LIMIT; number++)
		detective->may_wait[number] =
			matches_any(waiting_calls, syscall_table__name(syscalls, number) ?: "");
	for (enum interval_kind kind = 0; kind < INTERVAL_KINDS; kind++)
		if (kind != INTERVAL_RUNNING && kind != INTERVAL_WORK)
			any |= pass__on_interval(pass, kind, on_interval, detective);
	return any ? detective : NULL;
}

static void blame_cpu(struct detective *detective, struct stall *stall, const struct interval *wait)
{
	bool mostly_before = wait->runq.moved - wait->start > wait->end - wait->runq.moved;

	stall->resource = RESOURCE_CPU;
	stall->resource_id = mostly_before ? wait->runq.first_cpu : wait->cpu;
	stall->blame = cpu_ledgers__blame(detective->cpus, wait);
}

static void blame_disk(struct detective *detective, struct stall *stall, u32 device, u64 amount)
{
	stall->resource = RESOURCE_DISK;
	stall->resource_id = device;
	stall->blame = disk_ledgers__blame(detective->disks, device, stall->interval.start,
					   stall->interval.end, amount);
}

static void blame_waker(struct detective *detective, struct stall *stall, u64 amount)
{
	struct thread *waker = stall->waker.thread;
	const char *comm = threads__group(pass__threads(detective->pass), BY_COMM, waker, 0)->name;

	stall->resource = RESOURCE_WAKER;
	stall->blame = (struct blame){ 1, { { waker, comm, 1, amount } }, 0 };
}

/* For want of a wakeup that points to one: its own requests, now or, for an fsync, ever. */
static u32 device_of_call(struct detective *detective, const struct interval *call)
{
	bool is_fsync = call->kind == INTERVAL_FSYNC;
	u32 device;

	if (!detective->disks || call->kind == INTERVAL_LOCK)
		return 0;
	device = disk_ledgers__used_by(detective->disks, call->thread, is_fsync ? 0 : call->start);
	if (!device && is_fsync && call->is_unfinished)
		device = disk_ledgers__most_stuck(detective->disks, call->end);
	return device ?: is_fsync ? call->fsync.device : 0;
}

static void explain_call(struct detective *detective, struct stall *stall)
{
	const struct interval *call = &stall->interval;
	const struct inner_waits *inner = slots__get(detective->inner_waits, call->thread->index);
	bool blocked = inner->blocked.thread && inner->blocked.start >= call->start;
	bool queued = inner->runq.thread && inner->runq.start >= call->start;
	const struct time_split *split = &call->split;
	u64 asleep = detective->cpus ? split->blocked + split->sleeping : interval__length(call);
	u32 device = (blocked ? inner->device : 0) ?: device_of_call(detective, call);

	stall->split = *split;
	if (blocked) {
		stall->stack = inner->blocked.stack ?: call->stack;
		stall->waker = inner->blocked.blocked.waker;
	}
	if (split->running > MAX(asleep, split->runnable))
		return;
	if (queued && split->runnable > asleep)
		blame_cpu(detective, stall, &inner->runq);
	else if (device)
		blame_disk(detective, stall, device, asleep);
	else if (stall->waker.thread)
		blame_waker(detective, stall, interval__length(&inner->blocked));
}

void detective__explain(struct detective *detective, const struct interval *interval,
			struct stall *ret)
{
	struct threads *threads = pass__threads(detective->pass);
	u64 length = interval__length(interval);
	u32 device;

	*ret = (struct stall){
		.interval = *interval,
		.comm = threads__group(threads, BY_COMM, interval->thread, 0)->name,
		.has_split = detective->cpus,
		.stack = interval->stack,
	};
	switch (interval->kind) {
	case INTERVAL_RUNQ:
		ret->split.runnable = length;
		ret->waker = interval->runq.waker;
		blame_cpu(detective, ret, interval);
		break;
	case INTERVAL_BLOCKED:
		ret->split.blocked = length;
		ret->waker = interval->blocked.waker;
		device = device_waited_for(detective, interval);
		if (device)
			blame_disk(detective, ret, device, length);
		else if (ret->waker.thread)
			blame_waker(detective, ret, length);
		break;
	case INTERVAL_IO:
		ret->has_split = false;
		blame_disk(detective, ret, interval->io.device, length);
		break;
	case INTERVAL_IRQ:
	case INTERVAL_SOFTIRQ:
		ret->has_split = false;
		break;
	default:
		explain_call(detective, ret);
		break;
	}
}
