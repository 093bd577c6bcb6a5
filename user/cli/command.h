/* SPDX-License-Identifier: GPL-2.0 */
/* One description of each command drives parsing, help, man pages and completion. */
#pragma once

#include "base/base.h"

struct arguments {
	const char *name; /* of the trace */
	const char *bpffs;
	char **operands;     /* never NULL */
	char **command_line; /* what follows "--", or NULL */
};

#define COMMAND_OPTION_TABLES 4
#define ANY_NUMBER G_MAXUINT

struct command {
	const char *name;
	const char *operands; /* as help shows them: "SPEC..." */
	unsigned min_operands;
	unsigned max_operands;
	bool takes_command_line;
	const char *summary;	 /* one line */
	const char *description; /* paragraphs */
	const char *example;	 /* command lines */
	/* Text options are G_OPTION_ARG_FILENAME, which leaves their bytes alone. */
	const GOptionEntry *options[COMMAND_OPTION_TABLES];
	/* Gives a negative error, whose line is printed, or an exit status. */
	int (*run)(const struct arguments *arguments);
};

/* NULL-terminated, in the order of the help. */
extern const struct command *const commands[];
extern const GOptionEntry common_options[];

/* Gives the exit status. */
int command__main(const struct command *command, char **argv);
void commands_print_help(void);

/* One line on stderr, safe for a terminal. */
void tell(const char *format, ...) PRINTF_LIKE(1);

/*
 * The position of `value` among the words of that option's argument, such as "text|json", or a
 * usage error.
 */
int option_choice(const GOptionEntry *options, const char *name, const char *value);
