// SPDX-License-Identifier: GPL-2.0
#include "base/units.h"

#include <stdio.h>

/* Tables list the printed units first, largest to smallest, down to a scale of 1. */
struct unit {
	const char *name;
	u64 scale;
};

static const struct unit size_units[] = {
	{ "T", 1024 * GIB }, { "G", GIB },   { "M", MIB },	    { "K", KIB },
	{ "B", 1 },	     { "", 1 },	     { "TB", 1024 * GIB },  { "GB", GIB },
	{ "MB", MIB },	     { "KB", KIB },  { "TiB", 1024 * GIB }, { "GiB", GIB },
	{ "MiB", MIB },	     { "KiB", KIB }, { NULL, 0 },
};

static const struct unit time_units[] = {
	{ "d", 86400 * NSEC_PER_SEC },
	{ "h", 3600 * NSEC_PER_SEC },
	{ "min", 60 * NSEC_PER_SEC },
	{ "s", NSEC_PER_SEC },
	{ "ms", NSEC_PER_MSEC },
	{ "us", NSEC_PER_USEC },
	{ "ns", 1 },
	{ "m", 60 * NSEC_PER_SEC },
	{ "sec", NSEC_PER_SEC },
	{ "µs", NSEC_PER_USEC },
	{ NULL, 0 },
};

static bool parse_scaled(const char *text, const struct unit *unit, u64 *ret)
{
	g_autofree char *copy = g_strstrip(g_strdup(text));
	char *suffix = copy + strspn(copy, "0123456789.");
	g_autofree char *number = g_strndup(copy, suffix - copy);
	char *end;
	double value = g_ascii_strtod(number, &end);

	if (end == number || *end)
		return false;
	g_strchug(suffix);
	while (unit->name && g_ascii_strcasecmp(suffix, unit->name))
		unit++;
	if (!unit->name && (value != 0 || *suffix))
		return false;
	value *= (double)unit->scale;
	if (value >= 0x1p62)
		return false;
	*ret = (u64)__builtin_round(value);
	return true;
}

int parse_size(const char *text, u64 *ret_bytes)
{
	if (!parse_scaled(text, size_units, ret_bytes))
		return fail_usage("'%s' is not a size; write it like 512K, 256M or 2G", text);
	return 0;
}

int parse_duration(const char *text, u64 *ret_ns)
{
	if (!parse_scaled(text, time_units, ret_ns))
		return fail_usage(
			"'%s' is not a duration; write it like 500us, 5ms, 30s, 10m or 2h", text);
	return 0;
}

static struct short_text format_scaled(u64 amount, const struct unit *unit)
{
	struct short_text out;
	double value;
	int decimals;

	while (unit->scale > 1 && amount < unit->scale)
		unit++;
	value = (double)amount / (double)unit->scale;
	decimals = value < 10 ? 2 : value < 100;
	snprintf(out.text, sizeof(out.text), "%.*f%s", amount % unit->scale ? decimals : 0, value,
		 unit->name);
	return out;
}

struct short_text format_size(u64 bytes)
{
	return format_scaled(bytes, size_units);
}

struct short_text format_duration(u64 ns)
{
	return format_scaled(ns, time_units);
}

struct short_text format_count(u64 count)
{
	struct short_text out = { "" };
	char digits[21];
	int length = snprintf(digits, sizeof(digits), "%llu", count);
	char *to = out.text;

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*to++ = ',';
		*to++ = digits[i];
	}
	return out;
}
