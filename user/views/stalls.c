// SPDX-License-Identifier: GPL-2.0
/* The worst waits of any kind, and who caused them. */
#include "base/names.h"
#include "base/units.h"
#include "stream/devices.h"
#include "views/frames.h"
#include "views/grouper.h"
#include "views/stall.h"
#include "views/tally.h"

#define KEPT_PER_VICTIM 20
/* So that one task with a thousand slow requests cannot crowd out the others. */
#define FIRST_PER_VICTIM 3
#define FEW_STALLS 10

struct victim {
	struct tally_key key; /* group, kind */
	GArray *worst;	      /* of struct stall, longest first */
};

struct culprit_row {
	struct tally_key key; /* comm, resource */
	const struct thread *heaviest;
	u64 heaviest_amount;
	u32 tasks;
	u64 stalls;
	u64 amount;
	struct portion *victims;
};

struct stalls {
	struct grouper grouper;
	struct detective *detective;
	struct tally *victims;
};

static void clear_victim(void *item)
{
	g_array_unref(((struct victim *)item)->worst);
}

static struct stall *stall_at(const struct victim *victim, u32 index)
{
	return &g_array_index(victim->worst, struct stall, index);
}

static void on_stall(void *data, const struct interval *interval)
{
	struct stalls *view = data;
	struct group *group = grouper__interval(&view->grouper, interval);
	struct victim *victim;
	struct stall stall;
	u32 at;

	if (!group)
		return;
	victim = tally__get(view->victims, group, interval->kind);
	if (!victim->worst)
		victim->worst = g_array_new(false, false, sizeof(stall));
	at = victim->worst->len;
	while (at &&
	       interval__length(&stall_at(victim, at - 1)->interval) < interval__length(interval))
		at--;
	if (at == KEPT_PER_VICTIM)
		return;
	detective__explain(view->detective, interval, &stall);
	g_array_set_size(victim->worst, MIN(victim->worst->len, KEPT_PER_VICTIM - 1));
	g_array_insert_val(victim->worst, at, stall);
}

static void *start(struct pass *pass, const struct view_options *options)
{
	struct stalls *view = pass__alloc(pass, sizeof(*view));

	view->grouper = grouper__of(pass, options, BY_COMM);
	view->victims = tally__new(pass, sizeof(struct victim), clear_victim);
	view->detective = detective__new(pass, on_stall, view);
	return view->detective ? view : NULL;
}

static int compare_by_thread(const void *left, const void *right)
{
	const struct interval *a = *(struct interval *const *)left;
	const struct interval *b = *(struct interval *const *)right;

	return COMPARE(a->thread->index, b->thread->index)
		       ?: COMPARE(a->start, b->start)
		       ?: COMPARE(b->end, a->end)
		       ?: COMPARE(a->kind, b->kind);
}

/* A slow fsync is also a slow system call, a blocked task and a slow request: keep one. */
static GHashTable *find_outermost(struct stalls *view)
{
	g_autoptr(GPtrArray) all = g_ptr_array_new();
	GHashTable *outermost = g_hash_table_new(NULL, NULL);
	const struct interval *outer = NULL;

	for_each_tallied(struct victim, victim, view->victims)
		for (u32 i = 0; i < victim->worst->len; i++)
			g_ptr_array_add(all, stall_at(victim, i));
	g_ptr_array_sort(all, compare_by_thread);
	for (u32 i = 0; i < all->len; i++) {
		struct interval *interval = all->pdata[i];
		bool is_within =
			outer && outer->thread == interval->thread && interval->end <= outer->end;

		if (is_within && outer->kind == INTERVAL_SYSCALL &&
		    interval->kind == INTERVAL_FSYNC)
			g_hash_table_remove(outermost, outer);
		else if (is_within || interval->thread->is_outsider)
			continue;
		g_hash_table_add(outermost, interval);
		/* A request goes on while its submitter does other things. */
		if (interval->kind != INTERVAL_IO)
			outer = interval;
	}
	return outermost;
}

static GPtrArray *choose(struct stalls *view, GHashTable *outermost, u32 per_victim)
{
	GPtrArray *chosen = g_ptr_array_new();

	for_each_tallied(struct victim, victim, view->victims) {
		u32 before = chosen->len;

		for (u32 i = 0; i < victim->worst->len && chosen->len - before < per_victim; i++)
			if (g_hash_table_contains(outermost, stall_at(victim, i)))
				g_ptr_array_add(chosen, stall_at(victim, i));
	}
	return chosen;
}

static const char *describe(struct pass *pass, const struct interval *interval)
{
	const struct trace_info *info = pass__info(pass);

	switch (interval->kind) {
	case INTERVAL_RUNQ:
		return interval->runq.was_preempted ? "preempted" : "woken";
	case INTERVAL_IO:
		if (!interval->io.bytes)
			return operation_name(interval->io.operation);
		return pass__format(pass, "%s %s", operation_name(interval->io.operation),
				    format_size(interval->io.bytes).text);
	case INTERVAL_FSYNC:
		return interval->fsync.inode
			       ? pass__format(pass, "inode %llu", interval->fsync.inode)
			       : NULL;
	case INTERVAL_SYSCALL:
		return syscall_table__name(syscall_table__of(info->arch), interval->syscall.number);
	case INTERVAL_IRQ:
	case INTERVAL_SOFTIRQ:
		return interval->irq.name;
	case INTERVAL_LOCK:
		return lock_name(interval->lock.flags);
	case INTERVAL_RECLAIM:
		return interval->reclaim.is_cgroup ? "cgroup limit" : "low memory";
	default:
		return NULL;
	}
}

static const char *resource_label(struct pass *pass, const struct stall *stall)
{
	switch (stall->resource) {
	case RESOURCE_CPU:
		return pass__format(pass, "CPU %u", stall->resource_id);
	case RESOURCE_DISK:
		return pass__format(pass, "disk %s",
				    format_device(pass__info(pass), stall->resource_id).text);
	case RESOURCE_WAKER:
		return "its waker";
	default:
		return NULL;
	}
}

static const struct column stall_columns[] = {
	{ "start", "start", .type = CELL_TIME },
	{ "length", "length", .type = CELL_DURATION },
	{ "unfinished", "ended", .type = CELL_TEXT },
	{ "kind", "kind", .type = CELL_TEXT },
	{ "what", "what", .type = CELL_TEXT },
	{ "comm", "victim", .type = CELL_TEXT },
	{ "tid", "tid", .type = CELL_ID },
	{ "running", "running", .type = CELL_DURATION, .is_rare = true },
	{ "runnable", "runnable", .type = CELL_DURATION, .is_rare = true },
	{ "blocked", "blocked", .type = CELL_DURATION, .is_rare = true },
	{ "waited_for", "waited for", .type = CELL_TEXT },
	{ "waker", "woken by", .type = CELL_TEXT },
	{ "held_by", "held by", CELL_PARTS, CELL_DURATION, .is_detail = true },
	{ "where", "blocked in", CELL_TEXT, .is_detail = true },
	{ 0 },
};

static void put_stall(struct pass *pass, struct table *table, const struct stall *stall)
{
	const struct interval *interval = &stall->interval;

	table__put_number(table, interval->start);
	table__put_number(table, interval__length(interval));
	table__put_text(table, interval->is_unfinished ? "never" : NULL);
	table__put_text(table, interval_names[interval->kind]);
	table__put_text(table, describe(pass, interval));
	table__put_text(table, stall->comm);
	table__put_number(table, interval->thread->task.tid);
	table__put_number_if(table, stall->has_split, stall->split.running);
	table__put_number_if(table, stall->has_split, stall->split.runnable);
	table__put_number_if(table, stall->has_split, stall->split.blocked + stall->split.sleeping);
	table__put_text(table, resource_label(pass, stall));
	table__put_text(table, waker__label(&stall->waker, pass));
	table__put_blame(table, &stall->blame);
	table__put_place(table, stall->stack);
	table__offer_moment(table, interval->start, interval->end);
}

static void charge(struct pass *pass, struct tally *rows, struct tally *portions,
		   const struct stall *stall)
{
	for (u32 i = 0; i < stall->blame.count; i++) {
		const struct culprit *culprit = &stall->blame.culprits[i];
		struct culprit_row *row;

		/* Waiting for its own requests, or for its own kind, is nobody else's doing. */
		if (culprit->comm == stall->comm && stall->resource == RESOURCE_DISK)
			continue;
		row = tally__get(rows, culprit->comm, stall->resource);
		if (!row->heaviest || culprit->amount > row->heaviest_amount) {
			row->heaviest = culprit->heaviest;
			row->heaviest_amount = culprit->amount;
		}
		row->tasks = MAX(row->tasks, culprit->tasks);
		row->stalls++;
		row->amount += culprit->amount;
		portions__add(portions, &row->victims,
			      pass__intern(pass, stall->comm, TASK_COMM_LEN), culprit->amount);
	}
}

static const struct column culprit_columns[] = {
	{ "comm", "culprit", .type = CELL_TEXT },
	{ "pid", "pid", .type = CELL_ID },
	{ "tasks", "tasks", .type = CELL_COUNT },
	{ "held", "held", .type = CELL_TEXT },
	{ "stalls", "stalls", .type = CELL_COUNT },
	{ "caused", "wait caused", .type = CELL_DURATION },
	{ "victims", "victims", CELL_PARTS, .part_type = CELL_DURATION },
	{ 0 },
};

static void add_culprits(struct report *report, GHashTable *outermost, struct stalls *view)
{
	static const char *const held[] = { "", "CPU", "disk", "what they waited for" };
	struct table *table = report__add_table(report, "culprits", "Who caused the worst stalls");
	struct tally *rows = tally__new(report->pass, sizeof(struct culprit_row), NULL);
	struct tally *portions = portions__new(report->pass);
	g_autoptr(GPtrArray) stalls = choose(view, outermost, KEPT_PER_VICTIM);

	for_each_item(struct stall, stall, stalls)
		charge(report->pass, rows, portions, stall);
	table__add_columns(table, culprit_columns);
	table->order = "caused";
	for_each_tallied(struct culprit_row, row, rows) {
		table__put_text(table, row->key.owner);
		table__put_number_if(table, row->heaviest->task.pid > 0, row->heaviest->task.pid);
		table__put_number(table, row->tasks);
		table__put_text(table, held[row->key.detail]);
		table__put_number(table, row->stalls);
		table__put_number(table, row->amount);
		table__put_portions(table, row->victims, 3);
	}
}

static void finish(void *data, struct report *report)
{
	struct stalls *view = data;
	struct table *table = report__add_table(report, "stalls", "Worst stalls");
	g_autoptr(GHashTable) outermost = find_outermost(view);
	g_autoptr(GPtrArray) chosen = choose(view, outermost, FIRST_PER_VICTIM);

	if (chosen->len < FEW_STALLS || !report->options.limit) {
		g_ptr_array_unref(chosen);
		chosen = choose(view, outermost, KEPT_PER_VICTIM);
	} else {
		table__add_footnote(table,
				    "At most %d of a kind for each victim; --limit 0 shows more.",
				    FIRST_PER_VICTIM);
	}
	table__add_columns(table, stall_columns);
	table->order = "length";
	for_each_item(struct stall, stall, chosen)
		put_stall(report->pass, table, stall);
	add_culprits(report, outermost, view);
}

const struct view stalls_view = {
	.name = "stalls",
	.summary = "the worst waits of any kind, and who held the CPU or the disk meanwhile",
	.attach = "sched io",
	.start = start,
	.finish = finish,
};
