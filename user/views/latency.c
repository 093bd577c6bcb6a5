// SPDX-License-Identifier: GPL-2.0
#include "views/latency.h"

/* Each power of two is cut into 32 buckets; below 64 ns, each value has its own. */
#define STEP_BITS 5
#define STEPS (1U << STEP_BITS)

static u32 bucket_of(u64 ns)
{
	u32 shift = 63 - __builtin_clzll(ns | STEPS) - STEP_BITS;

	return shift * STEPS + (u32)(ns >> shift);
}

static u64 middle_of(u32 bucket)
{
	u32 shift = bucket < STEPS ? 0 : bucket / STEPS - 1;

	return ((u64)(bucket - shift * STEPS) << shift) + (1ULL << shift) / 2;
}

void latency__clear(struct latency *latency)
{
	g_free(latency->buckets);
}

static void widen(struct latency *latency, u32 bucket)
{
	u32 first = bucket / STEPS * STEPS, end = first + STEPS;
	u32 *buckets;

	if (latency->buckets) {
		first = MIN(first, latency->first_bucket);
		end = MAX(end, latency->first_bucket + latency->bucket_count);
	}
	buckets = g_new0(u32, end - first);
	if (latency->buckets)
		memcpy(buckets + (latency->first_bucket - first), latency->buckets,
		       latency->bucket_count * sizeof(u32));
	g_free(latency->buckets);
	latency->buckets = buckets;
	latency->first_bucket = first;
	latency->bucket_count = end - first;
}

bool latency__add(struct latency *latency, u64 start, u64 length, bool is_unfinished)
{
	u32 bucket = bucket_of(length);

	if (bucket - latency->first_bucket >= latency->bucket_count)
		widen(latency, bucket);
	latency->buckets[bucket - latency->first_bucket]++;
	latency->total += length;
	latency->unfinished += is_unfinished;
	if (latency->count++ && length <= latency->max)
		return false;
	latency->max = length;
	latency->max_start = start;
	return true;
}

u64 latency__percentile(const struct latency *latency, u32 percent)
{
	u64 rank = (latency->count * percent + 99) / 100, seen = 0;

	for (u32 i = 0; rank < latency->count && i < latency->bucket_count; i++) {
		seen += latency->buckets[i];
		if (seen >= rank)
			return MIN(middle_of(latency->first_bucket + i), latency->max);
	}
	return latency->max;
}

void table__add_latency_columns(struct table *table, const char *count_title,
				const char *total_title)
{
	table__add_column(table, "count", count_title, CELL_COUNT);
	table__add_column(table, "unfinished", "unfinished", CELL_COUNT)->is_rare = true;
	table__add_column(table, "total", total_title, CELL_DURATION);
	table__add_column(table, "p50", "p50", CELL_DURATION);
	table__add_column(table, "p99", "p99", CELL_DURATION);
	table__add_column(table, "max", "max", CELL_DURATION);
	table__add_column(table, "max_at", "max at", CELL_TIME);
}

void table__put_latency(struct table *table, const struct latency *latency)
{
	bool any = latency->count;

	table__put_number(table, latency->count);
	table__put_number(table, latency->unfinished);
	table__put_number(table, latency->total);
	table__put_number_if(table, any, latency__percentile(latency, 50));
	table__put_number_if(table, any, latency__percentile(latency, 99));
	table__put_number_if(table, any, latency->max);
	table__put_number_if(table, any, latency->max_start);
	if (any)
		table__offer_moment(table, latency->max_start, latency->max_start + latency->max);
}

void table__put_latency_histogram(struct table *table, const struct latency *latency)
{
	u64 octaves[HISTOGRAM_BUCKETS] = {};

	if (!latency->count) {
		table__put_nothing(table);
		return;
	}
	for (u32 i = 0; i < latency->bucket_count; i++) {
		u32 octave = g_bit_storage(middle_of(latency->first_bucket + i)) - 1;

		octaves[MIN(octave, HISTOGRAM_BUCKETS - 1)] += latency->buckets[i];
	}
	table__put_histogram(table, octaves);
}

static void free_latency(void *latency)
{
	latency__clear(latency);
	g_free(latency);
}

struct latency *latency__new(struct pass *pass)
{
	return pass__own(pass, g_new0(struct latency, 1), free_latency);
}

static void clear_timed(void *item)
{
	latency__clear(&((struct timed *)item)->latency);
}

struct tally *timed_tally__new(struct pass *pass, size_t item_size)
{
	return tally__new(pass, item_size, clear_timed);
}
