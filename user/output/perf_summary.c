// SPDX-License-Identifier: GPL-2.0
#include "output/perf_writer.h"

#include "stream/kallsyms.h"
#include "stream/own_types.h"

/* Kinds of branch, without the bits that add words to a sample. */
#define BRANCH_KINDS (PERF_SAMPLE_BRANCH_HW_INDEX - 1)

/* What was counted and how; all else described a recording by perf, if anything. */
static struct perf_event_attr public_attr(const struct perf_event_attr *from, int clock_id)
{
	return (struct perf_event_attr){
		.type = from->type,
		.config = from->config,
		.config1 = from->config1,
		.config2 = from->config2,
		.sample_period = from->sample_period ?: 1,
		.freq = from->freq,
		.pinned = from->pinned,
		.exclusive = from->exclusive,
		.precise_ip = from->precise_ip,
		.exclude_user = from->exclude_user,
		.exclude_kernel = from->exclude_kernel,
		.exclude_hv = from->exclude_hv,
		.exclude_idle = from->exclude_idle,
		.exclude_host = from->exclude_host,
		.exclude_guest = from->exclude_guest,
		.exclude_callchain_kernel = from->exclude_callchain_kernel,
		.exclude_callchain_user = from->exclude_callchain_user,
		.branch_sample_type = from->branch_sample_type & BRANCH_KINDS,
		.sample_type =
			PERF_WRITTEN_SAMPLE_TYPE | (from->sample_type & PERF_OPTIONAL_SAMPLE_TYPE),
		.sample_id_all = true,
		.comm_exec = true,
		.use_clockid = clock_id >= 0,
		.clockid = MAX(clock_id, 0),
	};
}

static struct written_type add_attr(struct perf_writer *writer, const char *name,
				    const struct perf_event_attr *from, u64 extra_sample_type)
{
	struct perf_event_attr attr = public_attr(from, writer->info->clock_id);
	u64 id = FIRST_ID + writer->header->attrs->len;
	struct perf_attr *added;

	attr.sample_type |= extra_sample_type;
	added = perf_header__add_attr(writer->header, &attr);
	added->name = g_strdup(name);
	g_array_append_val(added->ids, id);
	return (struct written_type){ .id = id, .sample_type = attr.sample_type };
}

static void plan_types(struct perf_writer *writer)
{
	const struct perf_event_attr dummy = { PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY };
	u64 for_tracepoints = PERF_SAMPLE_RAW;

	/* samply takes the first event for the profile. */
	for_each_item(struct event_type, type, writer->info->types) {
		if (!stream__selects_type(writer->stream, type))
			continue;
		if (!type->format)
			writer->types[type->index] = add_attr(writer, type->name, &type->attr, 0);
		else /* perf sched timehist and perf kwork show no stack unless all may have one. */
			for_tracepoints |= type->attr.sample_type & PERF_SAMPLE_CALLCHAIN;
	}
	for_each_item(struct event_type, type, writer->info->types) {
		if (!stream__selects_type(writer->stream, type) || !type->format)
			continue;
		writer->types[type->index] =
			add_attr(writer, type->name, &type->attr, for_tracepoints);
		perf_tracing__add_format(&writer->header->tracing,
					 g_strndup(type->name, strcspn(type->name, ":")),
					 g_strdup(type->format_text));
	}
	if (!writer->header->attrs->len)
		add_attr(writer, "dummy", &dummy, 0);
}

/* Reading /proc/kallsyms is slow, so it waits for a reason. */
static void plan_kernel_maps(struct perf_writer *writer)
{
	bool is_needed = false;
	const GArray *maps;

	for_each_item(struct event_type, type, writer->info->types) {
		struct written_type *written = &writer->types[type->index];

		written->refers_to_code = written->id && event_type__refers_to_code(type);
		is_needed |= written->refers_to_code;
	}
	if (!is_needed)
		return;
	maps = kallsyms__maps(writer->info->kallsyms);
	g_array_append_vals(writer->kernel_maps, maps->data, maps->len);
	for (u32 i = 0; i < maps->len; i++) {
		const struct mapping *map = &g_array_index(maps, struct mapping, i);
		bool is_module = !g_str_has_prefix(map->path, KERNEL_MAP_PATH);

		perf_writer__add_object(writer, map, is_module ? map->path : KERNEL_MAP_PATH, true);
	}
}

/* 0 if the file has no kernel map. */
static u64 kernel_start(const struct perf_writer *writer)
{
	const GArray *maps = writer->kernel_maps;

	return maps->len ? g_array_index(maps, struct mapping, 0).start : 0;
}

/* perf can name a module's function in a field only after some ip has led it into the kernel. */
static void plan_default_ips(struct perf_writer *writer)
{
	for_each_item(struct event_type, type, writer->info->types)
		if (writer->types[type->index].refers_to_code && type->format &&
		    !(type->attr.sample_type & PERF_SAMPLE_CALLCHAIN))
			writer->types[type->index].default_ip = kernel_start(writer);
}

void perf_writer__plan_header(struct perf_writer *writer)
{
	const struct trace_info *info = writer->info;
	struct perf_header *header = writer->header;

	plan_types(writer);
	plan_kernel_maps(writer);
	plan_default_ips(writer);
	header->host = g_strdup(info->host);
	header->kernel_release = g_strdup(info->kernel_release);
	header->arch = g_strdup(info->arch);
	header->possible_cpus = info->possible_cpus;
	header->online_cpus = MIN(info->online_cpus, info->possible_cpus);
	header->tracing.page_size = info->page_size ?: (u32)getpagesize();
	header->tracing.header_page = g_strdup(info->header_page);
	header->tracing.printk_formats = g_strdup(info->printk_formats);
	stream__span(writer->stream, &header->first_time, &header->last_time);
	if (info->has_wall_clock)
		header->clock = (struct perf_clock_data){ 1, info->clock_id,
							  header->first_time + info->wall_offset,
							  header->first_time };
}

/* Not as MMAP2, which perf sched timehist and perf lock ignore. */
static void put_kernel_map(struct perf_writer *writer, const struct mapping *map)
{
	struct perf_mmap fields = {
		.pid = -1,
		.start = map->start,
		.length = map->length,
		.file_offset = map->file_offset,
	};
	struct record_parts parts = { PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, &fields,
				      PERF_MMAP_SIZE, .text = map->path };

	perf_writer__put_record(writer, parts, NULL, 0, 0);
}

void perf_writer__put_opening(struct perf_writer *writer)
{
	/* Holds no address. With no kernel map at all, perf report blames kptr_restrict. */
	const struct mapping nowhere = { 1ULL << 63, 1, .path = KERNEL_MAP_PATH "_text" };
	struct own_begin begin = { OWN_VERSION };

	own_record__write(writer->sink->buffer, OWN_BEGIN, &begin, sizeof(begin), NULL);
	for (u32 i = 0; i < writer->kernel_maps->len; i++)
		put_kernel_map(writer, &g_array_index(writer->kernel_maps, struct mapping, i));
	if (!writer->kernel_maps->len)
		put_kernel_map(writer, &nowhere);
}

static void put_lost_samples(struct perf_writer *writer)
{
	for_each_item(struct event_type, type, writer->info->types) {
		struct record_parts parts = { PERF_RECORD_LOST_SAMPLES, .body = &type->counts.lost,
					      .body_size = sizeof(type->counts.lost) };
		u64 id = writer->types[type->index].id;

		if (id && type->counts.lost)
			perf_writer__put_record(writer, parts, NULL, 0, id);
	}
}

static void put_own_trace(const struct perf_writer *writer, GString *out)
{
	const struct trace_info *info = writer->info;
	struct own_trace trace = {
		.first_time = writer->header->first_time,
		.last_time = writer->header->last_time,
		.complete_from = info->complete_from,
		.complete_until = info->complete_until,
		.tracking = CONVERT_COUNTS(struct own_counts, info->tracking),
		.page_size = info->page_size,
		.clock_id = info->clock_id,
		.lacks_cpus = info->lacks_cpus,
		.stand_in_ip = kernel_start(writer),
	};

	own_record__write(out, OWN_TRACE, &trace, sizeof(trace), info->name);
	if (info->scope)
		own_record__write(out, OWN_SCOPE, NULL, 0, info->scope);
	for_each_item(struct event_type, type, info->types) {
		struct own_type own = { writer->types[type->index].id, type->attr.sample_type,
					CONVERT_COUNTS(struct own_counts, type->counts) };

		if (own.id)
			own_record__write(out, OWN_TYPE, &own, sizeof(own), type->name);
	}
	for_each_item(struct note, note, info->notes) {
		struct own_note own = { note->time, note->value, note->is_trigger,
					own_task__from(&note->task, 0) };

		own_record__write(out, OWN_NOTE, &own, sizeof(own), note->text);
	}
}

static void put_own_cgroup(void *id, void *path, void *out)
{
	own_record__write(out, OWN_CGROUP, id, sizeof(u64), path);
}

static void put_own_device(void *device, void *name, void *out)
{
	own_record__write(out, OWN_DEVICE, &(u64){ GPOINTER_TO_UINT(device) }, sizeof(u64), name);
}

static void put_own_kernel(const struct perf_writer *writer, GString *out)
{
	const GArray *maps = writer->kernel_maps;
	g_autoptr(GString) lines = g_string_new(NULL);

	for (u32 i = 0; i < maps->len; i++) {
		const struct mapping *map = &g_array_index(maps, struct mapping, i);
		struct own_mapping own;

		CONVERT_MAPPING(&own, map);
		own_record__write(out, OWN_KERNEL, &own, sizeof(own), map->path);
	}
	kallsyms_usage__take(writer->symbols, lines);
	for (size_t done = 0, size; done < lines->len; done += size) {
		const char *start = lines->str + done, *last_end;
		g_autofree char *piece = NULL;

		size = MIN(lines->len - done, OWN_MAX_TEXT);
		last_end = memrchr(start, '\n', size);
		size = last_end ? (size_t)(last_end - start) + 1 : size;
		piece = g_strndup(start, size);
		own_record__write(out, OWN_SYMBOLS, NULL, 0, piece);
	}
}

void perf_writer__put_closing(struct perf_writer *writer)
{
	GString *out = writer->sink->buffer;
	struct own_end end;
	size_t start;

	perf_writer__put_exits(writer);
	put_lost_samples(writer);
	start = out->len;
	put_own_trace(writer, out);
	g_hash_table_foreach(writer->info->cgroups, put_own_cgroup, out);
	g_hash_table_foreach(writer->info->devices, put_own_device, out);
	put_own_kernel(writer, out);
	end.summary_size = out->len - start;
	own_record__write(out, OWN_END, &end, sizeof(end), NULL);
}
