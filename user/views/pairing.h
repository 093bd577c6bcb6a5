/* SPDX-License-Identifier: GPL-2.0 */
/* The pieces that pair events into intervals, and what they need of the pass. */
#pragma once

#include "stream/field.h"
#include "views/pass.h"

/* One state for each `start` and pass, made at first use. `start` may give NULL. */
void *pass__share(struct pass *pass, void *(*start)(struct pass *pass));
/* Called after the last event, with the end of the span. */
void pass__on_end(struct pass *pass, void (*handler)(void *state, u64 time), void *state);
bool pass__wants(const struct pass *pass, enum interval_kind kind);
void pass__emit(struct pass *pass, const struct interval *interval);
/* NULL unless the event was recorded with a stack. */
const struct stack *pass__stack(struct pass *pass, const struct event *event);

/* Each starts its pairing if need be, and gives whether the trace has the events for `kind`. */
bool pair_sched(struct pass *pass, enum interval_kind kind);
bool pair_block(struct pass *pass, enum interval_kind kind);
bool pair_interrupts(struct pass *pass, enum interval_kind kind);
bool pair_calls(struct pass *pass, enum interval_kind kind);

/* NULL if the trace lacks its events, as for the others below. */
struct sched_pairing *sched_pairing__of(struct pass *pass);
/* The thread's waits from the start of the trace to `time`; `running` stays 0. */
struct time_split sched_pairing__waits(struct sched_pairing *sched, const struct thread *thread,
				       u64 time);
/* Who is on the CPU now, or NULL. */
struct thread *sched_pairing__current(const struct sched_pairing *sched, u32 cpu, u64 *ret_since);

struct block_pairing *block_pairing__of(struct pass *pass);
/* Hands over the requests that the device has at `time`, as unfinished intervals. */
void block_pairing__in_flight(struct block_pairing *block, u32 device, u64 time,
			      interval_handler *handler, void *state);

struct interrupt_pairing *interrupt_pairing__of(struct pass *pass);
/* The name of the INTERVAL_IRQ or INTERVAL_SOFTIRQ that the CPU is in, or NULL. */
const char *interrupt_pairing__current(const struct interrupt_pairing *interrupts, u32 cpu,
				       enum interval_kind kind);

struct call_pairing *call_pairing__of(struct pass *pass);
/* The start of the outermost call that the thread is in, or 0. */
u64 call_pairing__entered(const struct call_pairing *calls, const struct thread *thread);

/* The thread that a record names by these two fields. */
static inline struct thread *thread_in_record(struct threads *threads, const struct event *event,
					      const struct field *tid, const struct field *comm)
{
	size_t size;
	const char *name = field__bytes(comm, event, &size);

	return threads__named(threads, (s32)field__number(tid, event), size ? name : NULL, size);
}

static inline void interval__init(struct interval *interval, enum interval_kind kind,
				  struct thread *thread, u32 cpu, u64 start, u64 end)
{
	/* A copy compiles to a few wide moves; zeroing in place becomes a slow string operation. */
	static const struct interval empty;

	memcpy(interval, &empty, sizeof(empty));
	interval->kind = kind;
	interval->thread = thread;
	interval->cpu = cpu;
	interval->start = start;
	interval->end = end;
}

/* A gap without a count is a pause of the whole trace. */
static inline bool gap__covers(const struct event *event, u32 cpu)
{
	return event->kind == EVENT_GAP && (event->cpu == cpu || !event->lost);
}
