// SPDX-License-Identifier: GPL-2.0
/* Whatever one thread begins and ends: system calls, fsyncs, lock waits, reclaim, work items. */
#include "base/names.h"
#include "stream/kallsyms.h"
#include "views/pairing.h"
#include "views/tally.h"

/* Deeper than calls nest; reached only if a filter hides their ends. */
#define DEPTH_LIMIT 16
#define QUEUED_WORK_SLOTS 4096

struct call_kind {
	enum interval_kind kind;
	const char *begin;
	const char *end;
	/* Fields: what is called or waited for, more about it, and the outcome. */
	const char *subject;
	const char *detail;
	const char *result;
};

static const struct call_kind call_kinds[] = {
	{ INTERVAL_SYSCALL, "raw_syscalls:sys_enter", "raw_syscalls:sys_exit", "id", "", "ret" },
	{ INTERVAL_FSYNC, "ext4:ext4_sync_file_enter", "ext4:ext4_sync_file_exit", "ino", "dev",
	  "ret" },
	{ INTERVAL_FSYNC, "f2fs:f2fs_sync_file_enter", "f2fs:f2fs_sync_file_exit", "ino", "dev",
	  "ret" },
	{ INTERVAL_FSYNC, "btrfs:btrfs_sync_file_enter", "btrfs:btrfs_sync_file_exit", "ino", "",
	  "ret" },
	{ INTERVAL_LOCK, "lock:contention_begin", "lock:contention_end", "lock_addr", "flags", "" },
	{ INTERVAL_RECLAIM, "vmscan:mm_vmscan_direct_reclaim_begin",
	  "vmscan:mm_vmscan_direct_reclaim_end", "", "", "nr_reclaimed" },
	{ INTERVAL_RECLAIM, "vmscan:mm_vmscan_memcg_reclaim_begin",
	  "vmscan:mm_vmscan_memcg_reclaim_end", "", "", "nr_reclaimed" },
	{ INTERVAL_COMPACTION, "compaction:mm_compaction_begin", "compaction:mm_compaction_end", "",
	  "", "" },
	{ INTERVAL_WORK, "workqueue:workqueue_execute_start", "workqueue:workqueue_execute_end",
	  "function", "work", "" },
};

struct open_calls {
	struct interval *calls; /* outermost first; `split` holds the thread's waits at the start */
	u32 count;
	u32 capacity;
	u64 last_fsync; /* the start of the last that a file system told of */
};

struct queued_work {
	u64 work;
	u64 time;
};

struct work_name {
	struct tally_key key;
	const char *label;
};

struct call_pairing {
	struct pass *pass;
	struct threads *threads;
	struct sched_pairing *sched;
	struct slots *of_thread;
	struct slots *of_idle_cpu; /* the idle tasks share one thread */
	bool has_kind[INTERVAL_KINDS];
	int fsync_number, fdatasync_number;
	const struct syscall_table *syscalls;
	struct queued_work queued_work[QUEUED_WORK_SLOTS]; /* the latest wins a slot */
	struct field queued_address;
	struct tally *work_names;
};

struct call_event {
	struct call_pairing *calls;
	enum interval_kind kind;
	bool is_cgroup_reclaim;
	struct field subject, detail, result;
};

static void clear_open_calls(void *item)
{
	g_free(((struct open_calls *)item)->calls);
}

static struct open_calls *calls_of(struct call_pairing *calls, const struct thread *thread, u32 cpu)
{
	return thread__is_idle(thread) ? slots__get(calls->of_idle_cpu, cpu)
				       : slots__get(calls->of_thread, thread->index);
}

static struct interval *find_call(const struct open_calls *open, enum interval_kind kind,
				  u64 subject)
{
	for (u32 i = open->count; i--;)
		if (open->calls[i].kind == kind &&
		    (kind != INTERVAL_LOCK || open->calls[i].lock.address == subject))
			return &open->calls[i];
	return NULL;
}

static struct queued_work *queue_slot(struct call_pairing *calls, u64 work)
{
	return &calls->queued_work[work / sizeof(u64) % (QUEUED_WORK_SLOTS - 1)];
}

static void on_queue_work(void *data, const struct event *event)
{
	struct call_pairing *calls = data;
	u64 work = field__number(&calls->queued_address, event);

	*queue_slot(calls, work) = (struct queued_work){ work, event->time };
}

static void describe_work(struct call_pairing *calls, struct interval *call, u64 function, u64 work)
{
	struct work_name *name = tally__get(calls->work_names, NULL, function);
	struct queued_work *queued = queue_slot(calls, work);

	if (!name->label) {
		const struct kernel_symbol *symbol =
			kallsyms__find(pass__info(calls->pass)->kallsyms, function);

		name->label = symbol ? pass__format(calls->pass, "work %s", symbol->name)
				     : pass__format(calls->pass, "work %#llx", function);
	}
	call->irq.name = name->label;
	if (queued->work == work) {
		call->irq.raised = queued->time;
		queued->work = 0;
	}
}

static void describe_call(const struct call_event *fields, struct interval *call, u64 subject,
			  u64 detail)
{
	switch (call->kind) {
	case INTERVAL_SYSCALL:
		call->syscall.number = (s64)subject;
		break;
	case INTERVAL_FSYNC:
		call->fsync.inode = subject;
		call->fsync.device = detail;
		break;
	case INTERVAL_LOCK:
		call->lock.address = subject;
		call->lock.flags = detail;
		break;
	case INTERVAL_RECLAIM:
		call->reclaim.is_cgroup = fields->is_cgroup_reclaim;
		break;
	case INTERVAL_WORK:
		describe_work(fields->calls, call, subject, detail);
		break;
	default:
		break;
	}
}

static void on_begin(void *data, const struct event *event)
{
	const struct call_event *fields = data;
	struct call_pairing *calls = fields->calls;
	struct thread *thread = threads__current(calls->threads, event->task);
	struct open_calls *open = calls_of(calls, thread, event->cpu);
	u64 subject = field__number(&fields->subject, event);
	struct interval *call = find_call(open, fields->kind, subject);

	/* A mutex tells of each change between spinning and sleeping. */
	if (call && fields->kind == INTERVAL_LOCK)
		return;
	if (call)
		open->count = call - open->calls;
	if (open->count == DEPTH_LIMIT)
		open->count = 0;
	if (open->count == open->capacity)
		open->calls = g_renew(struct interval, open->calls, ++open->capacity);

	call = &open->calls[open->count++];
	interval__init(call, fields->kind, thread, event->cpu, event->time, 0);
	if (event->stack_size && pass__wants(calls->pass, call->kind))
		call->stack = pass__stack(calls->pass, event);
	if (calls->sched)
		call->split = sched_pairing__waits(calls->sched, thread, event->time);
	if (call->kind == INTERVAL_SYSCALL)
		subject = syscall_of_record(event->raw, event->raw_size, (s64)subject);
	describe_call(fields, call, subject, field__number(&fields->detail, event));
}

static void measure_split(struct call_pairing *calls, struct interval *call)
{
	struct time_split now = sched_pairing__waits(calls->sched, call->thread, call->end);
	struct time_split *split = &call->split;
	u64 length = interval__length(call);

	split->runnable = MIN(now.runnable - split->runnable, length);
	split->blocked = MIN(now.blocked - split->blocked, length);
	split->sleeping = MIN(now.sleeping - split->sleeping, length);
	split->running = length - MIN(split->runnable + split->blocked + split->sleeping, length);
}

/* XFS and others have no event for the end of an fsync, so there the system call stands in. */
static void emit_fsync_of_syscall(struct call_pairing *calls, const struct interval *call)
{
	struct interval fsync = *call;

	fsync.kind = INTERVAL_FSYNC;
	fsync.fsync = (typeof(fsync.fsync)){ .error = (int)MIN(call->syscall.result, 0) };
	pass__emit(calls->pass, &fsync);
}

static void close_call(struct call_pairing *calls, struct open_calls *open, struct interval *call,
		       u64 time)
{
	s64 number = call->syscall.number;

	call->end = time;
	if (calls->sched)
		measure_split(calls, call);
	if (call->kind == INTERVAL_FSYNC)
		open->last_fsync = call->start;
	if (call->kind == INTERVAL_SYSCALL && open->last_fsync < call->start && number >= 0 &&
	    (number == calls->fsync_number || number == calls->fdatasync_number))
		emit_fsync_of_syscall(calls, call);
	pass__emit(calls->pass, call);
	/* Any call within it has lost its end. */
	open->count = call - open->calls;
}

static void on_finish(void *data, const struct event *event)
{
	const struct call_event *fields = data;
	struct call_pairing *calls = fields->calls;
	struct thread *thread = threads__current(calls->threads, event->task);
	struct open_calls *open = calls_of(calls, thread, event->cpu);
	u64 result = field__number(&fields->result, event);
	struct interval *call =
		find_call(open, fields->kind, field__number(&fields->subject, event));

	if (!call)
		return;
	if (call->kind == INTERVAL_SYSCALL)
		call->syscall.result = (s64)result;
	else if (call->kind == INTERVAL_FSYNC)
		call->fsync.error = (int)result;
	else if (call->kind == INTERVAL_RECLAIM)
		call->reclaim.pages = result;
	close_call(calls, open, call, event->time);
}

/*
 * Whether a call that has no end in the trace is not stuck either. A new name, from prctl() or an
 * exec, can take a task out of the scope, and a thread that execs returns with its leader's tid.
 */
static bool is_over(struct call_pairing *calls, const struct interval *call)
{
	static const char *const never_stuck[] = { "exit", "exit_group", "prctl", NULL };
	const char *name;
	struct thread *leader;

	if (call->thread->has_exited || call->kind != INTERVAL_SYSCALL)
		return call->thread->has_exited;
	name = syscall_table__name(calls->syscalls, call->syscall.number) ?: "";
	if (!g_str_has_prefix(name, "execve"))
		return g_strv_contains(never_stuck, name);
	leader = threads__named(calls->threads, call->thread->task.pid, NULL, 0);
	return leader->exec_time >= call->start;
}

static void on_end(void *data, u64 time)
{
	struct call_pairing *calls = data;

	for_each_item(struct open_calls, open, calls->of_thread->items) {
		while (open && open->count) {
			struct interval *call = &open->calls[open->count - 1];

			if (is_over(calls, call))
				break;
			call->is_unfinished = true;
			close_call(calls, open, call, time);
		}
	}
}

static void on_tracking(void *data, const struct event *event)
{
	struct call_pairing *calls = data;

	if (event->kind == EVENT_GAP)
		memset(calls->queued_work, 0, sizeof(calls->queued_work));
}

/* A module that was loaded again has two types of one name. */
static void watch_all_named(struct call_pairing *calls, const struct call_kind *kind,
			    const char *name, event_handler *handler)
{
	for_each_item(struct event_type, type, pass__info(calls->pass)->types) {
		struct call_event *fields;

		if (strcmp(type->name, name) != 0)
			continue;
		fields = pass__alloc(calls->pass, sizeof(*fields));
		*fields = (struct call_event){
			.calls = calls,
			.kind = kind->kind,
			.is_cgroup_reclaim = strstr(kind->begin, "memcg"),
			.subject = field__find(type, kind->subject),
			.detail = field__find(type, kind->detail),
			.result = field__find(type, kind->result),
		};
		pass__on_type(calls->pass, type, handler, fields);
	}
}

static void watch(struct call_pairing *calls, const struct call_kind *kind)
{
	const struct trace_info *info = pass__info(calls->pass);

	if (!trace_info__find_type(info, kind->begin) || !trace_info__find_type(info, kind->end))
		return;
	watch_all_named(calls, kind, kind->begin, on_begin);
	watch_all_named(calls, kind, kind->end, on_finish);
	calls->has_kind[kind->kind] = true;
}

static void watch_single_syscalls(struct call_pairing *calls)
{
	static const char prefix[] = "syscalls:sys_enter_";

	for_each_item(struct event_type, type, pass__info(calls->pass)->types) {
		struct call_kind kind = { INTERVAL_SYSCALL, type->name, "",
					  "__syscall_nr",   "",		"ret" };

		if (!g_str_has_prefix(type->name, prefix))
			continue;
		kind.end = pass__format(calls->pass, "syscalls:sys_exit_%s",
					type->name + strlen(prefix));
		watch(calls, &kind);
	}
}

static void *start(struct pass *pass)
{
	struct call_pairing *calls = pass__alloc(pass, sizeof(*calls));
	const struct syscall_table *syscalls = syscall_table__of(pass__info(pass)->arch);

	calls->pass = pass;
	calls->threads = pass__threads(pass);
	calls->of_thread = slots__new(pass, sizeof(struct open_calls), clear_open_calls);
	calls->of_idle_cpu = slots__new(pass, sizeof(struct open_calls), clear_open_calls);
	calls->work_names = tally__new(pass, sizeof(struct work_name), NULL);
	calls->fsync_number = syscall_table__number(syscalls, "fsync");
	calls->fdatasync_number = syscall_table__number(syscalls, "fdatasync");
	calls->syscalls = syscalls;
	for (size_t i = 0; i < G_N_ELEMENTS(call_kinds); i++)
		watch(calls, &call_kinds[i]);
	if (!calls->has_kind[INTERVAL_SYSCALL])
		watch_single_syscalls(calls);
	calls->has_kind[INTERVAL_FSYNC] |= calls->has_kind[INTERVAL_SYSCALL];
	if (!memchr(calls->has_kind, true, sizeof(calls->has_kind)))
		return NULL;

	calls->queued_address = field__find(
		pass__on_event(pass, "workqueue:workqueue_queue_work", on_queue_work, calls),
		"work");
	calls->sched = sched_pairing__of(pass);
	pass__on_tracking(pass, on_tracking, calls);
	pass__on_end(pass, on_end, calls);
	return calls;
}

struct call_pairing *call_pairing__of(struct pass *pass)
{
	return pass__share(pass, start);
}

bool pair_calls(struct pass *pass, enum interval_kind kind)
{
	const struct call_pairing *calls = call_pairing__of(pass);

	return calls && calls->has_kind[kind];
}

u64 call_pairing__entered(const struct call_pairing *calls, const struct thread *thread)
{
	const struct open_calls *open = slots__find(calls->of_thread, thread->index);

	return open && open->count ? open->calls[0].start : 0;
}
