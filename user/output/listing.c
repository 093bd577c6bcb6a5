// SPDX-License-Identifier: GPL-2.0
#include "output/listing.h"

#include "base/threads.h"
#include "output/append.h"

/* A batch and its text stay within a core's cache. */
#define BATCH_SIZE (128 * KIB)

struct batch {
	u64 number;
	GString *lines; /* of struct line, each rounded up to its alignment */
	GString *text;
};

struct job {
	const struct listing *listing;
	struct line_printer *printer;
	GThreadPool *pool;
	GAsyncQueue *idle; /* batches; their fixed number bounds the memory */
	u64 submitted;

	GMutex lock;
	GCond turn;
	u64 written;
	int write_errno;
};

static size_t line_size(u32 raw_size)
{
	return round_up(sizeof(struct line) + raw_size, alignof(struct line));
}

static void free_batch(void *item)
{
	struct batch *batch = item;

	g_string_free(batch->lines, true);
	g_string_free(batch->text, true);
	g_free(batch);
}

static void write_in_turn(struct job *job, const struct batch *batch)
{
	FILE *out = job->listing->out;

	g_mutex_lock(&job->lock);
	while (job->written != batch->number)
		g_cond_wait(&job->turn, &job->lock);
	if (!job->write_errno &&
	    (fwrite(batch->text->str, 1, batch->text->len, out) != batch->text->len || fflush(out)))
		g_atomic_int_set(&job->write_errno, last_errno());
	job->written++;
	g_cond_broadcast(&job->turn);
	g_mutex_unlock(&job->lock);
}

static void print_batch(void *item, void *state)
{
	struct line_clock clock = {};
	struct batch *batch = item;
	struct job *job = state;

	for (size_t at = 0; at < batch->lines->len;) {
		const struct line *line = (const struct line *)(batch->lines->str + at);

		line_printer__append(job->printer, line, &clock, batch->text);
		at += line_size(line->raw_size);
	}
	write_in_turn(job, batch);
	batch->lines->len = batch->text->len = 0;
	g_async_queue_push(job->idle, batch);
}

static void submit(struct job *job, struct batch *batch)
{
	batch->number = job->submitted++;
	if (job->pool)
		g_thread_pool_push(job->pool, batch, NULL);
	else
		print_batch(batch, job);
}

static bool is_about(const struct event *event, s32 pid)
{
	return event->task->pid == pid || (event->other && event->other->pid == pid);
}

static void add_line(struct job *job, struct stream *stream, const struct event *event,
		     GString *lines)
{
	u32 raw_size = event->kind == EVENT_SAMPLE ? event->raw_size : 0;
	struct line *line = (struct line *)append_room(lines, line_size(raw_size));
	bool has_call_chain = event->stack_size && !job->listing->hides_stacks;

	lines->len += line_size(raw_size);
	if (event->kind == EVENT_GAP) {
		*line = (struct line){ .time = event->time,
				       .cpu = event->cpu,
				       .count = event->lost };
		return;
	}
	*line = (struct line){
		.type = line_printer__type(job->printer, event->type),
		.task = *event->task,
		.time = event->time,
		.ip = event->ip,
		.addr = event->addr,
		.count = event->period,
		.cpu = event->cpu,
		.raw_size = raw_size,
	};
	if (raw_size)
		memcpy(line->raw, event->raw, raw_size);
	if (has_call_chain || !event->type->format) {
		struct event sample = *event;

		sample.stack_size = has_call_chain ? event->stack_size : 0;
		line->stack = symbols__stack(stream__symbols(stream), &sample);
		line->has_call_chain = has_call_chain && line->stack;
	}
}

static int read_events(struct job *job, struct stream *stream, u64 *count)
{
	struct batch *batch = g_async_queue_pop(job->idle);
	s32 hidden_pid = job->listing->hidden_pid;
	const struct event *event;
	int result;

	while ((result = stream__next(stream, &event)) > 0) {
		bool is_sample = event->kind == EVENT_SAMPLE;

		if (is_sample ? hidden_pid && is_about(event, hidden_pid)
			      : event->kind != EVENT_GAP)
			continue;
		add_line(job, stream, event, batch->lines);
		*count += is_sample;
		if (batch->lines->len < BATCH_SIZE)
			continue;
		submit(job, batch);
		if (g_atomic_int_get(&job->write_errno))
			return 0;
		batch = g_async_queue_pop(job->idle);
	}
	/* What came before a damaged part is still worth seeing. */
	submit(job, batch);
	return result;
}

int listing__write(const struct listing *listing, struct stream *stream, u64 *count)
{
	OWNED(line_printer)
	struct line_printer *printer = line_printer__new(stream__info(stream), listing->format);
	g_autoptr(GAsyncQueue) idle = g_async_queue_new_full(free_batch);
	struct job job = { .listing = listing, .printer = printer, .idle = idle };
	int err;

	for (u32 i = 0; i < 2 * listing->threads + 1; i++) {
		struct batch *batch = g_new0(struct batch, 1);

		batch->lines = g_string_new(NULL);
		batch->text = g_string_new(NULL);
		g_async_queue_push(idle, batch);
	}
	job.pool = thread_pool_start(print_batch, &job, listing->threads);
	g_mutex_init(&job.lock);
	g_cond_init(&job.turn);
	err = read_events(&job, stream, count);
	thread_pool_stop(job.pool);
	g_cond_clear(&job.turn);
	g_mutex_clear(&job.lock);
	if (job.write_errno)
		return fail(job.write_errno, "cannot write the output: %s",
			    g_strerror(job.write_errno));
	return err;
}
