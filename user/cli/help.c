// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "cli/manual.h"

static char *format;

static const GOptionEntry options[] = {
	{ "format", 0, 0, G_OPTION_ARG_FILENAME, &format, "The output's format (default: text)",
	  "text|man|markdown" },
	{ 0 },
};

static void print_overview(void)
{
	printf("Usage: bpfpersist COMMAND [OPTION...]\n\n%s.\n\nCommands:\n", PROGRAM_SUMMARY);
	for_each_public_command(command)
		printf("  %-9s%s\n", command->name, command->summary);
	printf("\nExample:\n%s\n\n'bpfpersist COMMAND --help' describes a command, and\n"
	       "'bpfpersist --version' names the release.\n",
	       PROGRAM_EXAMPLE);
}

static int run(const struct arguments *arguments)
{
	enum {
		TEXT,
		MAN,
		MARKDOWN
	};
	int choice = option_choice(options, "format", format ?: "text");
	const struct command *command = NULL;
	int err = arguments->operands[0] ? command__find(arguments->operands[0], &command) : 0;

	if (err || choice < 0)
		return err ?: choice;
	if (choice == MAN)
		manual_write_man(command, stdout);
	else if (choice == MARKDOWN)
		manual_write_markdown(command, stdout);
	else if (command)
		return command__main(command, (char *[]){ (char *)command->name, "--help", NULL });
	else
		print_overview();
	return 0;
}

const struct command help_command = {
	.name = "help",
	.operands = "[COMMAND]",
	.max_operands = 1,
	.summary = "Describe the commands, or one of them",
	.description = "The man pages and the reference in the manual are this command's output.",
	.example =
		"  bpfpersist help attach\n  bpfpersist help drain --format man > bpfpersist-drain.8",
	.options = { options },
	.run = run,
};
