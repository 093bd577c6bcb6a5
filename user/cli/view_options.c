// SPDX-License-Identifier: GPL-2.0
#include "cli/view_options.h"

#include "base/text.h"
#include "cli/input.h"

static char *by;
static char *sort;
static char *limit;

const GOptionEntry view_option_entries[] = {
	{ "by", 0, 0, G_OPTION_ARG_FILENAME, &by, "Group tasks this way",
	  "comm|pid|tid|cgroup|cpu" },
	{ "sort", 0, 0, G_OPTION_ARG_FILENAME, &sort, "Sort by this column, such as total or max",
	  "COLUMN" },
	{ "limit", 0, 0, G_OPTION_ARG_FILENAME, &limit, "Rows of each table; 0 for all", "N" },
	{ 0 },
};

static const char *source_arguments(const struct arguments *arguments)
{
	const char *source = input.path ?: arguments->name;
	bool is_plain = !source[strspn(source, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._+-")];
	g_autofree char *word = is_plain ? g_strdup(source) : g_shell_quote(source);
	g_autofree char *option = g_strdup_printf(" %s %s", input.path ? "-i" : "-n", word);
	g_autofree char *printable = text_printable(option);

	return input.path || strcmp(source, "default") != 0 ? g_intern_string(printable) : "";
}

int view_options_read(const struct arguments *arguments, u32 default_limit,
		      struct view_options *ret)
{
	guint64 rows = default_limit;

	if (limit && !g_ascii_string_to_unsigned(limit, 10, 0, G_MAXUINT32, &rows, NULL))
		return fail_usage("--limit takes a number of rows, not '%s'", limit);
	*ret = (struct view_options){
		.sort = sort,
		.limit = rows,
		.source_arguments = source_arguments(arguments),
	};
	return by ? parse_grouping(by, &ret->by) : 0;
}
