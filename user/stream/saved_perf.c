// SPDX-License-Identifier: GPL-2.0
#include "stream/saved_perf.h"

#include "stream/kallsyms.h"
#include "stream/own_types.h"

/* Where a tracepoint's record has common_pid. */
#define COMMON_PID_OFFSET 4

/* The least that the body of each kind of record holds; 0 for kinds of no use to us. */
static const u8 body_sizes[] = {
	[PERF_RECORD_MMAP] = PERF_MMAP_SIZE,
	[PERF_RECORD_MMAP2] = sizeof(struct perf_mmap),
	[PERF_RECORD_LOST] = sizeof(struct perf_lost),
	[PERF_RECORD_COMM] = sizeof(struct perf_comm),
	[PERF_RECORD_EXIT] = sizeof(struct perf_fork),
	[PERF_RECORD_FORK] = sizeof(struct perf_fork),
	[PERF_RECORD_LOST_SAMPLES] = sizeof(u64),
	[PERF_RECORD_CGROUP] = sizeof(u64),
};

int saved__parse_side_record(struct saved *saved, struct kernel_record *record)
{
	const struct perf_event_header *header = record->header;
	struct perf_trailer trailer;

	if (header->type == PERF_RECORD_AUXTRACE)
		return fail(
			ENOTSUP,
			"the file holds a hardware trace, such as Intel PT; turn that into samples with 'perf inject --itrace --strip'");
	if (header->type == PERF_RECORD_ATTR || header->type == PERF_RECORD_TRACING_DATA)
		return fail(ENOTSUP, "the file describes more events after its first record");
	if (header->type >= G_N_ELEMENTS(body_sizes) || !body_sizes[header->type])
		return 0;
	record->attr = saved->attrs;
	if (saved->attrs->attr.sample_id_all)
		record->attr = saved__attr_at(saved, header,
					      header->size / sizeof(u64) - 1 -
						      saved->id_position.in_trailer);
	if (!record->attr)
		return -EBADMSG;
	perf_trailer__read(&record->attr->attr, &record->body, &trailer);
	if (record->body.overrun || cursor__left(&record->body) < body_sizes[header->type])
		return fail_damaged("a record of type %u has only %u bytes", header->type,
				    header->size);
	record->time = trailer.time == G_MAXUINT64 ? 0 : trailer.time;
	record->cpu = trailer.cpu == G_MAXUINT32 ? 0 : trailer.cpu;
	return 1;
}

struct perf_mmap saved__read_mapping(struct saved *saved, struct kernel_record *record)
{
	struct mapping *mapping = &saved->mapping;
	const struct perf_object *object;
	struct perf_mmap fields;

	cursor__copy_resized(&record->body, body_sizes[record->header->type], &fields,
			     sizeof(fields));
	*mapping = (struct mapping){
		.start = fields.start,
		.length = fields.length,
		.file_offset = fields.file_offset,
		.path = cursor__string(&record->body),
	};
	if (record->header->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		mapping->build_id_size = MIN(fields.build_id_size, PERF_BUILD_ID_SIZE);
		memcpy(mapping->build_id, fields.build_id, PERF_BUILD_ID_SIZE);
		return fields;
	}
	mapping->major = fields.major;
	mapping->minor = fields.minor;
	mapping->inode = fields.inode;
	object = g_hash_table_lookup(
		saved->header->objects,
		g_str_has_prefix(mapping->path, KERNEL_MAP_PATH) ? KERNEL_MAP_PATH : mapping->path);
	if (object) {
		mapping->build_id_size = object->build_id.size;
		memcpy(mapping->build_id, object->build_id.bytes, PERF_BUILD_ID_SIZE);
	}
	return fields;
}

/* A thread that is known under another pid is a new one, whose fork the file missed. */
static struct task *find_task(struct saved *saved, s32 pid, s32 tid, u32 cpu)
{
	struct task *task = task_table__find(saved->source.tasks, tid, cpu)
				    ?: saved__task(saved, pid, tid, cpu);

	if (pid >= 0)
		task->pid = pid;
	return task;
}

/* The read_* functions give 1 if the record is an event, and 0 if it only tells of a task. */
static int read_sample(struct saved *saved, const struct kernel_record *record)
{
	const struct perf_sample *sample = &record->sample;
	s32 tid = sample->tid;
	struct task *task;

	/* The kernel gives perf no ids for a task's last moments, but the tracepoint has one. */
	if (tid == -1 && sample->raw_size >= COMMON_PID_OFFSET + sizeof(tid) &&
	    record->attr->type->format)
		memcpy(&tid, sample->raw + COMMON_PID_OFFSET, sizeof(tid));
	task = find_task(saved, sample->pid, tid, sample->cpu);
	task->cgroup = sample->cgroup ?: task->cgroup;
	saved__fill_sample(saved, record->attr, record->header->misc, sample, task);
	return 1;
}

static int read_comm(struct saved *saved, struct kernel_record *record)
{
	struct perf_comm comm;
	struct task *task;

	cursor__copy(&record->body, &comm, sizeof(comm));
	task = find_task(saved, comm.pid, comm.tid, record->cpu);
	set_comm(task, cursor__string(&record->body));
	saved->event.kind = EVENT_EXEC;
	saved->event.task = task;
	saved->event.path = task->comm;
	return !!(record->header->misc & PERF_RECORD_MISC_COMM_EXEC);
}

static int read_fork(struct saved *saved, struct kernel_record *record)
{
	struct perf_fork fork;
	struct task child;

	/* perf makes these up for tasks that existed, and follows each with a name. */
	if (record->header->misc & PERF_RECORD_MISC_FORK_EXEC)
		return 0;
	cursor__copy(&record->body, &fork, sizeof(fork));
	saved->event.kind = EVENT_FORK;
	saved->event.task = find_task(saved, fork.parent_pid, fork.parent_tid, record->cpu);
	child = *saved->event.task;
	child.pid = fork.pid;
	child.tid = fork.tid;
	saved->event.other = task_table__put(saved->source.tasks, &child, record->cpu);
	return 1;
}

static int read_side_record(struct saved *saved, struct kernel_record *record)
{
	struct event *event = &saved->event;
	struct perf_mmap mapped;
	struct perf_fork ended;
	struct perf_lost lost;

	*event = (struct event){ .cpu = record->cpu, .time = record->time };
	switch (record->header->type) {
	case PERF_RECORD_COMM:
		return read_comm(saved, record);
	case PERF_RECORD_FORK:
		return read_fork(saved, record);
	case PERF_RECORD_EXIT:
		cursor__copy(&record->body, &ended, sizeof(ended));
		event->kind = EVENT_EXIT;
		event->task = find_task(saved, ended.pid, ended.tid, record->cpu);
		event->exit_code = EXIT_CODE_UNKNOWN;
		return 1;
	case PERF_RECORD_LOST:
		cursor__copy(&record->body, &lost, sizeof(lost));
		event->kind = EVENT_GAP;
		event->lost = lost.count;
		return 1;
	default:
		mapped = saved__read_mapping(saved, record);
		event->kind = EVENT_MAPPING;
		event->task = find_task(saved, mapped.pid, mapped.tid, record->cpu);
		event->mapping = &saved->mapping;
		return 1;
	}
}

static int read_batch(struct saved *saved)
{
	const struct trace_info *info = saved->source.info;
	const struct perf_event_header *header;
	struct kernel_record record;

	saved->batches_read++;
	for (u32 count = 0; count < BATCH_RECORDS;) {
		int result = perf_records__next(saved->records, &header);

		if (result <= 0)
			return result;
		result = saved__parse_record(saved, header, &record);
		if (result < 0)
			return result;
		if (!result || !kernel_record__is_event(&record))
			continue;
		if (record.cpu >= info->possible_cpus)
			return fail(EBADMSG, "the file changed while it was read");
		perf_sorter__add(saved->sorter, record.time, header);
		count++;
	}
	return 0;
}

static int find_next_event(struct saved *saved)
{
	int result = 0;

	while (!result) {
		bool has_more = saved->batches_read < saved->floors->len;
		const struct perf_event_header *header = perf_sorter__take(
			saved->sorter,
			has_more ? g_array_index(saved->floors, u64, saved->batches_read)
				 : G_MAXUINT64);
		struct kernel_record record;

		if (!header && !has_more)
			return 0;
		if (!header)
			result = read_batch(saved);
		else if ((result = saved__parse_record(saved, header, &record)) > 0)
			result = header->type == PERF_RECORD_SAMPLE
					 ? read_sample(saved, &record)
					 : read_side_record(saved, &record);
	}
	return result;
}

static int next_event(struct source *source, const struct event **ret)
{
	struct saved *saved = (struct saved *)source;
	int result = find_next_event(saved);

	*ret = &saved->event;
	return result < 0 ? fail_within(result, "%s", saved->name) : result;
}

int saved__open_perf(struct saved *saved)
{
	for (u32 i = 0; i < saved->header->attrs->len; i++) {
		const struct perf_event_attr *attr = &saved->attrs[i].attr;
		int err;

		/* Neither has samples: perf's carrier of tasks and mappings, or a group's counter.
		 */
		if ((attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY) ||
		    (!attr->sample_period && attr->sample_type & PERF_SAMPLE_READ))
			continue;
		saved->source.info->lacks_cpus |= !(attr->sample_type & PERF_SAMPLE_CPU);
		err = saved__add_type(saved, &saved->attrs[i], NULL);
		if (err)
			return err;
	}
	perf_records__free(saved->records);
	saved->records = perf_records__new(saved->fd, saved->header->data);
	saved->sorter = perf_sorter__new();
	saved->source.next = next_event;
	return saved__survey(saved);
}
