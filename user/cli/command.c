// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"

#include <stdio.h>

#include "base/text.h"
#include "pinned/pins.h"

static char *trace_name;
static char *bpffs;

static const GOptionEntry common_options[] = {
	{ "name", 'n', 0, G_OPTION_ARG_FILENAME, &trace_name, "The trace (default: default)",
	  "NAME" },
	{ "bpffs", 0, 0, G_OPTION_ARG_FILENAME, &bpffs,
	  "Where traces are pinned (default: $BPFPERSIST_BPFFS, or /sys/fs/bpf)", "DIR" },
	{ 0 },
};

void tell(const char *format, ...)
{
	g_autofree char *line = NULL;
	g_autofree char *printable = NULL;
	va_list args;

	va_start(args, format);
	line = g_strdup_vprintf(format, args);
	va_end(args);
	printable = text_printable(line);
	fprintf(stderr, "bpfpersist: %s\n", printable);
}

char *command__description(const struct command *command)
{
	g_autofree char *more = command->describe_more ? command->describe_more() : NULL;

	return g_strjoin("\n\n", command->description, more, NULL);
}

static int parse_options(const struct command *command, char ***words)
{
	g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
	g_autofree char *program = g_strconcat("bpfpersist ", command->name, NULL);
	g_autofree char *description = command__description(command);
	g_autofree char *epilogue =
		g_strdup_printf("%s\n\nExample:\n%s\n", description, command->example);
	g_autoptr(GError) error = NULL;

	g_set_prgname(program);
	g_option_context_set_summary(context, command->summary);
	g_option_context_set_description(context, epilogue);
	for (int i = 0; i < COMMAND_OPTION_TABLES && command->options[i]; i++)
		g_option_context_add_main_entries(context, command->options[i], NULL);
	g_option_context_add_main_entries(context, common_options, NULL);
	if (!g_option_context_parse_strv(context, words, &error))
		return fail_usage("%s; see '%s --help'", error->message, program);
	return 0;
}

static int check_operands(const struct command *command, char **operands)
{
	unsigned count = g_strv_length(operands);

	if (count < command->min_operands)
		return fail_usage("%s needs %s; see 'bpfpersist %s --help'", command->name,
				  command->operands, command->name);
	if (count > command->max_operands)
		return fail_usage("unexpected argument '%s'; see 'bpfpersist %s --help'",
				  operands[command->max_operands], command->name);
	return 0;
}

static int parse_and_run(const struct command *command, char **argv)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	const char *default_bpffs = g_getenv("BPFPERSIST_BPFFS");
	struct arguments arguments = {};
	g_auto(GStrv) operands = NULL;
	g_auto(GStrv) words = NULL;
	char **rest;
	int err;

	for (rest = argv; *rest && strcmp(*rest, "--") != 0; rest++)
		g_strv_builder_add(builder, *rest);
	words = g_strv_builder_end(builder);
	err = parse_options(command, &words);
	if (err)
		return err;

	g_strv_builder_addv(builder, (const char **)words + 1);
	if (*rest && command->takes_command_line)
		arguments.command_line = rest + 1;
	else if (*rest)
		g_strv_builder_addv(builder, (const char **)rest + 1);
	operands = g_strv_builder_end(builder);
	err = check_operands(command, operands);
	if (err)
		return err;

	arguments.operands = operands;
	arguments.name = trace_name ?: DEFAULT_TRACE_NAME;
	arguments.is_bpffs_given = bpffs;
	arguments.bpffs = bpffs ?: default_bpffs && *default_bpffs ? default_bpffs : "/sys/fs/bpf";
	return command->run(&arguments);
}

int command__main(const struct command *command, char **argv)
{
	int result = parse_and_run(command, argv);

	if (result >= 0 && (fflush(stdout) || ferror(stdout)))
		result = fail_errno("cannot write the output");
	if (result >= 0)
		return result;
	tell("%s", error_message());
	return result == -EUSAGE ? 2 : 1;
}

int command__find(const char *name, const struct command **ret)
{
	for (const struct command *const *command = commands; *command; command++) {
		if (!strcmp(name, (*command)->name)) {
			*ret = *command;
			return 0;
		}
	}
	return fail_usage("'%s' is not a command; see 'bpfpersist --help'", name);
}

static void add_options(GPtrArray *options, const GOptionEntry *table)
{
	for (; table && table->long_name; table++)
		g_ptr_array_add(options, (void *)table);
}

GPtrArray *command__options(const struct command *command)
{
	GPtrArray *options = g_ptr_array_new();

	for (int i = 0; command && i < COMMAND_OPTION_TABLES; i++)
		add_options(options, command->options[i]);
	add_options(options, common_options);
	return options;
}

int option_choice(const GOptionEntry *options, const char *name, const char *value)
{
	g_auto(GStrv) choices = NULL;

	while (strcmp(options->long_name, name) != 0)
		options++;
	choices = g_strsplit(options->arg_description, "|", 0);
	for (int i = 0; choices[i]; i++)
		if (!g_ascii_strcasecmp(choices[i], value))
			return i;
	return fail_usage("--%s takes %s, not '%s'", name, options->arg_description, value);
}

gboolean set_only_filter(char **filter, const char *value, GError **error)
{
	if (*filter) {
		g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
				    "give --filter once, with && or || between its conditions");
		return false;
	}
	*filter = g_strdup(value);
	return true;
}
