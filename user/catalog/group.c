// SPDX-License-Identifier: GPL-2.0
#include "catalog/group.h"

#include <ini.h>
#include <sys/stat.h>

#include "catalog/expression.h"

static const struct {
	const char *path;
	const char *text;
} built_in[] = {
#include <groups.inc>
};

struct parser {
	struct event_group *group;
	const char *rest;
	unsigned line;
	unsigned error_line;
	struct group_block *block;
};

static void free_block(void *pointer)
{
	struct group_block *block = pointer;

	g_ptr_array_unref(block->items);
	g_strfreev(block->subject);
	g_free(block->filter);
	g_free(block->stacks_filter);
	g_free(block);
}

void event_group__free(struct event_group *group)
{
	if (!group)
		return;
	g_free(group->name);
	g_free(group->path);
	g_free(group->description);
	g_ptr_array_unref(group->blocks);
	g_free(group->error);
	g_free(group);
}

static int add_events(struct parser *parser, bool only_in_all, const char *value)
{
	struct group_block *block = g_new0(struct group_block, 1);
	g_autofree char *specs = g_strdup(value);

	block->items = items_new();
	block->line = parser->line;
	block->only_in_all = only_in_all;
	g_ptr_array_add(parser->group->blocks, block);
	parser->block = block;
	/* A glob is often copied from a command line, quotes and all. */
	return items_parse(g_strdelimit(specs, "'\"", ' '), block->items);
}

static int set_subject(struct group_block *block, const char *value)
{
	g_autofree char *lower = g_ascii_strdown(value, -1);

	if (block->subject)
		return fail_usage("these events have a subject already");
	if (!g_regex_match_simple("^(none|(?!.*\\bnone\\b)\\w+([\\s,]+\\w+){0,2})$", lower, 0, 0))
		return fail_usage("a subject is 'none', or any of 'current' and two field names");
	block->subject = g_regex_split_simple("[\\s,]+", lower, 0, 0);
	return 0;
}

static int set_once(char **slot, const char *key, const char *value)
{
	if (*slot)
		return fail_usage("'%s' is given twice", key);
	*slot = g_strdup(value);
	return 0;
}

static int set_filter(char **slot, const char *key, const char *value)
{
	OWNED(expression) struct expression *expression = NULL;

	return expression__parse(value, &expression) ?: set_once(slot, key, value);
}

static int set_key(struct parser *parser, const char *section, const char *key, const char *value)
{
	bool only_in_all = g_str_equal(section, "all");
	struct group_block *block = parser->block;

	if (*section && !only_in_all && !g_str_equal(section, "group"))
		return fail_usage("unknown section [%s]; there are [group] and [all]", section);
	if (g_str_equal(key, "description"))
		return set_once(&parser->group->description, key, value);
	if (g_str_equal(key, "events") || g_str_equal(key, "event") || g_str_equal(key, "include"))
		return add_events(parser, only_in_all, value);
	if (!g_str_equal(key, "subject") && !g_str_equal(key, "filter") &&
	    !g_str_equal(key, "stacks-if"))
		return fail_usage(
			"unknown key '%s'; a line begins with 'description =', 'events =', "
			"'subject =', 'filter =' or 'stacks-if ='",
			key);
	if (!block)
		return fail_usage("'%s' belongs after the events that it is about", key);
	if (g_str_equal(key, "subject"))
		return set_subject(block, value);
	return set_filter(g_str_equal(key, "filter") ? &block->filter : &block->stacks_filter, key,
			  value);
}

static char *unquote(const char *value)
{
	size_t length = strlen(value);

	if (length > 1 && strchr("'\"", *value) && value[length - 1] == *value)
		return g_strndup(value + 1, length - 2);
	return g_strdup(value);
}

static int handle_key(void *context, const char *section, const char *key, const char *value)
{
	g_autofree char *lower_section = g_ascii_strdown(section, -1);
	g_autofree char *lower_key = g_ascii_strdown(key, -1);
	g_autofree char *bare = unquote(value);
	struct parser *parser = context;

	if (set_key(parser, g_strstrip(lower_section), lower_key, bare))
		parser->error_line = parser->line;
	return true;
}

/* inih does not tell a handler its line, so it is fed one at a time. */
static char *read_line(char *line, int capacity, void *context)
{
	struct parser *parser = context;
	size_t length = strcspn(parser->rest, "\r\n");

	if (!*parser->rest || parser->error_line)
		return NULL;
	parser->line++;
	if (length > GROUP_LINE_MAX) {
		error_set(0, "a line has at most %d characters", GROUP_LINE_MAX);
		parser->error_line = parser->line;
		return NULL;
	}
	g_snprintf(line, capacity, "%.*s\n", (int)length, parser->rest);
	parser->rest += length;
	parser->rest += strncmp(parser->rest, "\r\n", 2) == 0 ? 2 : *parser->rest != '\0';
	return line;
}

static int parse_text(struct event_group *group, const char *text, size_t size)
{
	struct parser parser = { .group = group, .rest = text };
	int bad_line;

	if (strlen(text) != size)
		return fail_usage("%s: it has NUL bytes; save it as UTF-8", group->path);
	ini_allow_multiline = false;
	ini_inline_comment_prefixes = (char *)";#";
	ini_max_line = GROUP_LINE_MAX + sizeof("\r\n");
	bad_line = ini_parse_stream(read_line, &parser, handle_key, &parser);
	if (bad_line)
		return fail_usage("%s:%d: expected 'KEY = VALUE', such as 'events = sched'",
				  group->path, bad_line);
	if (parser.error_line)
		return fail_within(-EUSAGE, "%s:%u", group->path, parser.error_line);
	if (!group->blocks->len)
		return fail_usage("%s: it has no 'events =' line", group->path);
	return 0;
}

static struct event_group *new_group(const char *path)
{
	g_autofree char *file = g_path_get_basename(path);
	struct event_group *group = g_new0(struct event_group, 1);

	group->name = g_ascii_strdown(file, strcspn(file, "."));
	group->path = g_strdup(path);
	group->blocks = g_ptr_array_new_with_free_func(free_block);
	return group;
}

struct event_group *event_group__parse(const char *path, const char *text, size_t size)
{
	struct event_group *group = new_group(path);

	if (parse_text(group, text, size))
		group->error = g_strdup(error_message());
	return group;
}

static struct event_group *read_group(const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *text = NULL;
	struct event_group *group;
	struct stat status;
	gsize size;

	if (stat(path, &status) == 0 &&
	    (!S_ISREG(status.st_mode) || (u64)status.st_size > GROUP_FILE_MAX))
		g_set_error(&error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
			    "%s: a group is a regular file of at most %lluK", path,
			    GROUP_FILE_MAX / KIB);
	else if (g_file_get_contents(path, &text, &size, &error))
		return event_group__parse(path, text, size);
	group = new_group(path);
	group->error = g_strdup(error->message);
	return group;
}

static void read_folder(const char *configuration, GHashTable *by_name)
{
	g_autofree char *folder = g_build_filename(configuration, "bpfpersist", "groups", NULL);
	g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
	const char *file;

	while (dir && (file = g_dir_read_name(dir))) {
		g_autofree char *path = g_build_filename(folder, file, NULL);
		struct event_group *group;

		/* Not the backups that editors and package managers leave. */
		if (!g_regex_match_simple("^\\w[\\w-]*\\.ini$", file,
					  G_REGEX_CASELESS | G_REGEX_RAW, 0))
			continue;
		group = read_group(path);
		g_hash_table_replace(by_name, group->name, group);
	}
}

static int compare_groups(const void *a, const void *b)
{
	return strcmp((*(struct event_group *const *)a)->name,
		      (*(struct event_group *const *)b)->name);
}

static void free_group(void *group)
{
	if (!((struct event_group *)group)->is_built_in)
		event_group__free(group);
}

const GPtrArray *groups_built_in(void)
{
	static GPtrArray *groups;

	if (groups)
		return groups;
	groups = g_ptr_array_new();
	for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++) {
		const char *text = built_in[i].text;
		struct event_group *group =
			event_group__parse(built_in[i].path, text, strlen(text));

		group->is_built_in = true;
		g_ptr_array_add(groups, group);
	}
	return groups;
}

static GHashTable *groups_by_name(void)
{
	static GHashTable *by_name;

	if (by_name)
		return by_name;
	by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_group);
	for_each_item(struct event_group, group, groups_built_in())
		g_hash_table_insert(by_name, group->name, group);
	read_folder("/etc", by_name);
	read_folder(g_get_user_config_dir(), by_name);
	return by_name;
}

const GPtrArray *groups_all(void)
{
	static GPtrArray *sorted;
	GHashTableIter iterator;
	void *group;

	if (sorted)
		return sorted;
	sorted = g_ptr_array_new();
	g_hash_table_iter_init(&iterator, groups_by_name());
	while (g_hash_table_iter_next(&iterator, NULL, &group))
		g_ptr_array_add(sorted, group);
	g_ptr_array_sort(sorted, compare_groups);
	return sorted;
}

const struct event_group *groups_find(const char *name, bool *ret_all)
{
	const struct event_group *group = g_hash_table_lookup(groups_by_name(), name);
	g_autofree char *stem = NULL;

	*ret_all = !group && g_str_has_suffix(name, GROUP_ALL_SUFFIX);
	if (!*ret_all)
		return group;
	stem = g_strndup(name, strlen(name) - strlen(GROUP_ALL_SUFFIX));
	return g_hash_table_lookup(groups_by_name(), stem);
}
