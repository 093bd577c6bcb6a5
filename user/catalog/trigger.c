// SPDX-License-Identifier: GPL-2.0
#include "catalog/trigger.h"

#include "base/names.h"
#include "base/units.h"

#define WAIT_FORM "^(runq|blocked|io|syscall)\\s*(?:\\(\\s*([^()]*?)\\s*\\))?\\s*(?:>\\s*(.*))?$"
#define EVENT_FORM "^([^\\s<>=()]+)(?:\\s+if\\b\\s*(.+))?$"
/* The programs compare lengths as signed numbers. */
#define MAX_THRESHOLD ((u64)G_MAXINT64)

static const char *const wait_names[WAIT_KINDS] = {
	[TRIGGER_RUNQ] = "runq",
	[TRIGGER_BLOCKED] = "blocked",
	[TRIGGER_IO] = "io",
	[TRIGGER_SYSCALL] = "syscall",
};

/* NULL unless the text matches. */
static GMatchInfo *match(const char *form, const char *text)
{
	g_autoptr(GRegex) regex =
		g_regex_new(form, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
	g_autoptr(GMatchInfo) parts = NULL;

	return g_regex_match(regex, text, 0, &parts) ? g_steal_pointer(&parts) : NULL;
}

/* NULL if it is absent or empty. */
static char *part(const GMatchInfo *parts, int number)
{
	g_autofree char *text = g_match_info_fetch(parts, number);

	return text && *text ? g_steal_pointer(&text) : NULL;
}

static int parse_wait(struct trigger_spec *spec, const GMatchInfo *parts)
{
	g_autofree char *name = part(parts, 1), *threshold = part(parts, 3);
	int err;

	while (g_ascii_strcasecmp(name, wait_names[spec->kind]) != 0)
		spec->kind++;
	spec->subject = part(parts, 2);
	if (spec->kind == TRIGGER_SYSCALL && !spec->subject)
		return fail_usage("name the call, as in 'syscall(fsync) > 100ms'; many calls "
				  "sleep for as long as there is nothing to do");
	if (spec->subject && (spec->kind == TRIGGER_RUNQ || spec->kind == TRIGGER_BLOCKED))
		return fail_usage("%s takes nothing in brackets; --pid, --comm and --cgroup choose "
				  "the tasks",
				  name);
	if (!threshold)
		return fail_usage("the threshold is missing; add one, such as '> 100ms'");
	if (spec->kind == TRIGGER_IO && spec->subject && g_str_has_prefix(spec->subject, "/dev/"))
		memmove(spec->subject, spec->subject + 5, strlen(spec->subject + 5) + 1);
	err = parse_duration(threshold, &spec->threshold);
	if (!err && spec->threshold > MAX_THRESHOLD)
		return fail_usage("'%s' is too long", threshold);
	return err;
}

static int parse(struct trigger_spec *spec)
{
	g_autoptr(GMatchInfo) wait = match(WAIT_FORM, spec->text);
	g_autoptr(GMatchInfo) event = match(EVENT_FORM, spec->text);

	if (wait)
		return parse_wait(spec, wait);
	if (!event)
		return fail_usage("write 'EVENT [if FILTER]', 'runq > 5ms', 'io > 200ms', "
				  "'blocked > 1s' or 'syscall(fsync) > 100ms'");
	spec->kind = TRIGGER_ON_EVENT;
	spec->subject = part(event, 1);
	spec->filter = part(event, 2);
	return 0;
}

int trigger_spec__parse(const char *text, struct trigger_spec **ret)
{
	OWNED(trigger_spec) struct trigger_spec *spec = g_new0(struct trigger_spec, 1);
	int err;

	if (strlen(text) > MAX_TRIGGER_TEXT)
		return fail_usage("a trigger holds at most %d bytes, and this one has %zu",
				  MAX_TRIGGER_TEXT, strlen(text));
	spec->text = g_strstrip(g_strdup(text));
	err = parse(spec);
	if (err)
		return fail_within(err, "--stop-on '%s'", spec->text);
	*ret = g_steal_pointer(&spec);
	return 0;
}

void trigger_spec__free(struct trigger_spec *spec)
{
	if (!spec)
		return;
	g_free(spec->text);
	g_free(spec->subject);
	g_free(spec->filter);
	g_free(spec);
}

bool trigger_spec__equals(const struct trigger_spec *spec, const struct trigger_spec *other)
{
	return spec->kind == other->kind && spec->threshold == other->threshold &&
	       !g_strcmp0(spec->subject, other->subject) && !g_strcmp0(spec->filter, other->filter);
}

int trigger_spec__syscall(const struct trigger_spec *spec, const char *arch)
{
	g_autofree char *name = g_ascii_strdown(spec->subject, -1);
	int number = syscall_table__number(arch ? syscall_table__of(arch) : syscall_table__native(),
					   name);

	if (number < 0 || number >= SYSCALL_LIMIT)
		return fail_usage("there is no system call '%s'; each call takes a --stop-on of "
				  "its own",
				  spec->subject);
	return number;
}

int trigger_specs_parse(char **texts, GPtrArray **ret)
{
	g_autoptr(GPtrArray) specs =
		g_ptr_array_new_with_free_func((GDestroyNotify)trigger_spec__free);

	if (texts && g_strv_length(texts) > MAX_CONDITIONS)
		return fail_usage("a trace has at most %d triggers", MAX_CONDITIONS);
	for (; texts && *texts; texts++) {
		OWNED(trigger_spec) struct trigger_spec *spec = NULL;
		bool is_new = true;
		int err = trigger_spec__parse(*texts, &spec);

		if (err)
			return err;
		for_each_item(struct trigger_spec, earlier, specs)
			is_new &= !trigger_spec__equals(spec, earlier);
		if (is_new)
			g_ptr_array_add(specs, g_steal_pointer(&spec));
	}
	*ret = g_steal_pointer(&specs);
	return 0;
}
