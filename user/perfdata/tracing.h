/* SPDX-License-Identifier: GPL-2.0 */
/* The tracing data of a perf.data: the tracefs files that explain tracepoints' records. */
#pragma once

#include "perfdata/bytes.h"

struct perf_format {
	char *system;
	char *text;
};

struct perf_tracing {
	u32 page_size;
	char *header_page;
	char *printk_formats;
	GPtrArray *formats; /* of struct perf_format */
};

void perf_tracing__init(struct perf_tracing *tracing);
void perf_tracing__clear(struct perf_tracing *tracing);
/* Takes over both strings. */
void perf_tracing__add_format(struct perf_tracing *tracing, char *system, char *text);

int perf_tracing__read(struct perf_tracing *tracing, struct cursor *cursor);
void perf_tracing__write(const struct perf_tracing *tracing, GString *out);
