/* SPDX-License-Identifier: GPL-2.0 */
/* Sizes, durations and counts as people type and read them. */
#pragma once

#include "base/base.h"

/* "256M", "1.5g", "64KiB", "4096": powers of 1024. */
int parse_size(const char *text, u64 *ret_bytes);
/* "5ms", "1.5s", "10m", "2h", "7d". The unit is required, except for 0. */
int parse_duration(const char *text, u64 *ret_ns);

/* Returned by value, so that several fit in one printf: format_size(bytes).text */
struct short_text {
	char text[32];
};

struct short_text format_size(u64 bytes);  /* 1.5M, which parse_size() accepts */
struct short_text format_duration(u64 ns); /* 12.3ms, which parse_duration() accepts */
struct short_text format_count(u64 count); /* 1,234,567 */
