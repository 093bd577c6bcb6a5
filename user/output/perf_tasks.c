// SPDX-License-Identifier: GPL-2.0
/* Each of these things is written twice: as perf knows it, and whole in a record of our own. */
#include <sys/mman.h>

#include "output/perf_writer.h"
#include "stream/own_types.h"

static void put_comm(struct perf_writer *writer, const struct task *task, u32 cpu, u16 misc)
{
	struct perf_comm comm = { task->pid, task->tid };
	struct record_parts parts = { PERF_RECORD_COMM, misc, &comm, sizeof(comm),
				      .text = task->comm };

	/* perf knows the idle task by the name that it gives it itself. */
	if (task->tid > 0)
		perf_writer__put_record(writer, parts, task, cpu, 0);
}

static void put_exit(struct perf_writer *writer, const struct perf_fork *ended)
{
	struct record_parts parts = { PERF_RECORD_EXIT, .body = ended,
				      .body_size = sizeof(*ended) };

	perf_writer__put_record(writer, parts,
				&(struct task){ .pid = ended->pid, .tid = ended->tid }, 0, 0);
}

/*
 * Newer versions of perf forget a thread at its exit, although its last samples follow that. So an
 * exit is held back until the tid is used again or the file ends; its body has the true time.
 */
static void hold_exit(struct perf_writer *writer, const struct event *event)
{
	const struct task *task = event->task;
	struct perf_fork ended = { task->pid, task->pid, task->tid, task->pid, event->time };

	g_hash_table_insert(writer->exits, GINT_TO_POINTER(task->tid),
			    g_memdup2(&ended, sizeof(ended)));
}

void perf_writer__put_exits(struct perf_writer *writer)
{
	GHashTableIter exits;
	void *ended;

	g_hash_table_iter_init(&exits, writer->exits);
	while (g_hash_table_iter_next(&exits, NULL, &ended))
		put_exit(writer, ended);
}

/* It makes perf replace any thread that has the child's tid. */
static void put_fork(struct perf_writer *writer, const struct task *parent,
		     const struct task *child, u32 cpu, u16 misc)
{
	struct perf_fork fork = { child->pid, parent->pid, child->tid, parent->tid, writer->time };
	struct record_parts parts = { PERF_RECORD_FORK, misc, &fork, .body_size = sizeof(fork) };
	const struct perf_fork *ended =
		g_hash_table_lookup(writer->exits, GINT_TO_POINTER(child->tid));

	if (ended)
		put_exit(writer, ended);
	g_hash_table_remove(writer->exits, GINT_TO_POINTER(child->tid));
	if (child->tid > 0)
		perf_writer__put_record(writer, parts, parent, cpu, 0);
}

static void put_own_task(struct perf_writer *writer, const struct task *task, u32 cpu)
{
	struct own_task own = own_task__from(task, cpu);

	own_record__write(writer->sink->buffer, OWN_TASK, &own, sizeof(own), NULL);
	task_table__put(writer->tasks, task, cpu);
}

static void describe_task(struct perf_writer *writer, const struct task *task, u32 cpu,
			  bool is_exec)
{
	const struct task *known = task_table__find(writer->tasks, task->tid, cpu);
	bool is_reused = known && known->pid != task->pid;

	/* Its fork was not seen. Without one, perf would keep it in the old process. */
	if (is_reused)
		put_fork(writer, &(struct task){ 0 }, task, cpu, PERF_RECORD_MISC_FORK_EXEC);
	if (!known || is_reused || is_exec || strcmp(known->comm, task->comm) != 0)
		put_comm(writer, task, cpu, is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0);
	put_own_task(writer, task, cpu);
}

void perf_writer__describe_task(struct perf_writer *writer, const struct task *task, u32 cpu)
{
	describe_task(writer, task, cpu, false);
}

void perf_writer__add_object(struct perf_writer *writer, const struct mapping *mapping,
			     const char *path, bool is_kernel)
{
	struct perf_object object = { is_kernel, { .pid = -1, .size = mapping->build_id_size } };

	memcpy(object.build_id.bytes, mapping->build_id, mapping->build_id_size);
	if (mapping->build_id_size)
		perf_header__add_object(writer->header, path, &object);
}

/* perf sched timehist of Linux 6.1 and 6.12 ignores MMAP2. */
static bool needs_plain_mmap(const struct trace_info *info)
{
	const struct event_type *type = trace_info__find_type(info, "sched:sched_switch");

	return type && type->attr.sample_type & PERF_SAMPLE_CALLCHAIN;
}

static void put_mapping(struct perf_writer *writer, const struct event *event)
{
	const struct mapping *mapping = event->mapping;
	struct perf_mmap fields = {
		.pid = event->task->pid,
		.tid = event->task->tid,
		.start = mapping->start,
		.length = mapping->length,
		.file_offset = mapping->file_offset,
		.protection = PROT_READ | PROT_EXEC,
		.flags = MAP_PRIVATE,
	};
	struct record_parts parts = { PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, &fields,
				      sizeof(fields), .text = mapping->path };

	if (needs_plain_mmap(writer->info)) {
		struct record_parts plain = parts;

		plain.type = PERF_RECORD_MMAP;
		plain.body_size = PERF_MMAP_SIZE;
		perf_writer__put_record(writer, plain, event->task, event->cpu, 0);
	}
	if (mapping->build_id_size) {
		parts.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		fields.build_id_size = mapping->build_id_size;
		memcpy(fields.build_id, mapping->build_id, mapping->build_id_size);
	} else {
		fields.major = mapping->major;
		fields.minor = mapping->minor;
		fields.inode = mapping->inode;
	}
	perf_writer__put_record(writer, parts, event->task, event->cpu, 0);
	perf_writer__add_object(writer, mapping, mapping->path, false);
}

static void put_gap(struct perf_writer *writer, const struct event *event)
{
	struct perf_lost lost = { FIRST_ID, event->lost };
	struct record_parts parts = { PERF_RECORD_LOST, .body = &lost, .body_size = sizeof(lost) };

	/* Where the trace was only stopped and started, perf would warn of a lost chunk. */
	if (event->lost)
		perf_writer__put_record(writer, parts, NULL, event->cpu, 0);
}

void perf_writer__put_side_event(struct perf_writer *writer, const struct event *event)
{
	struct own_event own = { .cpu = event->cpu, .time = event->time };
	size_t size = offsetof(struct own_event, mapping);
	const char *path = NULL;

	if (event->kind != EVENT_GAP) {
		own.tid = event->task->tid;
		if (event->kind != EVENT_EXEC)
			perf_writer__update_task(writer, event->task, event->cpu);
	}
	switch (event->kind) {
	case EVENT_FORK:
		own.kind = OWN_EVENT_FORK;
		own.child_tid = event->other->tid;
		put_fork(writer, event->task, event->other, event->cpu, 0);
		/* Even with its parent's name: perf lock ignores forks. */
		put_comm(writer, event->other, event->cpu, 0);
		put_own_task(writer, event->other, event->cpu);
		break;
	case EVENT_EXEC:
		own.kind = OWN_EVENT_EXEC;
		path = event->path;
		/* A thread that execs takes the tid of its leader, which has exited. */
		g_hash_table_remove(writer->exits, GINT_TO_POINTER(own.tid));
		describe_task(writer, event->task, event->cpu, true);
		break;
	case EVENT_EXIT:
		own.kind = OWN_EVENT_EXIT;
		own.value = event->exit_code;
		hold_exit(writer, event);
		break;
	case EVENT_MAPPING:
		own.kind = OWN_EVENT_MAPPING;
		CONVERT_MAPPING(&own.mapping, event->mapping);
		size = sizeof(own);
		path = event->mapping->path;
		put_mapping(writer, event);
		break;
	default:
		own.kind = OWN_EVENT_GAP;
		own.value = (s64)event->lost;
		put_gap(writer, event);
		break;
	}
	own_record__write(writer->sink->buffer, OWN_EVENT, &own, size, path);
}
