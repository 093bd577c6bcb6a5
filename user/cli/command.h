/* SPDX-License-Identifier: GPL-2.0 */
/* One description of each command drives parsing, help, man pages and completion. */
#pragma once

#include "base/base.h"

struct arguments {
	const char *name; /* of the trace */
	const char *bpffs;
	bool is_bpffs_given; /* as an option */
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
	bool is_internal;	      /* left out of help and completion */
	const char *summary;	      /* one line */
	const char *description;      /* paragraphs */
	char *(*describe_more)(void); /* optional: further paragraphs, from a table */
	const char *example;	      /* command lines */
	/* Text options are G_OPTION_ARG_FILENAME, which leaves their bytes alone. */
	const GOptionEntry *options[COMMAND_OPTION_TABLES];
	/* Gives a negative error, whose line is printed, or an exit status. */
	int (*run)(const struct arguments *arguments);
};

/* NULL-terminated, in the order of the help, with the internal ones last. */
extern const struct command *const commands[];

#define for_each_public_command(item)                                  \
	for (const struct command *const *item##_at = commands, *item; \
	     ((item) = *item##_at) && !(item)->is_internal; item##_at++)

/* Gives the exit status. */
int command__main(const struct command *command, char **argv);
/* Names match exactly: `st` would fit three commands, and `d` both drain and detach. */
int command__find(const char *name, const struct command **ret);
char *command__description(const struct command *command);
/* Its own GOptionEntry pointers, then the common ones. For NULL, only those. */
GPtrArray *command__options(const struct command *command);

/* One line on stderr, safe for a terminal. */
void tell(const char *format, ...) PRINTF_LIKE(1);

/* For the callback of --filter. A second would silently replace the first, where perf joins them.
 */
gboolean set_only_filter(char **filter, const char *value, GError **error);

/*
 * The position of `value` among the words of that option's argument, such as "text|json", or a
 * usage error.
 */
int option_choice(const GOptionEntry *options, const char *name, const char *value);
