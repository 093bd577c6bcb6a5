/* SPDX-License-Identifier: GPL-2.0 */
/* An event's time as people read it. A trace without a wall clock gives seconds on its own. */
#pragma once

#include "stream/info.h"

struct time_text {
	char text[48];
};

/* In the local time zone: "14:03:07.123456", or "5123.123456". */
struct time_text format_time_of_day(const struct trace_info *info, u64 time);
/* "2027-01-02 14:03:07.123456", or "5123.123456". */
struct time_text format_date_time(const struct trace_info *info, u64 time);
/* Exact, and one shell word: "2027-01-02T14:03:07.123456789+01:00", or "5123.123456789". */
struct time_text format_timestamp(const struct trace_info *info, u64 time);
/* RFC 3339 in UTC, always 30 characters: "2027-01-02T13:03:07.123456789Z"; or "". */
struct time_text format_utc(const struct trace_info *info, u64 time);
