// SPDX-License-Identifier: GPL-2.0
/* The processes that began, ran a program or ended during the trace. */
#include <sys/wait.h>

#include "base/names.h"
#include "views/grouper.h"
#include "views/membership.h"
#include "views/tally.h"

#define INDENT_LIMIT 16

struct process {
	struct thread *leader;
	struct process *parent;
	const char *path;
	u64 start; /* 0 if before the span */
	u64 end;
	u64 runtime;
	int status;
	bool is_listed;
	bool was_in_scope;
	GPtrArray *children; /* in order of birth */
};

struct program {
	struct tally_key key; /* path */
	u64 runs;
	u64 failures;
	u64 wall;
	u64 longest;
	u64 runtime;
};

struct procs {
	struct grouper grouper;
	struct slots *processes; /* by the group of their pid */
	GPtrArray *listed;
	u64 from;
	bool has_runtime;
	bool hides_outsiders;
};

static void clear_process(void *item)
{
	g_clear_pointer(&((struct process *)item)->children, g_ptr_array_unref);
}

static struct process *process_of(struct procs *view, struct thread *thread)
{
	struct group *group = threads__group(view->grouper.threads, BY_PID, thread, 0);
	struct process *process = slots__get(view->processes, group->index);

	if (!process->leader || thread->task.tid == thread->task.pid)
		process->leader = thread;
	process->was_in_scope |= thread->was_insider;
	return process;
}

static void list(struct procs *view, struct process *process)
{
	if (!process->is_listed)
		g_ptr_array_add(view->listed, process);
	process->is_listed = true;
}

static void on_fork(struct procs *view, struct process *parent, const struct event *event)
{
	struct process *child =
		process_of(view, threads__current(view->grouper.threads, event->other));

	if (child == parent || child->is_listed)
		return;
	list(view, parent);
	list(view, child);
	child->parent = parent;
	child->path = parent->path;
	child->start = event->time;
	if (!parent->children)
		parent->children = g_ptr_array_new();
	g_ptr_array_add(parent->children, child);
}

static void on_tracking(void *data, const struct event *event)
{
	struct procs *view = data;
	struct process *process;

	if (event->kind == EVENT_GAP || event->kind == EVENT_MAPPING || event->time < view->from)
		return;
	process = process_of(view, threads__current(view->grouper.threads, event->task));
	if (event->kind == EVENT_FORK && event->other) {
		on_fork(view, process, event);
	} else if (event->kind == EVENT_EXEC) {
		list(view, process);
		process->end = 0;
		process->path = event->path && *event->path
					? pass__intern(view->grouper.pass, event->path, PATH_MAX)
					: NULL;
	} else if (event->kind == EVENT_EXIT && event->task->tid == event->task->pid) {
		list(view, process);
		process->end = event->time;
		process->status = event->exit_code;
	}
}

static void on_running(void *data, const struct interval *interval)
{
	if (!thread__is_idle(interval->thread) && !interval->thread->is_outsider)
		process_of(data, interval->thread)->runtime += interval__length(interval);
}

static void *start(struct pass *pass, const struct view_options *options)
{
	struct procs *view = pass__alloc(pass, sizeof(*view));
	u64 until;

	view->grouper = grouper__of(pass, options, BY_PID);
	view->processes = slots__new(pass, sizeof(struct process), clear_process);
	view->listed =
		pass__own(pass, g_ptr_array_sized_new(16), (GDestroyNotify)g_ptr_array_unref);
	stream__span(pass__stream(pass), &view->from, &until);
	view->has_runtime = pass__on_interval(pass, INTERVAL_RUNNING, on_running, view);
	pass__on_tracking(pass, on_tracking, view);
	view->hides_outsiders = membership__of(pass) && view->has_runtime;
	return view;
}

/*
 * Forks, execs and exits are recorded for the whole machine, so only its other events tell that a
 * process was within a scope. Without scheduler events it may have had none, and follows its
 * parent.
 */
static void find_insiders(struct procs *view)
{
	for_each_item(struct process, process, view->listed) {
		process->was_in_scope |= process->leader->was_insider;
		if (process->parent && !view->has_runtime)
			process->was_in_scope |= process->parent->was_in_scope;
		view->hides_outsiders |= process->was_in_scope;
	}
}

static bool is_selected(const struct procs *view, const struct process *process)
{
	return process->leader->is_selected && (process->was_in_scope || !view->hides_outsiders);
}

static u64 wall_time(const struct process *process, const struct report *report)
{
	u64 start = process->start ?: report->from;

	return MAX(process->end ?: report->until, start) - start;
}

static const char *outcome(struct pass *pass, const struct process *process)
{
	if (!process->end)
		return "running";
	if (process->status < 0)
		return "ended";
	if (WIFSIGNALED(process->status))
		return signal_name(WTERMSIG(process->status)) ?: "signal";
	return pass__format(pass, "%d", WEXITSTATUS(process->status));
}

static const struct column program_columns[] = {
	{ "program", "program", .type = CELL_TEXT },
	{ "runs", "processes", .type = CELL_COUNT },
	{ "failures", "failed", .type = CELL_COUNT, .is_rare = true },
	{ "wall", "wall time", .type = CELL_DURATION },
	{ "max", "longest", .type = CELL_DURATION },
	{ "runtime", "on CPU", .type = CELL_DURATION },
	{ 0 },
};

static void add_programs(struct procs *view, struct report *report)
{
	struct table *table = report__add_table(report, "programs", "Processes by program");
	struct tally *programs = tally__new(report->pass, sizeof(struct program), NULL);

	for_each_item(struct process, process, view->listed) {
		const char *comm = process->leader->task.comm;
		u64 wall = wall_time(process, report);
		struct program *program;

		if (!is_selected(view, process) || !(process->start || process->path))
			continue;
		program = tally__get(
			programs, process->path ?: pass__intern(report->pass, comm, TASK_COMM_LEN),
			0);
		program->runs++;
		program->failures += process->end && process->status > 0;
		program->wall += wall;
		program->longest = MAX(program->longest, wall);
		program->runtime += process->runtime;
	}
	table__add_columns(table, program_columns);
	table->order = view->has_runtime ? "runtime" : "wall";
	for_each_tallied(struct program, program, programs) {
		table__put_text(table, program->key.owner);
		table__put_number(table, program->runs);
		table__put_number(table, program->failures);
		table__put_number(table, program->wall);
		table__put_number(table, program->longest);
		table__put_number_if(table, view->has_runtime, program->runtime);
	}
	if (!view->has_runtime)
		table__add_footnote(table, "'attach sched' adds the time on CPU.");
}

static const struct column process_columns[] = {
	{ "process", "process", .type = CELL_TEXT },
	{ "pid", "pid", .type = CELL_ID },
	{ "parent", "parent", .type = CELL_ID },
	{ "start", "start", .type = CELL_TIME },
	{ "wall", "wall time", .type = CELL_DURATION },
	{ "runtime", "on CPU", .type = CELL_DURATION },
	{ "exit", "exit", .type = CELL_TEXT },
	{ "program", "program", .type = CELL_TEXT },
	{ 0 },
};

static void put_process(struct procs *view, struct report *report, struct table *table,
			const struct process *process)
{
	const struct process *parent = process->parent;
	g_autofree char *name = NULL;
	int depth = 0;

	for (const struct process *up = parent; up && depth < INDENT_LIMIT; up = up->parent)
		depth++;
	name = g_strdup_printf("%*s%s", depth * 2, "", process->leader->task.comm);
	table__put_text(table, name);
	table__put_number(table, process->leader->task.pid);
	table__put_number_if(table, parent, parent ? parent->leader->task.pid : 0);
	table__put_number_if(table, process->start, process->start);
	table__put_number_if(table, process->start, wall_time(process, report));
	table__put_number_if(table, view->has_runtime, process->runtime);
	table__put_text(table, outcome(report->pass, process));
	table__put_text(table, process->path);
}

/* Without recursion: a chain of forks can be as long as the trace. */
static void add_tree(struct procs *view, struct report *report)
{
	struct table *table = report__add_table(report, "processes", "Process tree");
	g_autoptr(GPtrArray) pending = g_ptr_array_new();

	table__add_columns(table, process_columns);
	table->is_minor = true;
	for_each_item(struct process, root, view->listed) {
		if (!root->parent)
			g_ptr_array_add(pending, root);
		while (pending->len) {
			struct process *process =
				g_ptr_array_steal_index(pending, pending->len - 1);

			if (is_selected(view, process))
				put_process(view, report, table, process);
			for (u32 i = process->children ? process->children->len : 0; i--;)
				g_ptr_array_add(pending, process->children->pdata[i]);
		}
	}
}

static void finish(void *data, struct report *report)
{
	find_insiders(data);
	add_programs(data, report);
	add_tree(data, report);
}

const struct view procs_view = {
	.name = "procs",
	.summary = "totals for each program, and the process tree",
	.attach = "sched",
	.start = start,
	.finish = finish,
};
