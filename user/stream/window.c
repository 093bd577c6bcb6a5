// SPDX-License-Identifier: GPL-2.0
#include "stream/window.h"

#include <stdlib.h>

#include "base/units.h"
#include "stream/clock.h"

#define DEFAULT_WITHIN NSEC_PER_SEC
#define FRACTION_DIGITS 9
#define MICROSECOND_DIGITS 6

/* Wide enough that no sum of times and offsets, however absurd, overflows. */
typedef __int128 wide_time;

#define FRACTION "(?:[.,](?<fraction>\\d{1,9}))?"
#define SECONDS_FORM "(?<epoch>@)?(?<seconds>\\d{1,10})" FRACTION
#define DATE "(?<year>\\d{4})-(?<month>\\d\\d?)-(?<day>\\d\\d?)"
#define TIME_OF_DAY "(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)" FRACTION ")?"
#define ZONE "(?<zone>Z|UTC|[+-]\\d\\d(?::?\\d\\d)?)"
#define WALL_FORM "(?=.)(?:" DATE "(?:T|\\s+|$))?(?:" TIME_OF_DAY "\\s*" ZONE "?)?"
#define AGO_FORM "(?:-(?<before>.+)|(?<ago>.+?)\\s+ago)"

/* NULL unless `form` matches all of the text. */
static GMatchInfo *match_form(const char *form, const char *text)
{
	g_autofree char *whole = g_strconcat("^", form, "$", NULL);
	g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	return g_regex_match(regex, text, 0, &match) ? g_steal_pointer(&match) : NULL;
}

/* NULL if that part is absent. */
static char *fetch_text(const GMatchInfo *match, const char *name)
{
	g_autofree char *text = g_match_info_fetch_named(match, name);

	return text && *text ? g_steal_pointer(&text) : NULL;
}

static s64 fetch_number(const GMatchInfo *match, const char *name, s64 otherwise)
{
	g_autofree char *digits = fetch_text(match, name);

	return digits ? strtoll(digits, NULL, 10) : otherwise;
}

/* `show` and perf cut times to microseconds, so as an end such a time includes all that it stands
 * for. */
static u64 fetch_nanoseconds(const GMatchInfo *match, bool is_end)
{
	g_autofree char *digits = fetch_text(match, "fraction");
	size_t count = digits ? strlen(digits) : 0;
	u64 value = fetch_number(match, "fraction", 0);

	for (size_t i = count; i < FRACTION_DIGITS; i++)
		value = value * 10 + (is_end && count >= MICROSECOND_DIGITS ? 9 : 0);
	return value;
}

/* On the date that was typed, or else on that of `day`. False if there is no such time. */
static bool time_on_day(const GMatchInfo *match, GDateTime *day, wide_time *ret)
{
	g_autoptr(GDateTime) time = g_date_time_new(
		g_date_time_get_timezone(day),
		(int)fetch_number(match, "year", g_date_time_get_year(day)),
		(int)fetch_number(match, "month", g_date_time_get_month(day)),
		(int)fetch_number(match, "day", g_date_time_get_day_of_month(day)),
		(int)fetch_number(match, "hour", 0), (int)fetch_number(match, "minute", 0),
		(double)fetch_number(match, "second", 0));

	*ret = time ? (wide_time)g_date_time_to_unix(time) * NSEC_PER_SEC : 0;
	return time;
}

static GTimeZone *fetch_zone(const GMatchInfo *match)
{
	g_autofree char *zone = fetch_text(match, "zone");

	if (!zone)
		return g_time_zone_new_local();
	return g_ascii_isalpha(*zone) ? g_time_zone_new_utc() : g_time_zone_new_identifier(zone);
}

/* A time without a date is on the day that puts it nearest to the trace, and then on the latest. */
static bool parse_wall_time(const GMatchInfo *match, const struct trace_info *info, u64 nanoseconds,
			    wide_time *ret)
{
	wide_time first = (wide_time)info->first_time + info->wall_offset;
	wide_time last = (wide_time)info->last_time + info->wall_offset, nearest = -1;
	g_autoptr(GDateTime) utc_end = g_date_time_new_from_unix_utc((s64)(last / NSEC_PER_SEC));
	g_autoptr(GTimeZone) zone = fetch_zone(match);
	g_autoptr(GDateTime) end = zone && utc_end ? g_date_time_to_timezone(utc_end, zone) : NULL;

	for (int days = 1; end && days >= -1; days--) {
		g_autoptr(GDateTime) day = g_date_time_add_days(end, days);
		wide_time time, distance;

		if (!time_on_day(match, day, &time))
			continue;
		time += nanoseconds;
		distance = MAX(MAX(first - time, time - last), 0);
		if (nearest < 0 || distance < nearest) {
			nearest = distance;
			*ret = time;
		}
	}
	return nearest >= 0;
}

static bool parse_time_ago(const GMatchInfo *match, wide_time *ret)
{
	g_autofree char *text = fetch_text(match, "ago") ?: fetch_text(match, "before");
	u64 duration;

	if (parse_duration(text, &duration))
		return false;
	*ret = (wide_time)g_get_real_time() * NSEC_PER_USEC - duration;
	return true;
}

static int parse_time(const char *typed, const struct trace_info *info, bool is_end, wide_time *ret)
{
	g_autofree char *text = g_strstrip(g_strdup(typed));
	g_autoptr(GMatchInfo) seconds = match_form(SECONDS_FORM, text);
	g_autoptr(GMatchInfo) wall = match_form(WALL_FORM, text);
	g_autoptr(GMatchInfo) ago = match_form(AGO_FORM, text);

	if (seconds) {
		*ret = (wide_time)fetch_number(seconds, "seconds", 0) * NSEC_PER_SEC +
		       fetch_nanoseconds(seconds, is_end);
		if (*text != '@')
			return 0;
	} else if (wall ? !parse_wall_time(wall, info, fetch_nanoseconds(wall, is_end), ret)
			: !ago || !parse_time_ago(ago, ret)) {
		return fail_usage(
			"'%s' is not a time; write it like 14:03:07.25, '2027-01-02 14:03', '10m ago', or as seconds on the trace's clock",
			typed);
	}
	if (!info->has_wall_clock)
		return fail_usage(
			"this trace has no wall clock to find '%s' on; give seconds, from %s to %s",
			typed, format_timestamp(info, info->first_time).text,
			format_timestamp(info, info->last_time).text);
	*ret -= info->wall_offset;
	return 0;
}

/* The latest mark with that text, or for "trigger" the latest trigger. */
static int find_note(const char *text, const struct trace_info *info, const struct note **ret)
{
	bool wants_trigger = g_str_equal(text, "trigger");
	const struct note *mark = NULL, *trigger = NULL, *latest = NULL;

	for_each_item(struct note, note, info->notes) {
		if (g_str_equal(note->text, text))
			mark = note;
		if (!note->is_trigger)
			latest = note;
		else if (wants_trigger)
			trigger = note;
	}
	*ret = trigger ?: mark;
	if (*ret)
		return 0;
	if (wants_trigger)
		return fail(ENOENT, "no trigger has fired in this trace");
	if (!latest)
		return fail(ENOENT, "this trace has no marks, so none reads '%s'", text);
	return fail(ENOENT, "no mark reads '%s'; the latest reads '%s'", text, latest->text);
}

static int select_around(const struct selection *selection, const struct trace_info *info,
			 wide_time *from, wide_time *until)
{
	u64 within = DEFAULT_WITHIN;
	const struct note *note;
	int err;

	if (selection->last || selection->since || selection->until)
		return fail_usage(
			"--around does not go with --last, --since or --until; widen it with --within");
	err = selection->within ? parse_duration(selection->within, &within) : 0;
	err = err ?: find_note(selection->around, info, &note);
	if (err)
		return err;
	/* A trigger fires at the end of the wait that it measured. */
	*from = (wide_time)note->time - note->value - within;
	*until = (wide_time)note->time + within;
	return 0;
}

static int select_between(const struct selection *selection, const struct trace_info *info,
			  wide_time *from, wide_time *until)
{
	u64 last = 0;
	int err = 0;

	if (selection->within)
		return fail_usage("--within needs --around");
	if (selection->last && selection->since)
		return fail_usage("--last and --since both say where to begin; give one");
	if (selection->since)
		err = parse_time(selection->since, info, false, from);
	if (!err && selection->until)
		err = parse_time(selection->until, info, true, until);
	if (!err && selection->last)
		err = parse_duration(selection->last, &last);
	if (err)
		return err;
	if (selection->last)
		*from = MIN(*until, info->last_time) - last;
	if (selection->since && selection->until && *from > *until)
		return fail_usage("--since %s is later than --until %s", selection->since,
				  selection->until);
	return 0;
}

int window__select(const struct selection *selection, const struct trace_info *info,
		   struct window *ret)
{
	wide_time from = 0, until = G_MAXUINT64;
	int err = selection->around ? select_around(selection, info, &from, &until)
				    : select_between(selection, info, &from, &until);

	ret->from = CLAMP(from, 0, (wide_time)G_MAXUINT64);
	ret->until = CLAMP(until, 0, (wide_time)G_MAXUINT64);
	return err;
}
