// SPDX-License-Identifier: GPL-2.0
#include "stream/clock.h"

#include <stdio.h>
#include <time.h>

struct style {
	char after_date; /* 0 leaves the date out */
	bool is_exact;	 /* nanoseconds and the zone */
	bool is_utc;
};

static struct time_text format_styled(const struct trace_info *info, u64 time, struct style style)
{
	u64 shown = time + (info->has_wall_clock ? info->wall_offset : 0);
	time_t seconds = (time_t)(shown / NSEC_PER_SEC);
	u64 fraction = shown % NSEC_PER_SEC;
	struct time_text out;
	struct tm parts = {};
	char *end = out.text + sizeof(out.text), *at = out.text;

	if (!info->has_wall_clock) {
		at += snprintf(at, end - at, "%llu", shown / NSEC_PER_SEC);
	} else {
		(style.is_utc ? gmtime_r : localtime_r)(&seconds, &parts);
		if (style.after_date) {
			at += strftime(at, end - at, "%F", &parts);
			*at++ = style.after_date;
		}
		at += strftime(at, end - at, "%T", &parts);
	}
	at += snprintf(at, end - at, ".%0*llu", style.is_exact ? 9 : 6,
		       style.is_exact ? fraction : fraction / NSEC_PER_USEC);
	if (!info->has_wall_clock || !style.is_exact)
		return out;
	if (parts.tm_gmtoff) {
		int minutes = (int)ABS(parts.tm_gmtoff) / 60;

		snprintf(at, end - at, "%c%02d:%02d", parts.tm_gmtoff < 0 ? '-' : '+', minutes / 60,
			 minutes % 60);
	} else {
		g_strlcpy(at, "Z", end - at);
	}
	return out;
}

struct time_text format_time_of_day(const struct trace_info *info, u64 time)
{
	return format_styled(info, time, (struct style){ 0 });
}

struct time_text format_date_time(const struct trace_info *info, u64 time)
{
	return format_styled(info, time, (struct style){ .after_date = ' ' });
}

struct time_text format_timestamp(const struct trace_info *info, u64 time)
{
	return format_styled(info, time, (struct style){ .after_date = 'T', .is_exact = true });
}

struct time_text format_utc(const struct trace_info *info, u64 time)
{
	struct style style = { .after_date = 'T', .is_exact = true, .is_utc = true };

	return info->has_wall_clock ? format_styled(info, time, style) : (struct time_text){ "" };
}
