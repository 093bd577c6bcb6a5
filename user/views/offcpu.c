// SPDX-License-Identifier: GPL-2.0
/* Where tasks block, for how long, and who wakes them. */
#include "views/frames.h"
#include "views/grouper.h"
#include "views/latency.h"

#define STATE_INTERRUPTIBLE 0x01
#define STATE_STOPPED 0x0c

/* Kernel functions in which a task waits for work to arrive, and not for work to finish. */
static const char *const idle_places[] = {
	"*nanosleep*", "ep_poll",      "do_epoll_wait",	  "do_sys_poll",       "do_select",
	"do_wait",     "*sigsuspend*", "do_sigtimedwait", "*sys_pause",	       "*_accept",
	"*pipe_read",  "n_tty_read",   "inotify_read",	  "smpboot_thread_fn", NULL,
};

struct sleep_row {
	struct timed timed; /* group, and the stack's signature mixed with the state */
	const struct stack *stack;
	u32 state;
	struct portion *wakers;
};

struct offcpu {
	struct grouper grouper;
	struct tally *rows;
	struct tally *wakers;
	bool has_stacks;
};

static void on_blocked(void *data, const struct interval *interval)
{
	struct offcpu *view = data;
	struct group *group = grouper__interval(&view->grouper, interval);
	const struct waker *waker = &interval->blocked.waker;
	const char *name = waker->interrupt;
	struct sleep_row *row;

	if (!group)
		return;
	row = tally__get(view->rows, group,
			 stack__signature(interval->stack) ^ interval->blocked.state);
	row->stack = interval->stack;
	row->state = interval->blocked.state;
	latency__add_interval(&row->timed.latency, interval);
	if (waker->thread)
		name = threads__group(view->grouper.threads, BY_COMM, waker->thread, 0)->name;
	if (name)
		portions__add(view->wakers, &row->wakers, name, interval__length(interval));
	view->has_stacks |= interval->stack != NULL;
}

static void *start(struct pass *pass, const struct view_options *options)
{
	struct offcpu *view = pass__alloc(pass, sizeof(*view));

	view->grouper = grouper__of(pass, options, BY_COMM);
	view->rows = timed_tally__new(pass, sizeof(struct sleep_row));
	view->wakers = portions__new(pass);
	return pass__on_interval(pass, INTERVAL_BLOCKED, on_blocked, view) ? view : NULL;
}

static bool is_idle(const struct sleep_row *row)
{
	const struct stack *stack = row->stack;

	if (row->state & (STATE_UNINTERRUPTIBLE | STATE_STOPPED))
		return false;
	/* A kernel thread that can be interrupted is between jobs. */
	if (!(row->state & STATE_INTERRUPTIBLE) || !stack || stack->depth == stack->kernel_depth)
		return true;
	for (u32 i = 0; i < stack->kernel_depth; i++)
		if (matches_any(idle_places, stack->frames[i].symbol->name))
			return true;
	return false;
}

static const char *state_name(u32 state)
{
	if (state & STATE_UNINTERRUPTIBLE)
		return "D";
	return state & STATE_INTERRUPTIBLE ? "S" : state & STATE_STOPPED ? "T" : "I";
}

static struct table *fill(struct offcpu *view, struct table *table, bool idle)
{
	grouper__add_columns(&view->grouper, table);
	table__add_column(table, "state", "state", CELL_TEXT);
	table__add_latency_columns(table, "sleeps", "total");
	table__add_column(table, "wakers", "woken by", CELL_PARTS)->part_type = CELL_DURATION;
	table__add_column(table, "stack", "in", CELL_STACK)->is_detail = true;
	table->order = table->weight = "total";
	for_each_tallied(struct sleep_row, row, view->rows) {
		if (is_idle(row) != idle)
			continue;
		grouper__put(&view->grouper, table, row->timed.key.owner);
		table__put_text(table, state_name(row->state));
		table__put_latency(table, &row->timed.latency);
		table__put_portions(table, row->wakers, 2);
		table__put_frames(table, row->stack);
	}
	return table;
}

static void finish(void *data, struct report *report)
{
	struct offcpu *view = data;
	struct table *table =
		fill(view, report__add_table(report, "offcpu", "Blocked time"), false);

	if (!view->has_stacks)
		table__add_footnote(
			table,
			"Without stacks, every interruptible sleep counts as idle; 'attach offcpu' records them.");
	table = report__add_table(report, "offcpu_idle", "Idle time: waiting for work or a timer");
	fill(view, table, true)->is_minor = true;
}

const struct view offcpu_view = {
	.name = "offcpu",
	.summary = "blocked time by task and stack, with the waker; idle sleepers apart",
	.attach = "offcpu",
	.start = start,
	.finish = finish,
};
