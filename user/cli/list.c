// SPDX-License-Identifier: GPL-2.0
#include <libsmartcols.h>
#include <stdio.h>

#include "base/text.h"
#include "catalog/counter.h"
#include "catalog/format.h"
#include "catalog/group.h"
#include "catalog/spec.h"
#include "catalog/subject.h"
#include "catalog/tracefs.h"
#include "cli/command.h"

static gboolean names_only;

static const GOptionEntry options[] = {
	{ "names", 0, 0, G_OPTION_ARG_NONE, &names_only, "Print only names, one a line", NULL },
	{ 0 },
};

static int count_events(const char *group, char **tracepoints, char **ret_text)
{
	unsigned present, missing;
	int err = specs_count(group, tracepoints, &present, &missing);

	if (!err)
		*ret_text = missing ? g_strdup_printf("%u of %u", present, present + missing)
				    : g_strdup_printf("%u", present);
	return err;
}

static bool has_all(const struct event_group *group)
{
	for_each_item(struct group_block, block, group->blocks)
		if (block->only_in_all)
			return true;
	return false;
}

static int add_group(struct libscols_table *table, const struct event_group *group,
		     char **tracepoints)
{
	g_autofree char *all_name = g_strconcat(group->name, GROUP_ALL_SUFFIX, NULL);
	g_autofree char *description = text_printable(group->description ?: group->path);
	g_autofree char *events = NULL;
	g_autofree char *all = NULL;
	struct libscols_line *line;
	int err;

	err = count_events(group->name, tracepoints, &events);
	if (!err && has_all(group))
		err = count_events(all_name, tracepoints, &all);
	if (err)
		return err;
	line = scols_table_new_line(table, NULL);
	scols_line_set_data(line, 0, group->name);
	scols_line_set_data(line, 1, events);
	scols_line_set_data(line, 2, all);
	scols_line_set_data(line, 3, description);
	return 0;
}

/* A faulty group is reported, and does not hide the others. */
static int list_groups(void)
{
	g_auto(GStrv) tracepoints = NULL;
	struct libscols_table *table;
	int err, status = 0;

	err = tracefs_list(&tracepoints);
	if (err)
		return err;
	table = scols_new_table();
	scols_table_enable_noencoding(table, true);
	scols_table_new_column(table, "GROUP", 0, 0);
	scols_table_new_column(table, "EVENTS", 0, 0);
	scols_table_new_column(table, "WITH -all", 0, 0);
	scols_table_new_column(table, "RECORDS", 0, SCOLS_FL_NOEXTREMES | SCOLS_FL_WRAP);
	for_each_item(struct event_group, group, groups_all()) {
		if (add_group(table, group, tracepoints)) {
			tell("%s", error_message());
			status = 1;
		}
	}
	scols_print_table(table);
	scols_unref_table(table);
	return status;
}

static int list_names(void)
{
	const char *counter;

	for_each_item(struct event_group, group, groups_all()) {
		puts(group->name);
		if (has_all(group))
			printf("%s" GROUP_ALL_SUFFIX "\n", group->name);
	}
	for (size_t i = 0; (counter = counter_name_at(i)); i++)
		puts(counter);
	return 0;
}

static void print_property(const char *label, const char *value)
{
	g_autofree char *printable = text_printable(value);

	printf("    %-9s%s\n", label, printable);
}

static void print_subject(const char *name, struct tep_event *format)
{
	struct subject subject = subject_of(name, format);
	g_autoptr(GString) text = g_string_new(subject.current ? "the current task" : NULL);

	for (unsigned i = 0; i < subject.count; i++)
		g_string_append_printf(text, "%s%s", text->len ? ", " : "", subject.tids[i]->name);
	print_property("subject", text->len ? text->str : "none: always machine-wide");
}

static void print_fields(const struct tep_event *format)
{
	const char *label = "fields";

	for (struct tep_format_field *field = format->format.fields; field; field = field->next) {
		const char *type = field->type;

		if (field->flags & TEP_FIELD_IS_DYNAMIC) {
			/* A syscall's are the contents of user buffers, which are never recorded.
			 */
			if (g_str_equal(format->system, "syscalls"))
				continue;
			type += strcspn(type, " ") + !!strchr(type, ' ');
		}
		printf("    %-9s%-20s %s\n", label, field->name, type);
		label = "";
	}
}

static int print_event(struct tep_handle *tep, const struct event_spec *spec)
{
	g_autofree char *rate = NULL;
	struct tep_event *format;
	int err;

	puts(spec->name);
	if (names_only)
		return 0;
	err = format_parse(tep, spec->name, spec->format, &format);
	if (err)
		return err;
	if (!format) {
		rate = g_strdup_printf("%s=%llu", spec->attr.freq ? "freq" : "period",
				       spec->attr.sample_period);
		print_property("sampled", rate);
	}
	print_subject(spec->name, format);
	if (spec->filter)
		print_property("filter", spec->filter);
	if (spec->stacks)
		print_property("stacks", spec->stacks_filter ?: "always");
	if (format)
		print_fields(format);
	return 0;
}

/* A word that names nothing is looked for in all names. */
static int resolve(char **patterns, GPtrArray *notes, GPtrArray **ret)
{
	int err = specs_resolve(&(struct spec_request){ .specs = patterns }, notes, ret);
	g_autofree char *glob = g_strconcat("*", patterns[0], "*", NULL);
	g_autofree char *cause = g_strdup(error_message());
	bool all;

	if (err != -EUSAGE || patterns[1] || groups_find(patterns[0], &all) ||
	    strpbrk(patterns[0], " ,/"))
		return err;
	if (specs_resolve(&(struct spec_request){ .specs = (char *[]){ glob, NULL } }, notes, ret))
		return fail_usage("%s", cause);
	return 0;
}

static int list_events(char **patterns)
{
	g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
	OWNED(tep_handle) struct tep_handle *tep = tep_alloc();
	g_autoptr(GPtrArray) specs = NULL;
	int err = resolve(patterns, notes, &specs);

	if (err)
		return err;
	for_each_item(struct event_spec, spec, specs)
		err = err ?: print_event(tep, spec);
	fflush(stdout);
	for_each_item(char, note, notes)
		tell("%s", note);
	return err;
}

static int run(const struct arguments *arguments)
{
	if (*arguments->operands)
		return list_events(arguments->operands);
	return names_only ? list_names() : list_groups();
}

const struct command list_command = {
	.name = "list",
	.operands = "[PATTERN...]",
	.max_operands = ANY_NUMBER,
	.summary = "List groups, or events and their fields",
	.description =
		"Without a pattern, lists the groups and how many of their events this kernel\n"
		"has. A pattern is anything that attach takes, or a part of an event's name.\n"
		"Each event is listed with its subject, which a scope follows, and the fields\n"
		"that a filter can compare.",
	.example = "  bpfpersist list\n  bpfpersist list io\n  bpfpersist list 'ext4:*sync*'",
	.options = { options },
	.run = run,
};
