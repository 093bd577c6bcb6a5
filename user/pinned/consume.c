// SPDX-License-Identifier: GPL-2.0
#include "pinned/consume.h"

#include <fcntl.h>
#include <sys/file.h>

#include "pinned/clock.h"

int trace__lock_drain(const struct trace *trace)
{
	OWNED(fd) int fd = open(trace->pins->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0 && !flock(fd, LOCK_EX | LOCK_NB))
		return take_fd(&fd);
	if (errno == EWOULDBLOCK)
		return fail(EBUSY, "another drain of trace '%s' is running; wait for it to end",
			    trace->pins->name);
	return fail_errno("cannot lock %s", trace->pins->path);
}

static int release_drained(const struct trace *trace, const struct ledger *ledger)
{
	const struct pool_geometry *pool = &trace->geometry.pools[POOL_EVENTS];
	OWNED(buffers) struct buffers *buffers = NULL;
	int err = trace->geometry.ringbuf_size ? buffers__open(trace, &buffers) : 0;

	if (buffers)
		__atomic_store_n(buffers->consumer_position, ledger->ringbuf_position,
				 __ATOMIC_RELEASE);
	else if (!err)
		__atomic_store_n(&trace->control->pools[POOL_EVENTS].limit,
				 ledger->tickets_before_mark + pool->chunk_count, __ATOMIC_RELEASE);
	return err;
}

int trace__make_room(const struct trace *trace)
{
	struct control *control = trace->control;
	g_autofree struct ledger *ledger = NULL;
	u64 mark;
	int err;

	if (!trace->geometry.pools[POOL_EVENTS].stops_when_full)
		return 0;
	err = ledger__load(trace, &ledger);
	if (err)
		return err;
	mark = ledger__mark(ledger, &trace->geometry)->time;
	if (control->room_made_for == mark)
		return 0;
	err = release_drained(trace, ledger);
	if (err)
		return err;
	/* A writer that still saw the old limit must not set the flag after it is cleared. */
	__atomic_store_n(&control->full[POOL_EVENTS], 0, __ATOMIC_SEQ_CST);
	err = wait_for_writers();
	__atomic_store_n(&control->full[POOL_EVENTS], 0, __ATOMIC_SEQ_CST);
	if (!err)
		control->room_made_for = mark;
	return err;
}

/* Locks the trace. Gives 1, or 0 if a drain or reset has moved the mark since the snapshot. */
static int is_latest(const struct snapshot *snapshot)
{
	const struct geometry *geometry = &snapshot->trace->geometry;
	g_autofree struct ledger *ledger = NULL;
	int err = trace__relock(snapshot->trace) ?: ledger__load(snapshot->trace, &ledger);

	if (err)
		return err;
	return ledger__mark(ledger, geometry)->time ==
	       ledger__mark(snapshot->ledger, geometry)->time;
}

/* `ledger` is the snapshot's own, with the caller's changes. */
static int move_mark(const struct snapshot *snapshot, struct ledger *ledger)
{
	const struct geometry *geometry = &snapshot->trace->geometry;

	memcpy(ledger__mark(ledger, geometry), snapshot->census->at_cut, checkpoint_size(geometry));
	ledger->ringbuf_position = snapshot->capture->ringbuf_position;
	ledger->tickets_before_mark = snapshot->tickets_before_cut;
	for (u32 type = 0; type < TYPE_LIMIT; type++)
		ledger->freed[type] += snapshot->capture->ringbuf_passed[type];
	return ledger__store(snapshot->trace, ledger) ?: trace__make_room(snapshot->trace);
}

int snapshot__mark_drained(const struct snapshot *snapshot)
{
	struct ledger *ledger = snapshot->ledger;
	const struct checkpoint *mark = ledger__mark(ledger, &snapshot->trace->geometry);
	int latest = is_latest(snapshot);

	/* After a detach or a reset there is nothing left to mark. */
	if (latest <= 0)
		return latest == -ENOENT ? 0 : latest;
	for (u32 type = 0; type < TYPE_LIMIT; type++)
		ledger->lost[type] += census__count(snapshot->census, type, BOUND_MARK, mark).lost;
	ledger->drains++;
	return move_mark(snapshot, ledger);
}

int trace__reset(struct trace *trace)
{
	for (;;) {
		OWNED(snapshot) struct snapshot *snapshot = NULL;
		struct ledger *ledger;
		int err = snapshot__take(trace, SNAPSHOT_EXACT_CUT, NULL, &snapshot);
		u32 types = trace->manifest->events->len;
		int latest = err ?: is_latest(snapshot);

		if (latest < 0)
			return latest;
		if (!latest)
			continue;
		ledger = snapshot->ledger;
		memcpy(ledger__reset(ledger), snapshot->census->at_cut,
		       checkpoint_size(&trace->geometry));
		memcpy(ledger->skipped_at_reset, snapshot->skipped, types * sizeof(s64));
		memset(ledger->lost, 0, sizeof(ledger->lost));
		ledger->drains = 0;
		return move_mark(snapshot, ledger);
	}
}
