// SPDX-License-Identifier: GPL-2.0
#include "streams.h"

#include <sys/mman.h>

#include "base/io.h"
#include "output/perf.h"
#include "stream/devices.h"
#include "stream/kallsyms.h"
#include "stream/saved.h"

struct stream *stream_of(struct source *source, const struct selection *selection)
{
	struct stream *stream;

	if (stream__new(source, selection ?: &(struct selection){ 0 }, STREAM_SELECTED, &stream))
		g_error("%s", error_message());
	return stream;
}

static void describe_task(GString *out, const struct task *task)
{
	if (task)
		g_string_append_printf(out, " [%d %d %s %llu]", task->pid, task->tid, task->comm,
				       task->cgroup);
}

static void describe_bytes(GString *out, const void *bytes, size_t size)
{
	g_autofree char *text = NULL;

	/* perf.data pads a record with zeros. */
	while (size && !((const u8 *)bytes)[size - 1])
		size--;
	text = g_base64_encode(bytes, size);
	g_string_append_printf(out, " <%s>", text);
}

static void describe_sample(GString *out, const struct trace_info *info, const struct event *event)
{
	const struct kernel_symbol *symbol = kallsyms__find(info->kallsyms, event->ip);

	g_string_append_printf(out, " %s %d %llx %s %llx %llu", event->type->name, event->user_mode,
			       event->ip, symbol ? symbol->name : "", event->addr, event->period);
	describe_bytes(out, event->raw, event->raw_size);
	describe_bytes(out, event->stack, event->stack_size * sizeof(u64));
	describe_bytes(out, event->branches, event->branch_count * sizeof(*event->branches));
}

static void describe_event(GString *out, const struct trace_info *info, const struct event *event)
{
	g_string_append_printf(out, "%d %u %llu", event->kind, event->cpu, event->time);
	describe_task(out, event->task);
	describe_task(out, event->other);
	if (event->kind == EVENT_SAMPLE) {
		describe_sample(out, info, event);
	} else if (event->kind == EVENT_GAP) {
		g_string_append_printf(out, " %llu", event->lost);
	} else if (event->kind == EVENT_EXEC) {
		g_string_append(out, event->path);
	} else if (event->kind == EVENT_EXIT) {
		g_string_append_printf(out, " %d", event->exit_code);
	} else if (event->kind == EVENT_MAPPING) {
		describe_bytes(out, event->mapping, offsetof(struct mapping, build_id));
		describe_bytes(out, event->mapping->build_id, event->mapping->build_id_size);
		g_string_append(out, event->mapping->path);
	}
	g_string_append_c(out, '\n');
}

static void describe_info(GString *out, const struct stream *stream)
{
	const struct trace_info *info = stream__info(stream);
	u64 from, until;

	stream__span(stream, &from, &until);
	g_string_append_printf(
		out, "%s %s %s %s %u %u %u %d %d %d %lld %llu %llu %llu %llu %s %s %s", info->name,
		info->host, info->kernel_release, info->arch, info->possible_cpus,
		info->online_cpus, info->page_size, info->lacks_cpus, info->clock_id,
		info->has_wall_clock, info->wall_offset, from, until, info->complete_from,
		info->complete_until, info->printk_formats ?: "",
		trace_info__cgroup_path(info, 2) ?: "", format_device(info, SCRIPT_DEVICE).text);
	g_string_append_c(out, ' ');
	g_string_append(out, info->scope ?: "whole machine");
	describe_bytes(out, &info->tracking, sizeof(info->tracking));
	for_each_item(struct event_type, type, info->types) {
		if (!stream__selects_type(stream, type))
			continue;
		g_string_append_printf(out, "\n%s %u %llu %llu %d %llx %s", type->name,
				       type->attr.type, type->attr.config, type->attr.sample_period,
				       type->attr.freq, type->attr.sample_type,
				       type->format_text ?: "");
		describe_bytes(out, &type->counts, sizeof(type->counts));
	}
	for_each_item(struct note, note, info->notes) {
		g_string_append_printf(out, "\n%llu %s %d %llu", note->time, note->text,
				       note->is_trigger, note->value);
		describe_task(out, &note->task);
	}
	g_string_append_c(out, '\n');
}

int stream__describe(struct stream *stream, GString *out)
{
	const struct event *event;
	int result;

	describe_info(out, stream);
	while ((result = stream__next(stream, &event)) > 0)
		describe_event(out, stream__info(stream), event);
	return result;
}

static void *read_all(void *fd)
{
	GByteArray *bytes = g_byte_array_new();
	u8 buffer[4096];
	ssize_t got;

	while ((got = read(GPOINTER_TO_INT(fd), buffer, sizeof(buffer))) > 0)
		g_byte_array_append(bytes, buffer, got);
	close(GPOINTER_TO_INT(fd));
	return g_byte_array_free_to_bytes(bytes);
}

GBytes *stream__save(struct stream *stream, bool as_pipe)
{
	GThread *reader = NULL;
	int ends[2];

	if (!as_pipe)
		ends[1] = memfd_create("perf.data", 0);
	else if (!pipe(ends))
		reader = g_thread_new("reader", read_all, GINT_TO_POINTER(ends[0]));
	if (perf_write(stream, ends[1], &(struct perf_write_options){ 0 }))
		g_error("%s", error_message());
	stream__free(stream);
	if (reader) {
		close(ends[1]);
		return g_thread_join(reader);
	}
	lseek(ends[1], 0, SEEK_SET);
	return read_all(GINT_TO_POINTER(ends[1]));
}

int open_bytes(const void *bytes, size_t size, struct source **ret)
{
	OWNED(fd) int fd = memfd_create("perf.data", 0);

	if (write_all(fd, bytes, size) || lseek(fd, 0, SEEK_SET))
		g_error("cannot fill a file in memory");
	return saved_source__open_fd(fd, "perf.data", ret);
}
