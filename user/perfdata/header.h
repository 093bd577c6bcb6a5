/* SPDX-License-Identifier: GPL-2.0 */
/* All of a perf.data but its records, in the file layout or the pipe layout. */
#pragma once

#include "perfdata/tracing.h"

struct perf_attr {
	struct perf_event_attr attr;
	char *name;  /* NULL if the file has none */
	GArray *ids; /* of u64; records name their event by one of these */
};

struct perf_object {
	bool is_kernel;
	struct perf_build_id build_id;
};

/* Strings are NULL, and numbers 0, for what a file leaves out. */
struct perf_header {
	bool is_pipe;
	struct perf_section data;
	GPtrArray *attrs; /* of struct perf_attr */
	struct perf_tracing tracing;
	GHashTable *objects; /* path to struct perf_object */
	char *host;
	char *kernel_release;
	char *arch;
	u32 possible_cpus;
	u32 online_cpus;
	struct perf_clock_data clock;
	/* Only written. */
	u64 first_time;
	u64 last_time;
};

struct perf_header *perf_header__new(void);
void perf_header__free(struct perf_header *header);
DEFINE_OWNED(perf_header)

struct perf_attr *perf_header__add_attr(struct perf_header *header,
					const struct perf_event_attr *attr);
void perf_header__add_object(struct perf_header *header, const char *path,
			     const struct perf_object *object);
/* `record` is a PERF_RECORD_BUILD_ID, or an entry of that feature. */
int perf_header__read_build_id(struct perf_header *header, const struct perf_event_header *record);

/* `fd` is a regular file whose perf.data begins at offset 0. */
int perf_header__read(int fd, struct perf_header **ret);

/*
 * What comes before the records. It sets data.offset, and has the same length whatever data.size
 * is, so a file's can be written again once that is known.
 */
void perf_header__write_front(struct perf_header *header, GString *out);
/* What follows the records in the file layout. */
void perf_header__write_back(const struct perf_header *header, GString *out);
