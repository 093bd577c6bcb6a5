// SPDX-License-Identifier: GPL-2.0
#include "cli/view_options.h"

#include "base/text.h"
#include "cli/input.h"
#include "pinned/pins.h"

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

static void append_path_option(GString *out, const char *option, const char *path)
{
	bool is_plain = !path[strspn(path, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._+-")];
	g_autofree char *word = is_plain ? g_strdup(path) : g_shell_quote(path);
	g_autofree char *printable = text_printable(word);

	g_string_append_printf(out, " %s %s", option, printable);
}

static const char *source_arguments(const struct arguments *arguments)
{
	g_autoptr(GString) out = g_string_new(input.path ? "" : name_option(arguments->name));

	if (input.path)
		append_path_option(out, "-i", input.path);
	else if (arguments->is_bpffs_given)
		append_path_option(out, "--bpffs", arguments->bpffs);
	if (input.symfs)
		append_path_option(out, "--symfs", input.symfs);
	return g_intern_string(out->str);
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
