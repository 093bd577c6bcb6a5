// SPDX-License-Identifier: GPL-2.0
#include "output/sink.h"

#include <fcntl.h>
#include <signal.h>

#include "base/io.h"
#include "base/threads.h"

#define BUFFER_COUNT 4
#define WRITEBACK_STEP (8 * MIB)

static void free_buffer(void *buffer)
{
	g_string_free(buffer, true);
}

/* An empty buffer ends it. */
static void *write_buffers(void *argument)
{
	struct sink *sink = argument;
	u64 written = 0, started = 0;
	sigset_t signals;
	size_t length;

	/* These would end the process without a word; blocked, they become errors of write(). */
	sigemptyset(&signals);
	sigaddset(&signals, SIGPIPE);
	sigaddset(&signals, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	do {
		GString *buffer = g_async_queue_pop(sink->full);

		length = buffer->len;
		if (!g_atomic_int_get(&sink->error) && write_all(sink->fd, buffer->str, length))
			g_atomic_int_set(&sink->error, last_errno());
		g_async_queue_push(sink->empty, g_string_truncate(buffer, 0));
		written += length;
		/* Only a hint, which a pipe refuses: it leaves little for the final fsync to wait
		 * for. */
		if (written - started >= 2 * WRITEBACK_STEP) {
			sync_file_range(sink->fd, (off_t)started, WRITEBACK_STEP,
					SYNC_FILE_RANGE_WRITE);
			started += WRITEBACK_STEP;
		}
	} while (length);
	return NULL;
}

int sink__new(int fd, struct sink **ret)
{
	OWNED(sink) struct sink *sink = g_new0(struct sink, 1);
	g_autoptr(GError) error = NULL;

	sink->fd = fd;
	sink->full = g_async_queue_new();
	sink->empty = g_async_queue_new_full(free_buffer);
	for (int i = 0; i < BUFFER_COUNT; i++)
		g_async_queue_push(sink->empty, g_string_sized_new(SINK_BUFFER_SIZE + SINK_SLACK));
	sink->buffer = g_async_queue_pop(sink->empty);
	sink->thread = g_thread_try_new("writer", write_buffers, sink, &error);
	if (!sink->thread)
		return fail(EAGAIN, "%s", error->message);
	count_threads(1);
	*ret = g_steal_pointer(&sink);
	return 0;
}

static void swap_buffer(struct sink *sink)
{
	sink->sent += sink->buffer->len;
	g_async_queue_push(sink->full, sink->buffer);
	sink->buffer = g_async_queue_pop(sink->empty);
}

static void end_thread(struct sink *sink)
{
	g_string_truncate(sink->buffer, 0);
	swap_buffer(sink);
	g_thread_join(g_steal_pointer(&sink->thread));
	count_threads(-1);
}

void sink__free(struct sink *sink)
{
	if (!sink)
		return;
	if (sink->thread)
		end_thread(sink);
	free_buffer(sink->buffer);
	g_async_queue_unref(sink->full);
	g_async_queue_unref(sink->empty);
	g_free(sink);
}

int sink__send(struct sink *sink)
{
	if (sink->buffer->len)
		swap_buffer(sink);
	errno = g_atomic_int_get(&sink->error);
	return errno ? fail_errno("cannot write the output") : 0;
}

int sink__finish(struct sink *sink)
{
	sink__send(sink);
	end_thread(sink);
	return sink__send(sink);
}
