// SPDX-License-Identifier: GPL-2.0
#include "perfdata/records.h"

#include <zstd.h>

#include "perfdata/blocks.h"

/* Small enough to stay in a core's cache between unpacking and parsing. */
#define BUFFER_SIZE (256 * KIB)

/* All compressed records together are one zstd stream, and a record may span two of them. */
struct unpacker {
	ZSTD_DStream *stream;
	ZSTD_inBuffer input;
	bool may_have_more;
	/* While set, records.ready is the unpacked bytes, and `parked` the file's; else the
	 * reverse. */
	bool is_current;
	struct cursor parked;
	alignas(u64) u8 buffer[BUFFER_SIZE];
};

struct perf_records *perf_records__new(int fd, struct perf_section section)
{
	struct perf_records *records = g_new0(struct perf_records, 1);

	records->blocks = perf_blocks__new(fd, section);
	records->aligned = g_malloc(G_MAXUINT16);
	records->ready = cursor__over(records->aligned, 0);
	return records;
}

void perf_records__free(struct perf_records *records)
{
	if (!records)
		return;
	if (records->unpacker)
		ZSTD_freeDStream(records->unpacker->stream);
	g_free(records->unpacker);
	perf_blocks__free(records->blocks);
	g_free(records->aligned);
	g_free(records);
}

static bool is_unpacking(const struct perf_records *records)
{
	return records->unpacker && records->unpacker->is_current;
}

static void switch_buffers(struct perf_records *records)
{
	struct cursor ready = records->ready;

	records->ready = records->unpacker->parked;
	records->unpacker->parked = ready;
	records->unpacker->is_current = !records->unpacker->is_current;
}

static int read_more(struct perf_records *records)
{
	int result = perf_blocks__next(records->blocks, &records->ready);

	if (!result && (cursor__left(&records->ready) ||
			(records->unpacker && cursor__left(&records->unpacker->parked))))
		return fail(EBADMSG, "the file is cut short: it ends within a record");
	return result;
}

static int unpack_more(struct perf_records *records)
{
	struct unpacker *unpacker = records->unpacker;
	ZSTD_outBuffer output = { .dst = unpacker->buffer, .size = BUFFER_SIZE };
	size_t result;

	if (!unpacker->may_have_more) {
		switch_buffers(records);
		return 1;
	}
	output.pos = cursor__left(&records->ready);
	memmove(unpacker->buffer, records->ready.at, output.pos);
	result = ZSTD_decompressStream(unpacker->stream, &output, &unpacker->input);
	if (ZSTD_isError(result))
		return fail_damaged("its records do not decompress: %s", ZSTD_getErrorName(result));
	unpacker->may_have_more =
		output.pos == output.size || unpacker->input.pos < unpacker->input.size;
	records->ready = cursor__over(unpacker->buffer, output.pos);
	return 1;
}

static int begin_unpacking(struct perf_records *records, const struct perf_event_header *record)
{
	struct cursor body = cursor__over_body(record);
	u64 size =
		record->type == PERF_RECORD_COMPRESSED ? cursor__left(&body) : cursor__u64(&body);

	if (is_unpacking(records) || size > cursor__left(&body))
		return fail_damaged("a compressed record is malformed");
	if (!records->unpacker) {
		records->unpacker = g_new0(struct unpacker, 1);
		records->unpacker->stream = ZSTD_createDStream();
		records->unpacker->parked = cursor__over(records->unpacker->buffer, 0);
	}
	/* The unpacked records may need `aligned`, so the input is taken from where it was read. */
	records->unpacker->input =
		(ZSTD_inBuffer){ .src = records->ready.at - cursor__left(&body), .size = size };
	records->unpacker->may_have_more = true;
	switch_buffers(records);
	return 1;
}

/* Gives 1 and a record, or 0 if the next one is not all there. */
static int take_record(struct perf_records *records, const struct perf_event_header **ret)
{
	struct perf_event_header header;
	const void *record;

	if (cursor__left(&records->ready) < sizeof(header))
		return 0;
	memcpy(&header, records->ready.at, sizeof(header));
	if (!header.type || header.type > G_MAXUINT8 || header.size < sizeof(header) ||
	    (header.type < PERF_RECORD_FIRST_USER && header.size % sizeof(u64)))
		return fail_damaged("a record before offset %llu has type %u and size %u",
				    perf_blocks__offset(records->blocks), header.type, header.size);
	if (header.size > cursor__left(&records->ready))
		return 0;
	record = records->ready.at;
	records->ready.at += header.size;
	*ret = (uintptr_t)record % sizeof(u64) ? memcpy(records->aligned, record, header.size)
					       : record;
	return 1;
}

int perf_records__next_slowly(struct perf_records *records, const struct perf_event_header **ret)
{
	int result;

	do {
		result = take_record(records, ret);
		if (!result)
			result = is_unpacking(records) ? unpack_more(records) : read_more(records);
		else if (result > 0 && ((*ret)->type == PERF_RECORD_COMPRESSED ||
					(*ret)->type == PERF_RECORD_COMPRESSED_PADDED))
			result = begin_unpacking(records, *ret);
		else
			break;
	} while (result > 0);
	return result;
}
