// SPDX-License-Identifier: GPL-2.0
#include "catalog/item.h"

#include "catalog/counter.h"

#define SEPARATORS " \t\r\n,"
#define MOST_PRECISE 3

void terms__merge(struct terms *terms, const struct terms *later)
{
	if (later->frequency || later->period) {
		terms->frequency = later->frequency;
		terms->period = later->period;
	}
	terms->stacks |= later->stacks;
	terms->precise = MAX(terms->precise, later->precise);
	terms->user |= later->user;
	terms->kernel |= later->kernel;
	terms->hypervisor |= later->hypervisor;
	terms->guest |= later->guest;
	terms->host |= later->host;
	terms->not_idle |= later->not_idle;
	terms->pinned |= later->pinned;
	terms->exclusive |= later->exclusive;
}

bool terms__need_sampling(const struct terms *terms)
{
	return terms->frequency || terms->period > 1 || terms->precise || terms->user ||
	       terms->kernel || terms->hypervisor || terms->guest || terms->host ||
	       terms->not_idle || terms->pinned || terms->exclusive;
}

static int parse_rate(const char *term, const char *value, u64 *ret)
{
	guint64 number;

	/* The kernel refuses a period whose top bit is set. */
	if (!value || !g_ascii_string_to_unsigned(value, 10, 1, G_MAXINT64, &number, NULL))
		return fail_usage("%s needs a whole number above 0, as in /%s=99/", term, term);
	*ret = number;
	return 0;
}

static int parse_stacks(const char *value, struct terms *terms)
{
	if (!value || g_str_equal(value, "fp"))
		terms->stacks = STACK_BOTH;
	else if (g_str_equal(value, "kernel"))
		terms->stacks = STACK_KERNEL;
	else if (g_str_equal(value, "user"))
		terms->stacks = STACK_USER;
	else
		return fail_usage("stacks follow frame pointers, and are chosen by /stacks/, "
				  "/stacks=kernel/ or /stacks=user/, not '%s'",
				  value);
	return 0;
}

static int parse_terms(const char *text, size_t length, struct terms *terms)
{
	g_autofree char *lower = g_ascii_strdown(text, length);
	char *rest = lower, *value;
	int err = 0;

	while (!err && (value = strsep(&rest, ","))) {
		char *term = strsep(&value, "=");

		term = g_strstrip(term);
		if (value)
			value = g_strstrip(value);
		if (g_str_equal(term, "freq"))
			err = parse_rate(term, value, &terms->frequency);
		else if (g_str_equal(term, "period"))
			err = parse_rate(term, value, &terms->period);
		else if (g_str_equal(term, "stacks") || g_str_equal(term, "call-graph"))
			err = parse_stacks(value, terms);
		else if (g_str_equal(term, "event") || g_str_equal(term, "umask"))
			err = fail_usage("give a PMU's event as a raw code, such as r003c");
		else if (*term || value)
			err = fail_usage("unknown term '%s'; there are freq, period and stacks",
					 term);
	}
	if (!err && terms->frequency && terms->period)
		return fail_usage("give freq or period, not both");
	return err;
}

static bool *find_modifier(struct terms *terms, char letter)
{
	static const char letters[] = "ukhGHIDe";
	bool *flags[] = { &terms->user, &terms->kernel,	  &terms->hypervisor, &terms->guest,
			  &terms->host, &terms->not_idle, &terms->pinned,     &terms->exclusive };
	const char *found = strchr(letters, letter);

	return found ? flags[found - letters] : NULL;
}

static int parse_modifiers(const char **cursor, struct terms *terms)
{
	const char *at = *cursor + (**cursor == ':');

	for (; *at && !strchr(SEPARATORS "/}", *at); at++) {
		bool *flag = find_modifier(terms, *at);

		if (flag)
			*flag = true;
		else if (*at != 'p')
			return fail_usage("unknown modifier '%c'; there are u k h G H I D e p",
					  *at);
		else if (++terms->precise > MOST_PRECISE)
			return fail_usage("an event is at most ':ppp' precise");
	}
	*cursor = at;
	return 0;
}

/* A colon joins a system and its event, but parts a sampled event from its modifiers. */
static size_t name_length(const char *text)
{
	size_t length = strcspn(text, SEPARATORS "/{}:");
	g_autofree char *head = g_ascii_strdown(text, length);

	if (text[length] != ':' || counter_find(head, NULL))
		return length;
	return length + 1 + strcspn(text + length + 1, SEPARATORS "/{}:");
}

static int parse_item(const char **cursor, GPtrArray *items)
{
	struct item *item = g_new0(struct item, 1);
	const char *at = *cursor, *end;
	size_t length;
	int err;

	g_ptr_array_add(items, item);
	item->subtract = *at == '-';
	at += item->subtract;
	length = name_length(at);
	if (!length)
		return fail_usage("expected a group or an event");
	if (length > SPEC_NAME_MAX)
		return fail_usage("a name has at most %d characters", SPEC_NAME_MAX);
	item->name = g_ascii_strdown(at, length);
	if (counter_needs_mapping(item->name))
		return fail_usage(
			"it writes to a buffer that dies with the process that maps it, so "
			"it cannot persist; use perf record");
	at += length;
	if (*at == '{')
		return fail_usage("braces make a counter group, and begin a spec");
	err = parse_modifiers(&at, &item->terms);
	if (!err && *at == '/') {
		end = strchr(at + 1, '/');
		if (!end)
			return fail_usage(
				"terms end in a '/', as in cpu-clock/freq=99/; a tracepoint "
				"is SYSTEM:EVENT");
		err = parse_terms(at + 1, end - at - 1, &item->terms);
		at = end + 1;
		if (!err)
			err = parse_modifiers(&at, &item->terms);
	}
	*cursor = at;
	return err;
}

static int parse_counter_group(const char **cursor, GPtrArray *items)
{
	const char *at = *cursor + 1;
	struct terms shared = {};
	guint first = items->len;
	int err;

	for (at += strspn(at, SEPARATORS); *at != '}'; at += strspn(at, SEPARATORS)) {
		err = *at ? parse_item(&at, items) : fail_usage("a '}' is missing");
		if (err)
			return err;
	}
	*cursor = at + 1;
	if (first == items->len)
		return fail_usage("the braces are empty");
	err = parse_modifiers(cursor, &shared);
	for (guint i = first; !err && i < items->len; i++) {
		struct item *item = items->pdata[i];

		if (item->subtract || !counter_find(item->name, NULL))
			return fail_usage("a counter group holds only sampled events, not '%s'",
					  item->name);
		terms__merge(&item->terms, &shared);
		if (i == first)
			continue;
		item->leader = items->pdata[first];
		/* The kernel takes these two from the leader, and refuses them on the others. */
		item->terms.pinned = false;
		item->terms.exclusive = false;
	}
	return err;
}

static void free_item(void *item)
{
	g_free(((struct item *)item)->name);
	g_free(item);
}

GPtrArray *items_new(void)
{
	return g_ptr_array_new_with_free_func(free_item);
}

int items_parse(const char *text, GPtrArray *items)
{
	for (text += strspn(text, SEPARATORS); *text; text += strspn(text, SEPARATORS)) {
		const char *start = text;
		int err =
			*text == '{' ? parse_counter_group(&text, items) : parse_item(&text, items);

		if (!err && !strchr(SEPARATORS, *text))
			err = fail_usage("unexpected '%c'", *text);
		if (err)
			return fail_within(err, "'%.*s'", (int)MIN(strcspn(start, " \t"), 80),
					   start);
	}
	return 0;
}
