// SPDX-License-Identifier: GPL-2.0
#include "stream/tasks.h"
#include "views/thread.h"

#define TIDS_PER_PAGE 1024

struct life {
	struct thread thread;
	bool has_name;
	struct group as_thread;
	struct group as_process;
};

struct threads {
	const struct stream *stream;
	/* The latest life of each tid. An array, since nearly every event looks one up. */
	struct life **pages[TID_LIMIT / TIDS_PER_PAGE];
	struct life *unknown;
	GPtrArray *lives;
	GStringChunk *names;
	GHashTable *shared_groups[GROUPINGS]; /* of comms, cgroups and CPUs */
	u32 group_count;
};

struct threads *threads__new(const struct stream *stream)
{
	struct threads *threads = g_new0(struct threads, 1);

	threads->stream = stream;
	threads->lives = g_ptr_array_new_with_free_func(g_free);
	threads->names = g_string_chunk_new(4096);
	for (int by = 0; by < GROUPINGS; by++)
		threads->shared_groups[by] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return threads;
}

void threads__free(struct threads *threads)
{
	if (!threads)
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(threads->pages); i++)
		g_free(threads->pages[i]);
	for (int by = 0; by < GROUPINGS; by++)
		g_hash_table_unref(threads->shared_groups[by]);
	g_ptr_array_unref(threads->lives);
	g_string_chunk_free(threads->names);
	g_free(threads);
}

static struct life **slot_of(struct threads *threads, s32 tid)
{
	struct life ***page;

	if ((u32)tid >= TID_LIMIT)
		return &threads->unknown;
	page = &threads->pages[tid / TIDS_PER_PAGE];
	if (!*page)
		*page = g_new0(struct life *, TIDS_PER_PAGE);
	return &(*page)[tid % TIDS_PER_PAGE];
}

static void describe(struct threads *threads, struct life *life, const struct task *task)
{
	static const struct task idle = { .comm = "(idle)" };
	struct thread *thread = &life->thread;

	thread->task = task->tid ? *task : idle;
	thread->is_selected = stream__selects_task(threads->stream, task);
	memset(thread->groups, 0, sizeof(thread->groups));
	life->has_name = task->comm[0];
	life->as_thread.id = life->as_process.id = task->tid;
	if (life->has_name || !task->tid)
		life->as_thread.name = life->as_process.name =
			g_string_chunk_insert_const(threads->names, thread->task.comm);
}

static struct life *begin_life(struct threads *threads, const struct task *task)
{
	struct life *life = g_new0(struct life, 1);

	life->thread.index = threads->lives->len;
	life->as_thread = (struct group){ threads->group_count++, .name = "" };
	life->as_process = (struct group){ threads->group_count++, .name = "" };
	g_ptr_array_add(threads->lives, life);
	*slot_of(threads, task->tid) = life;
	describe(threads, life, task);
	return life;
}

struct thread *threads__current(struct threads *threads, const struct task *task)
{
	struct life *life = *slot_of(threads, task->tid);

	if (!life || life->thread.is_gone)
		life = begin_life(threads, task);
	else if (task->tid && memcmp(&life->thread.task, task, sizeof(*task)) != 0)
		describe(threads, life, task);
	return &life->thread;
}

static struct task known_task(const struct threads *threads, s32 tid)
{
	const struct task *known = stream__task(threads->stream, tid);

	return known ? *known : (struct task){ .pid = -1, .tid = tid };
}

struct thread *threads__named(struct threads *threads, s32 tid, const char *comm, size_t size)
{
	struct life *life = *slot_of(threads, tid);
	bool is_alive = life && !life->thread.is_gone;
	struct task task;

	if (is_alive && (life->has_name || !comm))
		return &life->thread;
	task = known_task(threads, tid);
	if (comm) {
		memset(task.comm, 0, sizeof(task.comm));
		memcpy(task.comm, comm, strnlen(comm, MIN(size, sizeof(task.comm) - 1)));
	}
	if (is_alive)
		describe(threads, life, &task);
	else
		life = begin_life(threads, &task);
	return &life->thread;
}

void threads__track(struct threads *threads, const struct event *event)
{
	struct life *life;

	if (event->kind == EVENT_FORK && event->other) {
		life = *slot_of(threads, event->other->tid);
		if (life && life->thread.has_exited)
			life->thread.is_gone = true;
		threads__current(threads, event->other);
	} else if (event->kind == EVENT_EXEC) {
		struct thread *thread = threads__current(threads, event->task);

		/* A thread that execs takes over the tid of its leader, which has exited. */
		thread->has_exited = false;
		thread->exec_time = event->time;
	} else if (event->kind == EVENT_EXIT) {
		threads__current(threads, event->task)->has_exited = true;
	}
}

static struct group *shared_group(struct threads *threads, enum grouping by, const char *name,
				  s32 id)
{
	char *kept = name ? g_string_chunk_insert_const(threads->names, name) : NULL;
	void *key = kept ?: GINT_TO_POINTER(id);
	struct group *group = g_hash_table_lookup(threads->shared_groups[by], key);

	if (!group) {
		group = g_new(struct group, 1);
		*group = (struct group){ threads->group_count++, id, kept };
		g_hash_table_insert(threads->shared_groups[by], key, group);
	}
	return group;
}

static struct group *process_group(struct threads *threads, struct life *life)
{
	const struct task *task = &life->thread.task;
	struct life *leader;

	if (task->pid <= 0 || task->pid == task->tid)
		return &life->as_process;
	leader = *slot_of(threads, task->pid);
	if (!leader) {
		struct task known = known_task(threads, task->pid);

		leader = begin_life(threads, &known);
	}
	if (!*leader->as_process.name)
		leader->as_process.name = life->as_thread.name;
	return &leader->as_process;
}

static struct group *cgroup_group(struct threads *threads, u64 id)
{
	const char *path = trace_info__cgroup_path(stream__info(threads->stream), id);
	g_autofree char *unnamed = id ? g_strdup_printf("(id %llu)", id) : g_strdup("(unknown)");

	return shared_group(threads, BY_CGROUP, path ?: unnamed, 0);
}

struct group *threads__find_group(struct threads *threads, enum grouping by, struct thread *thread,
				  u32 cpu)
{
	struct life *life = (struct life *)thread;

	switch (by) {
	case BY_CPU:
		return shared_group(threads, by, NULL, (s32)cpu);
	case BY_TID:
		return thread->groups[by] = &life->as_thread;
	case BY_PID:
		return thread->groups[by] = process_group(threads, life);
	case BY_CGROUP:
		return thread->groups[by] = cgroup_group(threads, thread->task.cgroup);
	default:
		return thread->groups[by] = shared_group(threads, BY_COMM, thread->task.comm, 0);
	}
}
