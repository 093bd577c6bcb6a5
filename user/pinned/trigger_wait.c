// SPDX-License-Identifier: GPL-2.0
/* Sleeps until a program rings the trace's bell, or the bell's pin is removed. */
#include <sys/epoll.h>
#include <sys/inotify.h>

#include "base/units.h"
#include "pinned/buffers.h"
#include "pinned/trigger.h"
#include "pinned/trigger_load.h"

/* Edge-triggered, as nobody reads: any number of waiters can then share one bell. */
static bool listen_to(int poller, int fd)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET, .data.fd = fd };

	return fd >= 0 && !epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event);
}

/* Rounded up, and at most what epoll takes. */
static int milliseconds_until(gint64 deadline)
{
	gint64 left = deadline - g_get_monotonic_time();

	return left <= 0 ? 0 : (int)MIN(left / 1000 + 1, G_MAXINT);
}

static int sleep_until_frozen(struct trace *trace, int poller, int removal, u64 timeout)
{
	const struct trigger_state *state = &trace->control->trigger;
	gint64 deadline = g_get_monotonic_time() + (gint64)(timeout / NSEC_PER_USEC);
	struct epoll_event event = { .data.fd = -1 };
	struct firing firing;
	u64 next;

	/* Counted, in case the trace is started again before this process gets to run. */
	trace__read_firing(trace, &firing);
	next = load_acquire(state->firings) + !firing.time;
	pins__unlock(trace->pins);
	for (;;) {
		u64 firings = load_acquire(state->firings);
		int wait_ms = milliseconds_until(deadline);

		if (event.data.fd == removal)
			return fail(ENOENT, "trace '%s' has been detached", trace->pins->name);
		trace__read_firing(trace, &firing);
		if (firing.is_frozen || firings >= next + (firing.time != 0))
			return 1;
		if (trace__has_expired(trace))
			return 0;
		if (!wait_ms)
			return fail(ETIMEDOUT, "no trigger has frozen trace '%s' within %s",
				    trace->pins->name, format_duration(timeout).text);
		if (epoll_wait(poller, &event, 1, wait_ms) < 0 && errno != EINTR)
			return fail_errno("cannot wait for the trigger");
	}
}

int trace__wait(struct trace *trace, u64 timeout)
{
	g_autofree char *path = g_build_filename(trace->pins->path, BELL_PIN, NULL);
	OWNED(fd) int bell = pins__get(trace->pins, BELL_PIN);
	OWNED(fd) int poller = epoll_create1(EPOLL_CLOEXEC);
	OWNED(fd) int removal = inotify_init1(IN_CLOEXEC);

	if (bell < 0)
		return bell;
	if (poller < 0 || !listen_to(poller, removal) || !listen_to(poller, bell) ||
	    inotify_add_watch(removal, path, IN_DELETE_SELF) < 0)
		return fail_errno("cannot watch %s", path);
	return sleep_until_frozen(trace, poller, removal, timeout);
}
