/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file from perf record has no summary and is not in time order. So a first pass (saved_survey.c)
 * counts, and notes how far back time reaches in each batch of records; the second (saved_perf.c)
 * then holds only those records that a later one may still precede.
 */
#pragma once

#include "stream/saved_file.h"

#define BATCH_RECORDS 4096

/* A record of a kind that becomes an event, or adds to the trace's info. */
struct kernel_record {
	const struct perf_event_header *header;
	const struct saved_attr *attr;
	u64 time; /* 0 for what perf made up from /proc */
	u32 cpu;
	struct perf_sample sample; /* for a sample */
	struct cursor body;	   /* for any other, without its trailer */
};

int saved__parse_side_record(struct saved *saved, struct kernel_record *record);

/* Gives 1, 0 if the record is of no use to us, or an error. */
static inline __attribute__((always_inline)) int
saved__parse_record(struct saved *saved, const struct perf_event_header *header,
		    struct kernel_record *ret)
{
	ret->header = header;
	ret->body = cursor__over_body(header);
	if (header->type != PERF_RECORD_SAMPLE)
		return saved__parse_side_record(saved, ret);
	ret->attr = saved__parse_sample(saved, header, &ret->sample);
	if (!ret->attr)
		return -EBADMSG;
	ret->time = ret->sample.time;
	ret->cpu = ret->sample.cpu;
	return ret->attr->type != NULL;
}

/* Of a PERF_RECORD_MMAP or MMAP2, into saved->mapping. Gives the record's own fields. */
struct perf_mmap saved__read_mapping(struct saved *saved, struct kernel_record *record);

/* Whether the second pass wants the record. */
static inline bool kernel_record__is_event(const struct kernel_record *record)
{
	u16 misc = record->header->misc;

	switch (record->header->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER &&
		       !(misc & PERF_RECORD_MISC_MMAP_DATA);
	case PERF_RECORD_LOST_SAMPLES:
	case PERF_RECORD_CGROUP:
		return false;
	default:
		return true;
	}
}

/* Fills saved->floors and what the header does not tell of the trace's info. */
int saved__survey(struct saved *saved);
