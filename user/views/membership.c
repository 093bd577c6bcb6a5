// SPDX-License-Identifier: GPL-2.0
#include "views/membership.h"

#include "catalog/subject.h"
#include "stream/task_set.h"
#include "views/pairing.h"

struct membership {
	struct threads *threads;
	struct task_set *by_name;  /* if names are all that the scope asks for */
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

static void judge_by_name(const struct membership *membership, struct thread *thread)
{
	set_inside(thread, task_set__has(membership->by_name, &thread->task));
}

static void on_tracking(void *data, const struct event *event)
{
	const struct membership *membership = data;

	if (event->kind == EVENT_EXEC)
		judge_by_name(membership, threads__current(membership->threads, event->task));
}

/* The scope is the text of attach's options. */
static struct task_set *names_in_scope(const struct trace_info *info)
{
	static const char option[] = "--comm ";
	struct task_set *names = NULL;

	if (g_str_has_prefix(info->scope, option) && !strstr(info->scope, " --"))
		task_set__new(
			&(struct selection){
				.comms = (char *[]){ info->scope + strlen(option), NULL } },
			info, &names);
	return names;
}

static void *start(struct pass *pass)
{
	struct membership *membership = pass__alloc(pass, sizeof(*membership));

	membership->by_name =
		pass__own(pass, names_in_scope(pass__info(pass)), (GDestroyNotify)task_set__free);
	if (membership->by_name)
		pass__on_tracking(pass, on_tracking, membership);
	membership->threads = pass__threads(pass);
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
	bool has_missed_some = expected != prev && expected->task.pid != prev->task.tid;

	if (has_missed_some)
		set_inside(expected, false);
	if (membership->by_name) {
		judge_by_name(membership, prev);
		/* If it left the scope while it ran, we may not know its new name. */
		if (!next->is_outsider)
			judge_by_name(membership, next);
		return;
	}
	if (has_missed_some) {
		if (membership->last_prev[cpu])
			set_inside(membership->last_prev[cpu], true);
		/* It came unseen, but may have entered the scope since, as by an exec. */
		prev->is_outsider = !prev->is_insider;
	}
	if (thread__is_idle(prev) || thread__is_idle(next))
		set_inside(thread__is_idle(prev) ? next : prev, true);
	membership->last_prev[cpu] = prev;
}
