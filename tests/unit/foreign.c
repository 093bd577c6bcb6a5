// SPDX-License-Identifier: GPL-2.0
#include "foreign.h"

#include <zstd.h>

#include "perfdata/header.h"

GString *foreign__new(void)
{
	OWNED(perf_header) struct perf_header *header = perf_header__new();
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = 1000,
		.sample_type = PERF_WRITTEN_SAMPLE_TYPE,
		.sample_id_all = true,
	};
	struct perf_attr *added = perf_header__add_attr(header, &attr);
	GString *file = g_string_new(NULL);

	g_array_append_val(added->ids, (u64){ FOREIGN_ID });
	added->name = g_strdup("cpu-clock:pppH");
	perf_header__add_object(header, "/bin/child",
				&(struct perf_object){ .build_id = { -1, { 0xb1 }, .size = 16 } });
	header->is_pipe = true;
	perf_header__write_front(header, file);
	return file;
}

void foreign__add_sample(GString *file, u64 time, u32 cpu, s32 tid)
{
	struct perf_sample sample = { tid, tid, time, cpu, .period = 1000 };
	u8 body[128];

	perf_sample__write(PERF_WRITTEN_SAMPLE_TYPE, FOREIGN_ID, &sample, body);
	append_record(file,
		      &(struct record_parts){
			      .type = PERF_RECORD_SAMPLE,
			      .body = body,
			      .body_size = perf_sample__size(PERF_WRITTEN_SAMPLE_TYPE, &sample) -
					   sizeof(struct perf_event_header) });
}

void foreign__add_record(GString *file, u64 time, u32 cpu, struct record_parts parts)
{
	struct perf_trailer trailer = { .time = time, .cpu = cpu, .id = FOREIGN_ID };

	parts.trailer = &trailer;
	parts.trailer_size = sizeof(trailer);
	append_record(file, &parts);
}

void foreign__add_compressed(GString *file, const GString *records, u32 type, size_t piece)
{
	size_t size = ZSTD_compressBound(records->len);
	g_autofree u8 *packed = g_malloc(size);

	size = ZSTD_compress(packed, size, records->str, records->len, 1);
	for (size_t done = 0; done < size; done += piece) {
		struct perf_event_header header = { .type = type };
		size_t start = file->len;

		piece = MIN(piece, size - done);
		append_bytes(file, &header, sizeof(header));
		if (type == PERF_RECORD_COMPRESSED_PADDED)
			append_value(file, u64, piece);
		append_bytes(file, packed + done, piece);
		if (type == PERF_RECORD_COMPRESSED_PADDED)
			append_padding(file, start);
		header.size = file->len - start;
		memcpy(file->str + start, &header, sizeof(header));
		append_record(file, &(struct record_parts){ .type = PERF_RECORD_FINISHED_ROUND });
	}
}

#define RECORD(kind, flags, fields, ...)                     \
	((struct record_parts){ .type = PERF_RECORD_##kind,  \
				.misc = (flags),             \
				.body = &(fields),           \
				.body_size = sizeof(fields), \
				__VA_ARGS__ })

void foreign__add_life(GString *file)
{
	struct perf_mmap mapped = { 20, 20, .start = 4096, .length = 8192, .inode = 5 };
	struct perf_comm parent = { 10, 10 }, child = { 20, 20 };
	struct perf_fork fork = { 20, 10, 20, 10, 0 };
	struct perf_lost lost = { FOREIGN_ID, 9 };

	/* CPU 1's buffer comes first, although all of it is later. */
	foreign__add_sample(file, 300, 1, 20);
	foreign__add_record(file, 400, 1,
			    RECORD(COMM, PERF_RECORD_MISC_COMM_EXEC, child, .text = "child"));
	foreign__add_record(file, 400, 1,
			    RECORD(MMAP2, PERF_RECORD_MISC_USER, mapped, .text = "/bin/child"));
	foreign__add_record(file, 400, 1,
			    RECORD(MMAP2, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_DATA,
				   mapped, .text = "/data"));
	foreign__add_sample(file, 500, 1, 20);
	foreign__add_record(file, 600, 1, RECORD(LOST, 0, lost));
	foreign__add_record(file, 700, 1, RECORD(EXIT, 0, fork));
	foreign__add_sample(file, 800, 1, 20);
	foreign__add_sample(file, 100, 0, 10);
	foreign__add_record(file, 200, 0, RECORD(FORK, 0, fork));
	/* As with --tail-synthesize. */
	foreign__add_record(file, 0, 0, RECORD(FORK, PERF_RECORD_MISC_FORK_EXEC, fork));
	foreign__add_record(file, 0, 0, RECORD(COMM, 0, parent, .text = "parent"));
}
