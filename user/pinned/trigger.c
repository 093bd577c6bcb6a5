// SPDX-License-Identifier: GPL-2.0
#include "pinned/trigger.h"

#include <bpf/bpf.h>
#include <sys/mman.h>

#include "pinned/buffers.h"
#include "pinned/change.h"
#include "pinned/clock.h"
#include "pinned/ledger.h"
#include "pinned/notes.h"
#include "pinned/trigger_load.h"

/* Filling in the state takes nanoseconds, but its CPU may be interrupted, or the state damaged. */
#define FIRING_PATIENCE_US G_USEC_PER_SEC

void trace__read_firing(const struct trace *trace, struct firing *ret)
{
	const struct trigger_state *state = &trace->control->trigger;
	const GPtrArray *conditions = trace->manifest->conditions;
	gint64 limit = g_get_monotonic_time() + FIRING_PATIENCE_US;
	const char *text = state->text;
	u32 condition;

	*ret = (struct firing){ 0 };
	while (load_acquire(state->phase) == PHASE_FIRING && g_get_monotonic_time() < limit)
		g_thread_yield();
	if (load_acquire(state->phase) != PHASE_FIRED)
		return;
	condition = state->cause.condition;
	if (condition < conditions->len)
		text = ((struct manifest_condition *)conditions->pdata[condition])->text;
	memcpy(ret->text, text, strnlen(text, MAX_TRIGGER_TEXT));
	ret->time = state->fired_at;
	ret->cpu = state->fired_on;
	ret->value = state->cause.value;
	ret->task.pid = (s32)(state->cause.ids >> 32);
	ret->task.tid = (s32)state->cause.ids;
	memcpy(ret->task.comm, state->cause.comm, TASK_COMM_LEN - 1);
	ret->is_unfinished = state->cause.is_unfinished;
	ret->is_frozen = trace__is_paused(trace);
	ret->is_cut_short = state->is_cut_short;
	ret->frozen_at = ret->is_frozen ? MAX(state->frozen_at, ret->time) : 0;
}

bool trace__has_expired(const struct trace *trace)
{
	return trace__is_paused(trace) && trace->control->trigger.has_expired;
}

static int run_pinned(const struct trace *trace, const char *pin)
{
	OWNED(fd) int program = pins__get(trace->pins, pin);
	LIBBPF_OPTS(bpf_test_run_opts, run);

	if (program < 0)
		return program;
	if (!bpf_prog_test_run_opts(program, &run))
		errno = -(int)run.retval;
	return errno ? fail_errno("cannot run %s/%s", trace->pins->path, pin) : 0;
}

int trace__fire(const struct trace *trace, const char *text)
{
	struct trigger_state *state = &trace->control->trigger;
	struct firing firing;
	int err;

	if (strlen(text) > MAX_TRIGGER_TEXT)
		return fail_usage("a trigger's text holds at most %d bytes, and this one has %zu",
				  MAX_TRIGGER_TEXT, strlen(text));
	if (load_acquire(state->phase) != PHASE_ARMED)
		return 0;
	g_strlcpy(state->text, text, sizeof(state->text));
	err = run_pinned(trace, BY_HAND_PIN);
	if (err)
		return err;
	trace__read_firing(trace, &firing);
	if (!firing.time)
		return fail(EBUSY,
			    "trace '%s' is stopped, so there is nothing to freeze; "
			    "'bpfpersist start%s' resumes it",
			    trace->pins->name, name_option(trace->pins->name));
	return state->cause.condition == CONDITION_BY_HAND;
}

int trace__has_undrained_trigger(const struct trace *trace)
{
	g_autofree struct ledger *ledger = NULL;
	struct firing firing;

	trace__read_firing(trace, &firing);
	if (!firing.is_frozen)
		return firing.time != 0;
	return ledger__load(trace, &ledger)
		       ?: ledger__mark(ledger, &trace->geometry)->time <= firing.frozen_at;
}

/* Frees all records but the last, so that a waiter who was slow to wake still finds one. */
static int make_room_in_bell(const struct trace *trace)
{
	OWNED(fd) int bell = pins__get(trace->pins, BELL_PIN);
	size_t page = getpagesize();
	u64 *consumer, *producer;
	int err = 0;

	if (bell < 0)
		return bell;
	consumer = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, bell, 0);
	producer = mmap(NULL, page, PROT_READ, MAP_SHARED, bell, (off_t)page);
	if (consumer == MAP_FAILED || producer == MAP_FAILED)
		err = fail_errno("cannot map %s/%s", trace->pins->path, BELL_PIN);
	else if (*producer)
		*consumer = *producer - BELL_RECORD_SIZE;
	if (consumer != MAP_FAILED)
		munmap(consumer, page);
	if (producer != MAP_FAILED)
		munmap(producer, page);
	return err;
}

static int set_deadline(const struct trace *trace)
{
	u64 duration = trace->manifest->duration, now;
	int err = duration ? trace__now(trace, &now) : 0;

	if (duration && !err)
		trace->control->trigger.deadline = now + duration;
	return err;
}

bool trace__needs_rearming(const struct trace *trace)
{
	return load_acquire(trace->control->trigger.phase) != PHASE_ARMED ||
	       trace__has_expired(trace);
}

int trace__rearm(struct trace *trace)
{
	struct trigger_state *state = &trace->control->trigger;
	int err = trace__stop(trace) ?: make_room_in_bell(trace) ?: notes_keep_firing(trace);

	if (err)
		return err;
	__atomic_store_n(&state->phase, PHASE_ARMED, __ATOMIC_SEQ_CST);
	state->has_expired = false;
	return 0;
}

int triggers_before_recording(const struct trace *trace)
{
	OWNED(mapped) struct mapped *waits = NULL;
	int err;

	trace->control->trigger.has_rung = false;
	if (!manifest__needs_timer(trace->manifest))
		return 0;
	/* What was in progress at the stop may have ended unseen. */
	err = mapped__open(trace->pins, WAITS_PIN, 0, &waits);
	if (!err)
		memset(waits->base, 0, waits->size);
	return err ?: set_deadline(trace);
}

int triggers_wind(const struct trace *trace)
{
	return manifest__needs_timer(trace->manifest) ? run_pinned(trace, WIND_PIN) : 0;
}

int triggers_after_stop(const struct trace *trace)
{
	struct trigger_state *state = &trace->control->trigger;

	if (load_acquire(state->phase) != PHASE_FIRED || state->frozen_at)
		return 0;
	return trace__now(trace, &state->frozen_at);
}
