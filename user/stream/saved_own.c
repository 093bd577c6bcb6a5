// SPDX-License-Identifier: GPL-2.0
/* A file of ours is in time order, and our own records tell all that is not in a sample. */
#include "stream/devices.h"
#include "stream/kallsyms.h"
#include "stream/own_types.h"
#include "stream/saved_file.h"

static int read_type(struct saved *saved, const struct own_record *own)
{
	struct saved_attr *attr = saved__find_attr(saved, own->type.id);
	int err;

	if (!attr)
		return -EBADMSG;
	if (attr->type)
		return fail_damaged("it describes %s twice", attr->type->name);
	err = saved__add_type(saved, attr, own->text);
	if (err)
		return err;
	attr->type->attr.sample_type = own->type.sample_type;
	attr->type->counts = CONVERT_COUNTS(struct event_counts, own->type.counts);
	return 0;
}

static int read_trace(struct trace_info *info, const struct own_record *own)
{
	if (own->trace.first_time > own->trace.last_time || own->trace.last_time > G_MAXINT64)
		return fail_damaged("it claims to last from %llu to %llu ns", own->trace.first_time,
				    own->trace.last_time);
	g_free(info->name);
	info->name = g_strdup(own->text);
	info->first_time = own->trace.first_time;
	info->last_time = own->trace.last_time;
	info->complete_from = own->trace.complete_from;
	info->complete_until = own->trace.complete_until;
	info->tracking = CONVERT_COUNTS(struct event_counts, own->trace.tracking);
	info->page_size = own->trace.page_size;
	info->clock_id = own->trace.clock_id;
	info->lacks_cpus = own->trace.lacks_cpus;
	return 0;
}

static int read_note(struct trace_info *info, const struct own_record *own)
{
	struct note note = {
		.time = own->note.time,
		.text = (char *)own->text,
		.is_trigger = own->note.is_trigger,
		.value = own->note.value,
		.task = own_task__to_task(&own->note.task),
	};

	if (info->notes->len &&
	    note.time < ((struct note *)info->notes->pdata[info->notes->len - 1])->time)
		return fail_damaged("its marks are out of order");
	trace_info__add_note(info, &note);
	return 0;
}

static int read_summary_record(struct saved *saved, const struct own_record *own)
{
	struct trace_info *info = saved->source.info;
	struct mapping mapping = { .path = own->text };

	switch (own->kind) {
	case OWN_TRACE:
		saved->stand_in_ip = own->trace.stand_in_ip;
		return read_trace(info, own);
	case OWN_TYPE:
		return read_type(saved, own);
	case OWN_SCOPE:
		g_free(info->scope);
		info->scope = g_strdup(own->text);
		break;
	case OWN_NOTE:
		return read_note(info, own);
	case OWN_CGROUP:
		trace_info__add_cgroup(info, own->id, own->text);
		break;
	case OWN_DEVICE:
		trace_info__add_device(info, own->id, own->text);
		break;
	case OWN_KERNEL:
		CONVERT_MAPPING(&mapping, &own->mapping);
		kallsyms__add_map(info->kallsyms, &mapping);
		break;
	case OWN_SYMBOLS:
		kallsyms__add_saved(info->kallsyms, own->text, strlen(own->text));
		break;
	default:
		break;
	}
	return 0;
}

static int find_summary(const struct saved *saved, struct perf_section *ret)
{
	struct perf_section data = saved->header->data;
	u64 last[OWN_RECORD_SIZE / sizeof(u64)];
	const struct perf_event_header *record = (const void *)last;
	u64 end = data.offset + data.size - sizeof(last);
	struct own_record own;
	int err = read_exactly(saved->fd, end, last, sizeof(last), "its summary");

	if (err)
		return err;
	if (record->size != sizeof(last) || own_record__read(record, &own) <= 0 ||
	    own.kind != OWN_END)
		return fail(
			EBADMSG,
			"the file is cut short: its drain did not finish, or its end was lost since");
	if (end < data.offset || own.end.summary_size > end - data.offset)
		return fail_damaged("it claims a summary of %llu bytes", own.end.summary_size);
	*ret = (struct perf_section){ end - own.end.summary_size, own.end.summary_size };
	return 0;
}

static int read_summary(struct saved *saved)
{
	OWNED(perf_records) struct perf_records *records = NULL;
	const struct perf_event_header *record;
	struct perf_section summary;
	struct own_record own;
	int result = find_summary(saved, &summary);

	if (result)
		return result;
	records = perf_records__new(saved->fd, summary);
	while ((result = perf_records__next(records, &record)) > 0) {
		result = own_record__read(record, &own);
		if (result > 0)
			result = read_summary_record(saved, &own);
		if (result < 0)
			break;
	}
	return result;
}

static int check_cpu(const struct saved *saved, u32 cpu)
{
	if (G_UNLIKELY(cpu >= saved->source.info->possible_cpus))
		return fail_damaged("an event is from CPU %u of %u", cpu,
				    saved->source.info->possible_cpus);
	return 0;
}

static int read_event(struct saved *saved, const struct own_event *own, const char *path)
{
	struct event *event = &saved->event;

	*event = (struct event){ .cpu = own->cpu, .time = own->time };
	if (own->kind != OWN_EVENT_GAP)
		event->task = saved__task(saved, own->tid, own->tid, own->cpu);
	switch (own->kind) {
	case OWN_EVENT_GAP:
		event->kind = EVENT_GAP;
		event->lost = own->value;
		break;
	case OWN_EVENT_FORK:
		event->kind = EVENT_FORK;
		event->other = saved__task(saved, own->child_tid, own->child_tid, own->cpu);
		break;
	case OWN_EVENT_EXEC:
		event->kind = EVENT_EXEC;
		event->path = path;
		break;
	case OWN_EVENT_EXIT:
		event->kind = EVENT_EXIT;
		event->exit_code = (int)own->value;
		break;
	case OWN_EVENT_MAPPING:
		event->kind = EVENT_MAPPING;
		event->mapping = &saved->mapping;
		CONVERT_MAPPING(&saved->mapping, &own->mapping);
		saved->mapping.path = path;
		break;
	default:
		return 0;
	}
	return check_cpu(saved, own->cpu) ?: 1;
}

/* This and the next give 1 if the record was an event, 0 if not, or an error. */
static int read_other_record(struct saved *saved, const struct perf_event_header *record)
{
	struct own_record own;
	int result = own_record__read(record, &own);

	if (result <= 0)
		return result;
	if (own.kind == OWN_TASK) {
		struct task task = own_task__to_task(&own.task);

		task_table__put(saved->source.tasks, &task, own.task.cpu);
	}
	return own.kind == OWN_EVENT ? read_event(saved, &own.event, own.text) : 0;
}

static inline int read_sample(struct saved *saved, const struct perf_event_header *record)
{
	struct perf_sample sample;
	const struct saved_attr *attr = saved__parse_sample(saved, record, &sample);
	const struct task *task;

	if (G_UNLIKELY(!attr))
		return -EBADMSG;
	if (G_UNLIKELY(!attr->type))
		return fail_damaged("its summary lacks an event");
	if (G_UNLIKELY(sample.time < saved->last_time))
		return fail_damaged("a sample at %llu ns follows one at %llu ns", sample.time,
				    saved->last_time);
	saved->last_time = sample.time;
	if (sample.ip == saved->stand_in_ip && attr->type->format)
		sample.ip = 0;
	task = task_table__find(saved->source.tasks, sample.tid, sample.cpu)
		       ?: saved__task(saved, sample.pid, sample.tid, sample.cpu);
	saved__fill_sample(saved, attr, record->misc, &sample, task);
	return check_cpu(saved, sample.cpu) ?: 1;
}

static int next_event(struct source *source, const struct event **ret)
{
	struct saved *saved = (struct saved *)source;
	const struct perf_event_header *record;
	int result;

	*ret = &saved->event;
	while ((result = perf_records__next(saved->records, &record)) > 0) {
		result = record->type == PERF_RECORD_SAMPLE ? read_sample(saved, record)
							    : read_other_record(saved, record);
		if (result)
			break;
	}
	return result < 0 ? fail_within(result, "%s", saved->name) : result;
}

int saved__open_own(struct saved *saved)
{
	const struct perf_event_header *record;
	struct own_record own;
	int result = perf_records__next(saved->records, &record);

	if (result > 0)
		result = own_record__read(record, &own);
	if (result <= 0 || own.kind != OWN_BEGIN)
		return MIN(result, 0);
	if (own.begin.version != OWN_VERSION)
		return fail(
			ENOTSUP,
			"the file has format version %u, and this bpfpersist reads version %d; use a newer one, or perf",
			own.begin.version, OWN_VERSION);
	saved->source.next = next_event;
	return read_summary(saved) ?: 1;
}
