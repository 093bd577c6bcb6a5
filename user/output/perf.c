// SPDX-License-Identifier: GPL-2.0
#include "output/perf_writer.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/io.h"
#include "stream/kallsyms.h"

static void perf_writer__free(struct perf_writer *writer)
{
	sink__free(writer->sink);
	perf_header__free(writer->header);
	g_free(writer->types);
	kallsyms_usage__free(writer->symbols);
	g_array_unref(writer->kernel_maps);
	task_table__free(writer->tasks);
	g_hash_table_unref(writer->exits);
	g_free(writer);
}
DEFINE_OWNED(perf_writer)

static struct perf_writer *perf_writer__new(const struct stream *stream)
{
	struct perf_writer *writer = g_new0(struct perf_writer, 1);

	writer->stream = stream;
	writer->info = stream__info(stream);
	writer->header = perf_header__new();
	writer->types = g_new0(struct written_type, writer->info->types->len);
	writer->symbols = kallsyms_usage__new(writer->info->kallsyms);
	writer->kernel_maps = g_array_new(false, false, sizeof(struct mapping));
	writer->tasks = task_table__new();
	writer->exits = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return writer;
}

void perf_writer__put_record(struct perf_writer *writer, struct record_parts parts,
			     const struct task *task, u32 cpu, u64 id)
{
	struct perf_trailer trailer = {
		.pid = task ? task->pid : 0,
		.tid = task ? task->tid : 0,
		.time = writer->time,
		.cpu = cpu,
		.id = id ?: FIRST_ID,
	};

	parts.trailer = &trailer;
	parts.trailer_size = sizeof(trailer);
	append_record(writer->sink->buffer, &parts);
}

static inline int put_sample(struct perf_writer *writer, const struct event *event)
{
	const struct written_type *type = &writer->types[event->type->index];
	const struct perf_sample sample = {
		.pid = event->task->pid,
		.tid = event->task->tid,
		.time = event->time,
		.cpu = event->cpu,
		.ip = event->ip ?: type->default_ip,
		.addr = event->addr,
		.period = event->period,
		.raw = event->raw,
		.raw_size = event->raw_size,
		.stack = event->stack,
		.stack_size = event->stack_size,
		.branches = event->branches,
		.branch_count = event->branch_count,
	};
	size_t size = perf_sample__size(type->sample_type, &sample);
	struct perf_event_header header = {
		.type = PERF_RECORD_SAMPLE,
		.misc = event->user_mode ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL,
		.size = size,
	};
	GString *out = writer->sink->buffer;

	static_assert(SINK_SLACK >= 2 * PERF_RECORD_MAX_SIZE);
	if (G_UNLIKELY(size > PERF_RECORD_MAX_SIZE))
		return fail(EMSGSIZE, "a sample of %s has %zu bytes, more than perf.data allows",
			    event->type->name, size);
	perf_writer__update_task(writer, event->other, event->cpu);
	perf_writer__update_task(writer, event->task, event->cpu);
	perf_sample__write(type->sample_type, type->id, &sample,
			   mempcpy(out->str + out->len, &header, sizeof(header)));
	out->len += size;
	if (type->refers_to_code)
		kallsyms_usage__add(writer->symbols, event);
	return 0;
}

static void report_progress(const struct perf_writer *writer,
			    const struct perf_write_options *options, u64 samples)
{
	struct perf_progress progress = { samples, writer->sink->sent, writer->time };

	if (options->progress)
		options->progress(&progress, options->context);
}

static int put_events(struct perf_writer *writer, struct stream *stream,
		      const struct perf_write_options *options, u64 *ret_samples)
{
	const struct event *event;
	u64 samples = 0;
	int result;

	while ((result = stream__next(stream, &event)) > 0) {
		int err = 0;

		if (writer->sink->buffer->len >= SINK_BUFFER_SIZE) {
			/* perf keeps records in memory until two rounds have ended. */
			append_record(writer->sink->buffer,
				      &(struct record_parts){ .type = PERF_RECORD_FINISHED_ROUND });
			err = sink__send(writer->sink);
			report_progress(writer, options, samples);
		}
		writer->time = MAX(writer->time, event->time);
		if (G_LIKELY(event->kind == EVENT_SAMPLE)) {
			err = err ?: put_sample(writer, event);
			samples++;
		} else {
			perf_writer__put_side_event(writer, event);
		}
		if (G_UNLIKELY(err))
			return err;
	}
	*ret_samples = samples;
	return result;
}

/* Gives 1 if the header can be completed at the end, 0 if not, or an error. */
static int prepare_seeking(int fd)
{
	int flags = fcntl(fd, F_GETFL);
	struct stat status;

	if (flags < 0 || fstat(fd, &status))
		return fail_errno("cannot write the output");
	if (!S_ISREG(status.st_mode))
		return 0;
	if (flags & O_APPEND ? status.st_size : lseek(fd, 0, SEEK_CUR))
		return fail(
			EEXIST,
			"the output already holds data, and nothing could read a perf.data behind it; write to a file of its own");
	/* A trace tells of the whole machine. Some file systems have no modes to set. */
	fchmod(fd, 0600);
	/* Only an append-only file refuses to drop the flag. */
	if (flags & O_APPEND && fcntl(fd, F_SETFL, flags & ~O_APPEND))
		return 0;
	if (lseek(fd, 0, SEEK_SET) || (status.st_size && ftruncate(fd, 0)))
		return fail_errno("cannot write the output");
	return 1;
}

/* Until this is done the header claims no data, which tells readers that the file is unfinished. */
static int complete_header(struct perf_header *header, int fd)
{
	g_autoptr(GString) front = g_string_new(NULL);

	perf_header__write_front(header, front);
	if (lseek(fd, 0, SEEK_SET) || write_all(fd, front->str, front->len) ||
	    lseek(fd, 0, SEEK_END) < 0)
		return fail_errno("cannot write the output");
	return 0;
}

int perf_write(struct stream *stream, int fd, const struct perf_write_options *options)
{
	OWNED(perf_writer) struct perf_writer *writer = perf_writer__new(stream);
	struct perf_header *header = writer->header;
	int seekable = prepare_seeking(fd);
	int err = seekable < 0 ? seekable : sink__new(fd, &writer->sink);
	u64 samples;

	if (err)
		return err;
	header->is_pipe = !seekable;
	perf_writer__plan_header(writer);
	perf_header__write_front(header, writer->sink->buffer);
	perf_writer__put_opening(writer);
	err = put_events(writer, stream, options, &samples);
	if (err)
		return err;
	perf_writer__put_closing(writer);
	header->data.size = writer->sink->sent + writer->sink->buffer->len - header->data.offset;
	if (seekable)
		perf_header__write_back(header, writer->sink->buffer);
	err = sink__finish(writer->sink);
	if (!err && seekable)
		err = complete_header(header, fd);
	if (!err)
		report_progress(writer, options, samples);
	return err;
}
