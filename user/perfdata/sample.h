/* SPDX-License-Identifier: GPL-2.0 */
/* Samples, and the trailer that tells when and where any other record of the kernel's was made. */
#pragma once

#include "perfdata/bytes.h"

/* What every sample that we write begins with, and so what every trailer holds. */
#define PERF_WRITTEN_SAMPLE_TYPE                                                        \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)
/* What a sample that we write may have besides. */
#define PERF_OPTIONAL_SAMPLE_TYPE \
	(PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK)

struct perf_trailer {
	s32 pid;
	s32 tid;
	u64 time;
	u64 cpu;
	u64 id;
};

struct perf_sample {
	s32 pid;
	s32 tid;
	u64 time;
	u32 cpu;
	u32 raw_size;
	u32 stack_size;
	u32 branch_count;
	u64 ip;
	u64 addr;
	u64 period;
	u64 cgroup;
	const u8 *raw;
	const u64 *stack;
	const struct perf_branch_entry *branches;
};

/* In 8-byte words: from the start of a sample's body, and back from the end of other records. */
struct perf_id_position {
	int in_sample; /* -1 if there is no id */
	int in_trailer;
};

struct perf_id_position perf_id_position(const struct perf_event_attr *attr);

/* Takes the trailer off the end of `body`, which is marked as overrun if it is too short. */
void perf_trailer__read(const struct perf_event_attr *attr, struct cursor *body,
			struct perf_trailer *ret);

/* These two take a copy, so that the caller's cursor can stay in registers. */
struct cursor perf_sample__skip_counters(const struct perf_event_attr *attr, struct cursor body);
struct cursor perf_sample__read_tail(const struct perf_event_attr *attr, struct cursor body,
				     struct perf_sample *sample);

/* The attr has PERF_SAMPLE_TID and PERF_SAMPLE_TIME. False if the record is too short. */
static inline __attribute__((always_inline)) bool
perf_sample__read(const struct perf_event_attr *attr, const struct perf_event_header *record,
		  struct perf_sample *ret)
{
	struct cursor body = cursor__over_body(record);
	u64 type = attr->sample_type;

	if (type & PERF_SAMPLE_IDENTIFIER)
		cursor__u64(&body);
	ret->ip = type & PERF_SAMPLE_IP ? cursor__u64(&body) : 0;
	ret->pid = (s32)cursor__u32(&body);
	ret->tid = (s32)cursor__u32(&body);
	ret->time = cursor__u64(&body);
	ret->addr = type & PERF_SAMPLE_ADDR ? cursor__u64(&body) : 0;
	if (type & PERF_SAMPLE_ID)
		cursor__u64(&body);
	if (type & PERF_SAMPLE_STREAM_ID)
		cursor__u64(&body);
	ret->cpu = type & PERF_SAMPLE_CPU ? (u32)cursor__u64(&body) : 0;
	ret->period = type & PERF_SAMPLE_PERIOD ? cursor__u64(&body) : attr->sample_period;
	if (type & PERF_SAMPLE_READ)
		body = perf_sample__skip_counters(attr, body);

	ret->stack = NULL;
	ret->raw = NULL;
	ret->branches = NULL;
	ret->stack_size = ret->raw_size = ret->branch_count = 0;
	ret->cgroup = 0;
	if (type & PERF_SAMPLE_CALLCHAIN) {
		u64 count = cursor__u64(&body);

		ret->stack_size = count;
		ret->stack = count ? cursor__take(&body, count, sizeof(u64)) : NULL;
	}
	if (type & PERF_SAMPLE_RAW) {
		ret->raw_size = cursor__u32(&body);
		ret->raw = cursor__take(&body, ret->raw_size, 1);
	}
	if (type & (PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_CGROUP)) {
		struct perf_sample tail = {};

		body = perf_sample__read_tail(attr, body, &tail);
		ret->branches = tail.branches;
		ret->branch_count = tail.branch_count;
		ret->cgroup = tail.cgroup;
	}
	return !body.overrun;
}

/* The size of the record that perf_sample__write() makes. It may exceed what a record can hold. */
static inline size_t perf_sample__size(u64 type, const struct perf_sample *sample)
{
	size_t size = sizeof(struct perf_event_header) + 6 * sizeof(u64);

	if (type & PERF_SAMPLE_ADDR)
		size += sizeof(u64);
	if (type & PERF_SAMPLE_CALLCHAIN)
		size += sizeof(u64) + sample->stack_size * sizeof(u64);
	if (type & PERF_SAMPLE_RAW)
		size += round_up(sizeof(u32) + sample->raw_size, sizeof(u64));
	if (type & PERF_SAMPLE_BRANCH_STACK)
		size += sizeof(u64) + sample->branch_count * sizeof(*sample->branches);
	return size;
}

static inline u8 *put_u64(u8 *at, u64 value)
{
	return mempcpy(at, &value, sizeof(value));
}

static inline u8 *put_u32(u8 *at, u32 value)
{
	return mempcpy(at, &value, sizeof(value));
}

static inline u8 *put_bytes(u8 *at, const void *bytes, size_t size)
{
	return size ? mempcpy(at, bytes, size) : at;
}

/* Writes the body. `type` is PERF_WRITTEN_SAMPLE_TYPE and any of PERF_OPTIONAL_SAMPLE_TYPE. */
static inline void perf_sample__write(u64 type, u64 id, const struct perf_sample *sample, u8 *at)
{
	at = put_u64(at, id);
	at = put_u64(at, sample->ip);
	at = put_u32(at, sample->pid);
	at = put_u32(at, sample->tid);
	at = put_u64(at, sample->time);
	if (type & PERF_SAMPLE_ADDR)
		at = put_u64(at, sample->addr);
	at = put_u64(at, sample->cpu);
	at = put_u64(at, sample->period);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		at = put_u64(at, sample->stack_size);
		at = put_bytes(at, sample->stack, sample->stack_size * sizeof(u64));
	}
	if (type & PERF_SAMPLE_RAW) {
		size_t padded = round_up(sizeof(u32) + sample->raw_size, sizeof(u64));

		put_u64(at + padded - sizeof(u64), 0);
		put_bytes(put_u32(at, padded - sizeof(u32)), sample->raw, sample->raw_size);
		at += padded;
	}
	if (type & PERF_SAMPLE_BRANCH_STACK) {
		at = put_u64(at, sample->branch_count);
		put_bytes(at, sample->branches, sample->branch_count * sizeof(*sample->branches));
	}
}
