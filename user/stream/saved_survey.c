// SPDX-License-Identifier: GPL-2.0
#include "base/compare.h"
#include "stream/kallsyms.h"
#include "stream/saved_perf.h"

struct interval {
	u64 from;
	u64 until;
};

struct survey {
	struct saved *saved;
	struct trace_info *info;
	u64 floor; /* of the batch so far */
	u32 batch_size;
	GArray *gaps; /* of struct interval */
	/* LOST_SAMPLES records count by event, so they beat LOST records, which count by buffer. */
	bool has_lost_samples;
	u64 lost_samples[PERF_MAX_ATTRS];
	u64 cpu_times[PERF_MAX_CPUS]; /* of the last sample */
};

static void survey_loss(struct survey *survey, struct kernel_record *record)
{
	struct interval gap = { survey->cpu_times[record->cpu], record->time };
	const struct saved_attr *attr;
	struct perf_lost lost;

	cursor__copy(&record->body, &lost, sizeof(lost));
	attr = saved__find_attr(survey->saved, lost.id);
	if (attr && attr->type)
		attr->type->counts.dropped += lost.count;
	else
		survey->info->tracking.dropped += lost.count;
	g_array_append_val(survey->gaps, gap);
}

static void survey_lost_samples(struct survey *survey, struct kernel_record *record)
{
	u64 count = cursor__u64(&record->body);

	if (record->header->misc & PERF_MISC_FILTERED || !record->attr->type)
		return;
	survey->has_lost_samples = true;
	survey->lost_samples[record->attr->type->index] += count;
}

static void survey_side_record(struct survey *survey, struct kernel_record *record)
{
	u64 id;

	switch (record->header->type) {
	case PERF_RECORD_LOST:
		survey_loss(survey, record);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		survey_lost_samples(survey, record);
		break;
	case PERF_RECORD_CGROUP:
		id = cursor__u64(&record->body);
		trace_info__add_cgroup(survey->info, id, cursor__string(&record->body));
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if ((record->header->misc & PERF_RECORD_MISC_CPUMODE_MASK) !=
		    PERF_RECORD_MISC_KERNEL)
			break;
		saved__read_mapping(survey->saved, record);
		kallsyms__add_map(survey->info->kallsyms, &survey->saved->mapping);
		break;
	default:
		break;
	}
}

static void end_batch(struct survey *survey)
{
	g_array_append_val(survey->saved->floors, survey->floor);
	survey->floor = G_MAXUINT64;
	survey->batch_size = 0;
}

static int survey_record(struct survey *survey, const struct perf_event_header *header)
{
	struct trace_info *info = survey->info;
	struct kernel_record record;
	int result = saved__parse_record(survey->saved, header, &record);

	if (header->type == PERF_RECORD_BUILD_ID)
		return perf_header__read_build_id(survey->saved->header, header);
	if (result <= 0)
		return result;
	if (record.cpu >= PERF_MAX_CPUS || record.time > G_MAXINT64)
		return fail_damaged("an event is from CPU %u at %llu ns", record.cpu, record.time);
	info->possible_cpus = MAX(info->possible_cpus, record.cpu + 1);
	if (header->type == PERF_RECORD_SAMPLE) {
		record.attr->type->counts.held++;
		info->first_time = MIN(info->first_time, record.time);
		info->last_time = MAX(info->last_time, record.time);
		survey->cpu_times[record.cpu] = record.time;
	} else {
		survey_side_record(survey, &record);
	}
	if (kernel_record__is_event(&record)) {
		survey->floor = MIN(survey->floor, record.time);
		if (++survey->batch_size == BATCH_RECORDS)
			end_batch(survey);
	}
	return 0;
}

static int compare_intervals(const void *a, const void *b)
{
	const struct interval *left = a, *right = b;

	return COMPARE(left->from, right->from);
}

/* The longest time that no gap touches. */
static void find_complete_span(struct trace_info *info, GArray *gaps)
{
	struct interval end = { info->last_time, info->last_time };
	u64 from = info->first_time;

	if (!gaps->len)
		return;
	g_array_append_val(gaps, end);
	g_array_sort(gaps, compare_intervals);
	info->complete_from = info->complete_until = info->last_time;
	for (u32 i = 0; i < gaps->len; i++) {
		const struct interval *gap = &g_array_index(gaps, struct interval, i);

		if (gap->from > from &&
		    gap->from - from > info->complete_until - info->complete_from) {
			info->complete_from = from;
			info->complete_until = gap->from;
		}
		from = MAX(from, gap->until);
	}
}

static void conclude(struct survey *survey)
{
	struct trace_info *info = survey->info;
	GArray *floors = survey->saved->floors;

	end_batch(survey);
	for (u32 i = floors->len - 1; i > 0; i--)
		g_array_index(floors, u64, i - 1) =
			MIN(g_array_index(floors, u64, i - 1), g_array_index(floors, u64, i));
	info->first_time = MIN(info->first_time, info->last_time);
	find_complete_span(info, survey->gaps);
	if (survey->has_lost_samples)
		info->tracking.dropped = 0;
	info->tracking.fired = info->tracking.lost = info->tracking.dropped;
	info->tracking.skipped = -1;
	for_each_item(struct event_type, type, info->types) {
		if (survey->has_lost_samples)
			type->counts.dropped = survey->lost_samples[type->index];
		type->counts.lost = type->counts.dropped;
		type->counts.fired = type->counts.held + type->counts.dropped;
	}
}

int saved__survey(struct saved *saved)
{
	OWNED(perf_records)
	struct perf_records *records = perf_records__new(saved->fd, saved->header->data);
	g_autoptr(GArray) gaps = g_array_new(false, false, sizeof(struct interval));
	g_autofree struct survey *survey = g_new0(struct survey, 1);
	const struct perf_event_header *header;
	int result;

	survey->saved = saved;
	survey->info = saved->source.info;
	survey->gaps = gaps;
	survey->floor = survey->info->first_time = G_MAXUINT64;
	while ((result = perf_records__next(records, &header)) > 0) {
		result = survey_record(survey, header);
		if (result)
			return result;
	}
	conclude(survey);
	return result;
}
