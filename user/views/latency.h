/* SPDX-License-Identifier: GPL-2.0 */
/* Durations summed up in bounded memory: exact count, total and maximum; percentiles to 1.6%. */
#pragma once

#include "views/tally.h"

/* Starts as zeros. */
struct latency {
	u64 count;
	u64 unfinished; /* of `count`; they are counted as far as they got */
	u64 total;
	u64 max;
	u64 max_start;
	/* Only the range of buckets that was hit exists. */
	u32 *buckets;
	u32 first_bucket;
	u32 bucket_count;
};

/* One that is freed with the pass. */
struct latency *latency__new(struct pass *pass);
void latency__clear(struct latency *latency);
/* Gives whether it is the longest so far. */
bool latency__add(struct latency *latency, u64 start, u64 length, bool is_unfinished);
u64 latency__percentile(const struct latency *latency, u32 percent);

static inline bool latency__add_interval(struct latency *latency, const struct interval *interval)
{
	return latency__add(latency, interval->start, interval__length(interval),
			    interval->is_unfinished);
}

/* count, unfinished, total, p50, p99, max and max_at */
void table__add_latency_columns(struct table *table, const char *count_title,
				const char *total_title);
/* Also offers the longest as the table's moment. */
void table__put_latency(struct table *table, const struct latency *latency);
void table__put_latency_histogram(struct table *table, const struct latency *latency);

/* The first member of a tally's item that has one latency. */
struct timed {
	struct tally_key key;
	struct latency latency;
};

struct tally *timed_tally__new(struct pass *pass, size_t item_size);
