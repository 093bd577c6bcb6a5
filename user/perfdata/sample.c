// SPDX-License-Identifier: GPL-2.0
#include "perfdata/sample.h"

/* Newer than the oldest linux/perf_event.h that we build with. */
#define BRANCH_COUNTERS (1ULL << 19)

static int count_bits(u64 bits, u64 mask)
{
	return __builtin_popcountll(bits & mask);
}

struct perf_id_position perf_id_position(const struct perf_event_attr *attr)
{
	u64 type = attr->sample_type;

	if (type & PERF_SAMPLE_IDENTIFIER)
		return (struct perf_id_position){ 0, 1 };
	if (!(type & PERF_SAMPLE_ID))
		return (struct perf_id_position){ -1, -1 };
	return (struct perf_id_position){
		count_bits(type,
			   PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR),
		count_bits(type, PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU),
	};
}

void perf_trailer__read(const struct perf_event_attr *attr, struct cursor *body,
			struct perf_trailer *ret)
{
	u64 type = attr->sample_type, ids = PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID;
	size_t size =
		sizeof(u64) * count_bits(type, PERF_SAMPLE_TID | PERF_SAMPLE_TIME | ids |
						       PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER);
	struct cursor trailer;

	*ret = (struct perf_trailer){ 0 };
	if (!attr->sample_id_all)
		return;
	if (size > cursor__left(body)) {
		body->overrun = true;
		return;
	}
	body->end -= size;
	trailer = cursor__over(body->end, size);
	ret->pid = (s32)cursor__u32(&trailer);
	ret->tid = (s32)cursor__u32(&trailer);
	ret->time = cursor__u64(&trailer);
	cursor__take(&trailer, count_bits(type, ids), sizeof(u64));
	if (type & PERF_SAMPLE_CPU)
		ret->cpu = cursor__u32(&trailer);
}

struct cursor perf_sample__skip_counters(const struct perf_event_attr *attr, struct cursor body)
{
	u64 format = attr->read_format;
	u64 counters = format & PERF_FORMAT_GROUP ? cursor__u64(&body) : 1;

	cursor__take(
		&body,
		count_bits(format, PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING),
		sizeof(u64));
	cursor__take(&body, counters,
		     sizeof(u64) * (1 + count_bits(format, PERF_FORMAT_ID | PERF_FORMAT_LOST)));
	return body;
}

static void skip_registers(struct cursor *body, u64 mask)
{
	if (cursor__u64(body) != PERF_SAMPLE_REGS_ABI_NONE)
		cursor__take(body, __builtin_popcountll(mask), sizeof(u64));
}

static void read_branches(const struct perf_event_attr *attr, struct cursor *body,
			  struct perf_sample *sample)
{
	u64 count = cursor__u64(body);

	if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
		cursor__u64(body);
	body->overrun |= (uintptr_t)body->at % sizeof(u64) != 0;
	sample->branch_count = count;
	sample->branches = cursor__take(body, count, sizeof(*sample->branches));
	if (attr->branch_sample_type & BRANCH_COUNTERS)
		cursor__take(body, count, sizeof(u64));
}

struct cursor perf_sample__read_tail(const struct perf_event_attr *attr, struct cursor body,
				     struct perf_sample *sample)
{
	u64 type = attr->sample_type;

	if (type & PERF_SAMPLE_BRANCH_STACK)
		read_branches(attr, &body, sample);
	if (!(type & PERF_SAMPLE_CGROUP))
		return body;
	if (type & PERF_SAMPLE_REGS_USER)
		skip_registers(&body, attr->sample_regs_user);
	if (type & PERF_SAMPLE_STACK_USER) {
		u64 size = cursor__u64(&body);

		cursor__take(&body, size, 1);
		cursor__take(&body, size != 0, sizeof(u64));
	}
	cursor__take(&body,
		     count_bits(type, PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC |
					      PERF_SAMPLE_TRANSACTION),
		     sizeof(u64));
	if (type & PERF_SAMPLE_REGS_INTR)
		skip_registers(&body, attr->sample_regs_intr);
	if (type & PERF_SAMPLE_PHYS_ADDR)
		cursor__u64(&body);
	sample->cgroup = cursor__u64(&body);
	return body;
}
