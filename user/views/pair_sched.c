// SPDX-License-Identifier: GPL-2.0
/* Switches, wakeups and migrations into running, run-queue and blocked intervals. */
#include "views/membership.h"
#include "views/pairing.h"
#include "views/tally.h"

/* A sched_waking can overtake the switch that puts its task to sleep, by a little. */
#define EARLY_WAKING NSEC_PER_MSEC

enum phase {
	PHASE_UNKNOWN,
	PHASE_RUNNING,
	PHASE_RUNNABLE,
	PHASE_BLOCKED,
};

struct sched_thread {
	struct thread *thread;
	enum phase phase;
	u32 state; /* in which it last left a CPU */
	u64 since;
	bool has_run;
	bool was_preempted;
	u32 last_cpu;  /* where it last ran */
	u32 queue_cpu; /* where it waits or runs */
	u32 first_cpu; /* where it waited before `moved` */
	u32 waker_cpu;
	u64 moved;
	u64 waking_time;
	struct waker waker;
	const struct stack *stack;
	struct time_split waits;
};

struct sched_cpu {
	struct thread *current;
	u64 since;
	u64 last_idle;
	bool has_migrated;
	bool came_inside; /* `current` was seen to come, and was within any scope then */
};

struct wake_event {
	struct sched_pairing *sched;
	struct field pid, comm, target_cpu;
	bool tells_waker; /* sched_wakeup may run on the target's CPU, far from the waker */
	bool starts_wait;
};

struct sched_pairing {
	struct pass *pass;
	struct threads *threads;
	struct interrupt_pairing *interrupts;
	struct slots *states;
	struct sched_cpu *cpus;
	u32 cpu_count;
	struct membership *membership; /* NULL unless the trace has a scope */
	bool misses_switches;
	struct field prev_pid, prev_comm, prev_state, next_pid, next_comm;
	struct field moved_pid, moved_comm, dest_cpu;
};

static struct sched_thread *state_of(struct sched_pairing *sched, struct thread *thread)
{
	struct sched_thread *state = slots__get(sched->states, thread->index);

	state->thread = thread;
	return state;
}

static void add_wait(struct time_split *waits, const struct sched_thread *state, u64 time)
{
	if (state->phase == PHASE_RUNNABLE)
		waits->runnable += time - state->since;
	else if (state->phase == PHASE_BLOCKED && state->state & STATE_UNINTERRUPTIBLE)
		waits->blocked += time - state->since;
	else if (state->phase == PHASE_BLOCKED)
		waits->sleeping += time - state->since;
}

static void enter_phase(struct sched_thread *state, enum phase phase, u64 time)
{
	add_wait(&state->waits, state, time);
	state->phase = phase;
	state->since = time;
}

static void join_queue(struct sched_thread *state, u32 cpu, u64 time, bool was_preempted)
{
	enter_phase(state, PHASE_RUNNABLE, time);
	state->was_preempted = was_preempted;
	state->queue_cpu = state->first_cpu = cpu;
	state->moved = time;
}

static void emit_running(struct sched_pairing *sched, u32 cpu, u64 end, u32 state, bool is_open)
{
	const struct sched_cpu *place = &sched->cpus[cpu];
	u64 since = place->since;
	struct interval interval;

	/* An exec may have brought it into the scope, after any number of unrecorded switches. */
	if (sched->membership && !place->came_inside)
		since = MAX(since, place->current->exec_time);
	interval__init(&interval, INTERVAL_RUNNING, place->current, cpu, since, end);
	interval.is_unfinished = is_open;
	interval.running.state = state;
	interval.running.has_migrated = place->has_migrated;
	pass__emit(sched->pass, &interval);
}

static void emit_runq(struct sched_pairing *sched, const struct sched_thread *state, u32 cpu,
		      u64 end, struct thread *previous)
{
	struct interval interval;

	interval__init(&interval, INTERVAL_RUNQ, state->thread, cpu, state->since, end);
	interval.is_unfinished = !previous;
	interval.runq.waker = state->waker;
	interval.runq.was_preempted = state->was_preempted;
	interval.runq.previous = previous;
	/* Without a migration event, a preempted task was most likely pulled at the last moment. */
	if (cpu != state->queue_cpu && state->was_preempted) {
		interval.runq.first_cpu = state->queue_cpu;
		interval.runq.moved = end;
	} else {
		interval.runq.first_cpu = state->first_cpu;
		interval.runq.moved = state->moved;
	}
	pass__emit(sched->pass, &interval);
}

static void emit_blocked(struct sched_pairing *sched, const struct sched_thread *state, u64 end,
			 bool is_open)
{
	struct interval interval;

	if (!pass__wants(sched->pass, INTERVAL_BLOCKED))
		return;
	interval__init(&interval, INTERVAL_BLOCKED, state->thread, state->last_cpu, state->since,
		       end);
	interval.is_unfinished = is_open;
	interval.stack = state->stack;
	interval.blocked.waker = is_open ? (struct waker){ 0 } : state->waker;
	interval.blocked.state = state->state;
	interval.blocked.waker_cpu = state->waker_cpu;
	pass__emit(sched->pass, &interval);
}

static void switch_out(struct sched_pairing *sched, struct thread *thread, u32 task_state,
		       const struct event *event)
{
	struct sched_thread *state = state_of(sched, thread);

	/* Whatever we believed, it was running. */
	state->phase = PHASE_RUNNING;
	state->state = task_state;
	state->has_run = true;
	state->last_cpu = event->cpu;
	if (!(task_state & STATE_NOT_RUNNABLE) || event->time - state->waking_time > EARLY_WAKING)
		state->waker = (struct waker){ 0 };

	if (task_state & STATE_DEAD) {
		state->phase = PHASE_UNKNOWN;
		thread->has_exited = thread->is_gone = true;
	} else if (task_state & STATE_NOT_RUNNABLE) {
		enter_phase(state, PHASE_BLOCKED, event->time);
		if (event->stack_size && pass__wants(sched->pass, INTERVAL_BLOCKED))
			state->stack = pass__stack(sched->pass, event);
		else
			state->stack = NULL;
	} else {
		join_queue(state, event->cpu, event->time, true);
	}
}

/* Gives whether it last ran on another CPU. */
static bool switch_in(struct sched_pairing *sched, struct thread *thread, struct thread *previous,
		      const struct event *event)
{
	struct sched_thread *state = state_of(sched, thread);

	if (state->phase == PHASE_BLOCKED && (state->waker.thread || state->waker.interrupt)) {
		u64 woken = MAX(state->since, state->waking_time);

		emit_blocked(sched, state, woken, false);
		join_queue(state, event->cpu, woken, false);
	}
	if (state->phase == PHASE_RUNNABLE)
		emit_runq(sched, state, event->cpu, event->time, previous);
	else if (state->phase == PHASE_BLOCKED)
		emit_blocked(sched, state, event->time, false);
	enter_phase(state, PHASE_RUNNING, event->time);
	state->queue_cpu = event->cpu;
	state->waker = (struct waker){ 0 };
	return state->has_run && state->last_cpu != event->cpu;
}

static void on_switch(void *data, const struct event *event)
{
	struct sched_pairing *sched = data;
	struct sched_cpu *cpu = &sched->cpus[event->cpu];
	u32 task_state = field__number(&sched->prev_state, event);
	struct thread *prev, *next;

	/* perf gives no tid for the last switch of a task that has been reaped. */
	if (event->task->tid == (s32)field__number(&sched->prev_pid, event))
		prev = threads__current(sched->threads, event->task);
	else
		prev = thread_in_record(sched->threads, event, &sched->prev_pid, &sched->prev_comm);
	next = thread_in_record(sched->threads, event, &sched->next_pid, &sched->next_comm);

	if (!cpu->current)
		cpu->current = prev;
	if (sched->membership)
		membership__see_switch(sched->membership, event->cpu, cpu->current, prev, next);
	if (cpu->current == prev)
		emit_running(sched, event->cpu, event->time, task_state, false);
	else
		sched->misses_switches = true;
	cpu->current = next;
	cpu->since = event->time;
	cpu->came_inside = !next->is_outsider;

	if (!thread__is_idle(prev))
		switch_out(sched, prev, task_state, event);
	if (thread__is_idle(next))
		cpu->last_idle = event->time;
	cpu->has_migrated = !thread__is_idle(next) && switch_in(sched, next, prev, event);
}

/* A wakeup from an interrupt is no doing of the task that it interrupted. */
static struct waker waker_of(struct sched_pairing *sched, const struct event *event)
{
	u8 context = event->raw_size > 2 ? event->raw[2] : 0;
	bool is_hard = context & (CONTEXT_HARDIRQ | CONTEXT_NMI);
	const char *name = NULL;

	if (!is_hard && !(context & CONTEXT_SOFTIRQ) && event->task->tid)
		return (struct waker){ .thread = threads__current(sched->threads, event->task) };
	is_hard = is_hard || !(context & CONTEXT_SOFTIRQ);
	if (sched->interrupts)
		name = interrupt_pairing__current(sched->interrupts, event->cpu,
						  is_hard ? INTERVAL_IRQ : INTERVAL_SOFTIRQ);
	return (struct waker){ .interrupt = name ?: is_hard ? "interrupt" : "softirq" };
}

static void on_wake(void *data, const struct event *event)
{
	const struct wake_event *wake = data;
	struct sched_pairing *sched = wake->sched;
	struct thread *thread = thread_in_record(sched->threads, event, &wake->pid, &wake->comm);
	struct sched_thread *state = state_of(sched, thread);
	u32 cpu = field__number(&wake->target_cpu, event);

	if (thread__is_idle(thread))
		return;
	/* It was preempted on its way to sleep, and has been waiting since. */
	if (state->phase == PHASE_RUNNABLE && state->was_preempted && !sched->misses_switches)
		return;
	if (wake->tells_waker) {
		state->waker = waker_of(sched, event);
		state->waker_cpu = event->cpu;
		state->waking_time = event->time;
	}
	if (!wake->starts_wait)
		return;
	if (state->phase == PHASE_BLOCKED)
		emit_blocked(sched, state, event->time, false);
	if (state->phase != PHASE_RUNNING || sched->cpus[state->queue_cpu].current != thread)
		join_queue(state, cpu < sched->cpu_count ? cpu : event->cpu, event->time, false);
}

static void on_migrate(void *data, const struct event *event)
{
	struct sched_pairing *sched = data;
	u32 cpu = field__number(&sched->dest_cpu, event);
	struct sched_thread *state =
		state_of(sched, thread_in_record(sched->threads, event, &sched->moved_pid,
						 &sched->moved_comm));

	if (state->phase != PHASE_RUNNABLE || cpu >= sched->cpu_count)
		return;
	state->first_cpu = state->queue_cpu;
	state->queue_cpu = cpu;
	state->moved = event->time;
}

static void on_tracking(void *data, const struct event *event)
{
	struct sched_pairing *sched = data;

	for (u32 cpu = 0; event->kind == EVENT_GAP && cpu < sched->cpu_count; cpu++)
		if (gap__covers(event, cpu))
			sched->cpus[cpu] = (struct sched_cpu){ .since = event->time };
}

/* On a CPU that never switched it may be running, and one that went idle has served it. */
static bool is_still_waiting(const struct sched_pairing *sched, const struct sched_thread *state)
{
	const struct sched_cpu *cpu = &sched->cpus[state->queue_cpu];

	return cpu->current && cpu->current != state->thread && cpu->last_idle < state->since &&
	       !sched->misses_switches;
}

static void on_end(void *data, u64 time)
{
	struct sched_pairing *sched = data;

	for_each_item(struct sched_thread, state, sched->states->items) {
		if (!state || state->thread->has_exited)
			continue;
		if (state->phase == PHASE_BLOCKED)
			emit_blocked(sched, state, time, true);
		else if (state->phase == PHASE_RUNNABLE && is_still_waiting(sched, state))
			emit_runq(sched, state, state->queue_cpu, time, NULL);
	}
	for (u32 cpu = 0; cpu < sched->cpu_count; cpu++) {
		if (sched->cpus[cpu].current)
			emit_running(sched, cpu, time, 0, true);
		sched->cpus[cpu].current = NULL;
	}
}

static void watch_wakes(struct sched_pairing *sched, const struct event_type *type,
			bool tells_waker, bool starts_wait)
{
	struct wake_event *wake;

	if (!type)
		return;
	wake = pass__alloc(sched->pass, sizeof(*wake));
	*wake = (struct wake_event){
		.sched = sched,
		.pid = field__find(type, "pid"),
		.comm = field__find(type, "comm"),
		.target_cpu = field__find(type, "target_cpu"),
		.tells_waker = tells_waker,
		.starts_wait = starts_wait,
	};
	pass__on_type(sched->pass, type, on_wake, wake);
}

static void *start(struct pass *pass)
{
	const struct trace_info *info = pass__info(pass);
	const struct event_type *type = trace_info__find_type(info, "sched:sched_switch");
	const struct event_type *waking = trace_info__find_type(info, "sched:sched_waking");
	const struct event_type *wakeup = trace_info__find_type(info, "sched:sched_wakeup");
	struct sched_pairing *sched;
	u64 from, until;

	if (!type)
		return NULL;
	sched = pass__alloc(pass, sizeof(*sched));
	sched->pass = pass;
	sched->misses_switches = info->scope;
	sched->membership = membership__of(pass);
	sched->threads = pass__threads(pass);
	sched->interrupts = interrupt_pairing__of(pass);
	sched->states = slots__new(pass, sizeof(struct sched_thread), NULL);
	sched->cpu_count = pass__cpus(pass);
	sched->cpus = pass__alloc(pass, sched->cpu_count * sizeof(*sched->cpus));
	stream__span(pass__stream(pass), &from, &until);
	for (u32 cpu = 0; cpu < sched->cpu_count; cpu++)
		sched->cpus[cpu].since = from;

	pass__on_type(pass, type, on_switch, sched);
	sched->prev_pid = field__find(type, "prev_pid");
	sched->prev_comm = field__find(type, "prev_comm");
	sched->prev_state = field__find(type, "prev_state");
	sched->next_pid = field__find(type, "next_pid");
	sched->next_comm = field__find(type, "next_comm");

	type = pass__on_event(pass, "sched:sched_migrate_task", on_migrate, sched);
	sched->moved_pid = field__find(type, "pid");
	sched->moved_comm = field__find(type, "comm");
	sched->dest_cpu = field__find(type, "dest_cpu");

	watch_wakes(sched, waking, true, !wakeup);
	watch_wakes(sched, wakeup, !waking, true);
	watch_wakes(sched, trace_info__find_type(info, "sched:sched_wakeup_new"), true, true);
	pass__on_tracking(pass, on_tracking, sched);
	pass__on_end(pass, on_end, sched);
	return sched;
}

struct sched_pairing *sched_pairing__of(struct pass *pass)
{
	return pass__share(pass, start);
}

bool pair_sched(struct pass *pass, enum interval_kind)
{
	return sched_pairing__of(pass);
}

struct time_split sched_pairing__waits(struct sched_pairing *sched, const struct thread *thread,
				       u64 time)
{
	const struct sched_thread *state = slots__find(sched->states, thread->index);
	struct time_split waits = {};

	if (state) {
		waits = state->waits;
		add_wait(&waits, state, time);
	}
	return waits;
}

struct thread *sched_pairing__current(const struct sched_pairing *sched, u32 cpu, u64 *ret_since)
{
	*ret_since = sched->cpus[cpu].since;
	return sched->cpus[cpu].current;
}
