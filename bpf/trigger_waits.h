/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Triggers on durations. Each wait in progress has a slot in a table, which the event that ends it
 * frees. The kernel may skip that event, so a wait counts only while its stamp still matches.
 */
#pragma once

#include "bpf/block.h"
#include "bpf/hash.h"
#include "bpf/syscall.h"
#include "bpf/trigger.h"

#define TASK_UNINTERRUPTIBLE 0x2
#define TASK_NOLOAD 0x400
#define WAIT_KIND_MASK (WAIT_KINDS - 1)

/* Given a constant 0, Linux 6.12 removes the callback as dead, and then warns that it is gone. */
#define loop_at_least_once(count, callback, context) bpf_loop((count) ?: 1, callback, context, 0)

SIZED_BY_USER_SPACE(waits);

struct wait_slot {
	struct wait_bucket *bucket;
	__u64 index;
};

static __always_inline bool watches(enum trigger_kind kind)
{
	return triggers.wait_kinds >> kind & 1;
}

static __always_inline struct wait *wait_in(const struct wait_slot *slot)
{
	return &slot->bucket->waits[slot->index & (WAITS_PER_BUCKET - 1)];
}

static __always_inline __u64 *key_in(const struct wait_slot *slot)
{
	return &slot->bucket->keys[slot->index & (WAITS_PER_BUCKET - 1)];
}

static __always_inline __u64 *since_in(const struct wait_slot *slot)
{
	return &slot->bucket->since[slot->index & (WAITS_PER_BUCKET - 1)];
}

/* A negation is the one sum that the verifier allows on such a pointer, and makes it a number. */
static __always_inline __u64 key_of(const void *object, enum trigger_kind kind)
{
	__u64 negated = -(__u64)object;

	barrier_var(negated);
	return kind - negated;
}

/* Gives an index, or WAITS_PER_BUCKET. */
static __always_inline __u64 search_bucket(const struct wait_bucket *bucket, __u64 key)
{
	__u64 index = 0;

	while (index < WAITS_PER_BUCKET && bucket->keys[index] != key)
		index++;
	return index;
}

static __always_inline bool wait_find(struct wait_slot *slot, __u64 key)
{
	__u32 hash = hash_add(0, key) >> 32 & (triggers.wait_buckets - 1);

	slot->bucket = bpf_map_lookup_elem(&waits, &hash);
	slot->index = slot->bucket ? search_bucket(slot->bucket, key) : WAITS_PER_BUCKET;
	return slot->index < WAITS_PER_BUCKET;
}

/* After a wait_find() that failed. */
static __always_inline bool wait_add(struct wait_slot *slot, __u64 key)
{
	for (slot->index = 0; slot->bucket && slot->index < WAITS_PER_BUCKET; slot->index++)
		if (!*key_in(slot) && !__sync_val_compare_and_swap(key_in(slot), 0, key))
			return true;
	__sync_fetch_and_add(&control.trigger.unwatched, 1);
	return false;
}

static __always_inline void wait_begin(const struct wait_slot *slot, struct task_struct *task,
				       __u64 stamp, __u32 selector)
{
	struct task_key key;

	task_read_key(task, &key);
	/* Of a wait whose end was skipped. A scan must not take its start for the new one's. */
	if (rarely(*since_in(slot)))
		__sync_lock_test_and_set(since_in(slot), 0);
	*wait_in(slot) =
		(struct wait){ stamp, key.ids, { key.comm[0], key.comm[1] }, selector, false };
	publish(since_in(slot), bpf_ktime_get_ns());
}

static __always_inline void wait_remove(const struct wait_slot *slot)
{
	*since_in(slot) = 0;
	publish(key_in(slot), 0);
}

struct overrun {
	struct cause cause;
	__u64 measured;
	__u32 kind;
	__u32 selector;
};

static long fire_if_exceeded(__u32 index, struct overrun *overrun)
{
	const volatile struct condition *condition = condition_at(index);

	if (index >= triggers.count || condition->kind != overrun->kind ||
	    overrun->measured <= condition->threshold ||
	    (condition->selector != ANY_SELECTOR && condition->selector != overrun->selector))
		return false;
	overrun->cause.condition = index;
	fire(&overrun->cause);
	return true;
}

/* Fires if the wait is more than `grace` over a threshold. Only unfinished ones get a grace. */
OUT_OF_LINE int judge_wait(const struct wait *wait, __u32 kind, __u64 length, __u64 grace)
{
	struct overrun overrun = { .measured = length - grace, .kind = kind };

	if (!wait)
		return 0;
	overrun.selector = wait->selector;
	overrun.cause = (struct cause){
		length, wait->ids, { wait->comm[0], wait->comm[1] }, .is_unfinished = grace != 0
	};
	loop_at_least_once(triggers.count, fire_if_exceeded, &overrun);
	return 0;
}

static __always_inline void wait_end(const struct wait_slot *slot, enum trigger_kind kind,
				     bool is_same_wait)
{
	__u64 since = load_once(*since_in(slot));
	__s64 length = bpf_ktime_get_ns() - since;

	if (rarely(length > (__s64)triggers.least_threshold[kind]) && since && is_same_wait)
		judge_wait(wait_in(slot), kind, length, 0);
	wait_remove(slot);
}

/* A task's count of switches stands still from when it leaves a CPU until it next leaves one. */
static __always_inline __u64 switches_of(const struct task_struct *task)
{
	return task->nvcsw + task->nivcsw;
}

/* Its type differs between kernels; the low byte tells. */
static __always_inline const __u8 *on_cpu_of(const struct task_struct *task)
{
	__u64 offset = bpf_core_field_offset(struct task_struct, on_cpu);

	/* Or the load itself is relocated, which libbpf refuses for a field of another size. */
	barrier_var(offset);
	return (const __u8 *)task + offset;
}

static __always_inline bool is_uninterruptible(__u32 state)
{
	return (state & (TASK_UNINTERRUPTIBLE | TASK_NOLOAD)) == TASK_UNINTERRUPTIBLE;
}

static __always_inline bool scope_has_waiter(const struct task_struct *task)
{
	const struct scope *map = settings.scope_limits_cpus ? the_scope() : NULL;
	const struct scope *tasks = scope_of_tasks();

	return task->pid && (!map || map->cpus[task->thread_info.cpu & (SCOPE_CPUS - 1)]) &&
	       (!tasks || has_marks(tasks, task->pid));
}

static __always_inline void task_begins(struct task_struct *task, enum trigger_kind kind)
{
	__u64 key = key_of(task, kind);
	struct wait_slot slot;

	if (!watches(kind) || !scope_has_waiter(task))
		return;
	if (wait_find(&slot, key)) {
		/* Woken while it waits for the CPU, which it lost on its way to sleep. */
		if (wait_in(&slot)->stamp == switches_of(task) &&
		    (__u32)wait_in(&slot)->ids == (__u32)task->pid)
			return;
	} else if (!wait_add(&slot, key)) {
		return;
	}
	wait_begin(&slot, task, switches_of(task), 0);
}

static __always_inline void task_ends(struct task_struct *task, enum trigger_kind kind)
{
	struct wait_slot slot;

	if (watches(kind) && task->pid && wait_find(&slot, key_of(task, kind)))
		wait_end(&slot, kind,
			 wait_in(&slot)->stamp == switches_of(task) &&
				 (__u32)wait_in(&slot)->ids == (__u32)task->pid);
}

SEC("tp_btf/sched_switch")
int watch_switch(__u64 *ctx)
{
	struct task_struct *prev = ARGUMENT(struct task_struct *, 1);

	if (!trigger_is_armed())
		return 0;
	task_ends(ARGUMENT(struct task_struct *, 2), TRIGGER_RUNQ);
	/* A pending signal keeps a task runnable, whatever state the tracepoint reports. */
	if (ARGUMENT(__u8, 0) || !prev->__state)
		task_begins(prev, TRIGGER_RUNQ);
	else if (is_uninterruptible(ARGUMENT(__u32, 3)))
		task_begins(prev, TRIGGER_BLOCKED);
	return 0;
}

static __always_inline int watch_woken(struct task_struct *task)
{
	if (!trigger_is_armed())
		return 0;
	task_ends(task, TRIGGER_BLOCKED);
	if (!*on_cpu_of(task))
		task_begins(task, TRIGGER_RUNQ);
	return 0;
}

SEC("tp_btf/sched_wakeup")
int watch_wakeup(__u64 *ctx)
{
	return watch_woken(ARGUMENT(struct task_struct *, 0));
}

SEC("tp_btf/sched_wakeup_new")
int watch_new_task(__u64 *ctx)
{
	return watch_woken(ARGUMENT(struct task_struct *, 0));
}

/*
 * A request's stamp is the time of its allocation, which a merge can only lower. Where the queue
 * keeps no such times it is 0, and only the step from insertion to issue continues a wait.
 */
static __always_inline int request_begins(struct request *request, bool is_issue)
{
	__u64 key = key_of(request, TRIGGER_IO), stamp = request->start_time_ns;
	struct gendisk *disk = request->q->disk;
	struct wait_slot slot;
	bool goes_on = false;

	if (!trigger_is_armed() || !disk)
		return 0;
	if (wait_find(&slot, key))
		goes_on = stamp ? stamp <= wait_in(&slot)->stamp
				: is_issue && !wait_in(&slot)->is_issued;
	else if (!scope_has_cpu() || !wait_add(&slot, key))
		return 0;
	if (!goes_on)
		wait_begin(&slot, current_task(), stamp, disk_device(disk));
	wait_in(&slot)->is_issued = is_issue;
	return 0;
}

static __always_inline int request_ends(struct request *request, bool has_completed)
{
	struct wait_slot slot;

	if (trigger_is_armed() && wait_find(&slot, key_of(request, TRIGGER_IO)))
		wait_end(&slot, TRIGGER_IO,
			 has_completed && request->start_time_ns <= wait_in(&slot)->stamp);
	return 0;
}

SEC("tp_btf/block_rq_insert")
int watch_insert(__u64 *ctx)
{
	return request_begins(ARGUMENT(struct request *, 0), false);
}

SEC("tp_btf/block_rq_issue")
int watch_issue(__u64 *ctx)
{
	return request_begins(ARGUMENT(struct request *, 0), true);
}

SEC("tp_btf/block_rq_merge")
int watch_merge(__u64 *ctx)
{
	return request_ends(ARGUMENT(struct request *, 0), false);
}

SEC("tp_btf/block_rq_complete")
int watch_complete(__u64 *ctx)
{
	struct request *request = ARGUMENT(struct request *, 0);

	/* A driver may complete a request in parts. */
	return ARGUMENT(__u32, 2) < request->__data_len ? 0 : request_ends(request, true);
}

static __always_inline bool watches_syscall(__u64 number)
{
	return number < SYSCALL_SLOTS &&
	       triggers.syscalls[number / 64 & (SYSCALL_SLOTS / 64 - 1)] >> number % 64 & 1 &&
	       trigger_is_armed() && !in_compat_syscall();
}

/* A call's stamp is where its task keeps the registers, which tell whether it is still in it. */
static __always_inline void call_begins(__u64 *ctx, bool is_classic)
{
	__u32 number = entered_number(ctx);
	struct wait_slot slot;
	__u64 key;

	if (!watches_syscall(number) || !scope_has_current())
		return;
	key = key_of(current_task(), TRIGGER_SYSCALL);
	if (wait_find(&slot, key) || wait_add(&slot, key))
		wait_begin(&slot, current_task(), (__u64)syscall_registers(ctx, is_classic),
			   number);
}

static __always_inline void call_ends(__u64 *ctx, bool is_classic)
{
	__u32 number = syscall_number(syscall_registers(ctx, is_classic));
	struct wait_slot slot;

	if (watches_syscall(number) && wait_find(&slot, key_of(current_task(), TRIGGER_SYSCALL)))
		wait_end(&slot, TRIGGER_SYSCALL,
			 wait_in(&slot)->selector == number &&
				 wait_in(&slot)->ids >> 32 == (__u32)current_task()->tgid);
}

SYSCALL_PROGRAMS(watch_enter, sys_enter, call_begins)
SYSCALL_PROGRAMS(watch_exit, sys_exit, call_ends)
