// SPDX-License-Identifier: GPL-2.0
#include "views/membership.h"

#include "catalog/subject.h"
#include "views/pairing.h"

struct membership {
	struct thread **last_prev; /* by CPU */
};

/* An event type that is about one task, which must have been in scope. */
struct witness {
	struct threads *threads;
	struct field tid; /* all zeros for the current task */
};

static void set_inside(struct thread *thread, bool is_inside)
{
	thread->is_insider = is_inside;
	thread->was_insider |= is_inside;
	thread->is_outsider = !is_inside;
}

static void on_witness(void *data, const struct event *event)
{
	const struct witness *witness = data;
	s32 tid = (s32)field__number(&witness->tid, event);
	struct thread *thread = witness->tid.size ? threads__named(witness->threads, tid, NULL, 0)
						  : threads__current(witness->threads, event->task);

	set_inside(thread, true);
}

static void *start(struct pass *pass)
{
	struct membership *membership = pass__alloc(pass, sizeof(*membership));

	membership->last_prev = pass__alloc(pass, pass__cpus(pass) * sizeof(struct thread *));
	for_each_item(struct event_type, type, pass__info(pass)->types) {
		struct subject subject = subject_of(type->name, type->format);
		struct witness *witness;

		if (subject.current + subject.count != 1 || g_str_equal(type->name, MARK_EVENT))
			continue;
		witness = pass__alloc(pass, sizeof(*witness));
		witness->threads = pass__threads(pass);
		witness->tid = field__from_format(subject.count ? subject.tids[0] : NULL);
		pass__on_type(pass, type, on_witness, witness);
	}
	return membership;
}

struct membership *membership__of(struct pass *pass)
{
	return pass__info(pass)->scope ? pass__share(pass, start) : NULL;
}

/* Every switch of an insider is recorded, and every recorded switch has an insider. */
void membership__see_switch(struct membership *membership, u32 cpu, struct thread *expected,
			    struct thread *prev, struct thread *next)
{
	/* A thread that execs takes over its leader's tid. */
	if (expected != prev && expected->task.pid != prev->task.tid) {
		set_inside(expected, false);
		if (membership->last_prev[cpu])
			set_inside(membership->last_prev[cpu], true);
		/* It came unseen, but may have entered the scope since, as by an exec. */
		prev->is_outsider = !prev->is_insider;
	}
	if (thread__is_idle(prev) || thread__is_idle(next))
		set_inside(thread__is_idle(prev) ? next : prev, true);
	membership->last_prev[cpu] = prev;
}
