// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "catalog/spec.h"
#include "catalog/tracefs.h"
#include "cli/command.h"
#include "pinned/pins.h"
#include "views/view.h"

/* The word at the cursor. Only what follows its first `kept` bytes is completed. */
struct word {
	const char *text;
	size_t kept;
	u32 offers;
};

static void offer(struct word *word, const char *prefix, const char *name)
{
	g_autofree char *whole =
		g_strdup_printf("%.*s%s%s", (int)word->kept, word->text, prefix, name);

	if (g_str_has_prefix(whole, word->text)) {
		puts(whole);
		word->offers++;
	}
}

static void offer_all(struct word *word, char **names)
{
	for (; names && *names; names++)
		offer(word, "", *names);
}

/* There are thousands of tracepoints, so they wait until no group fits. */
static void offer_specs(struct word *word)
{
	const char *comma = strrchr(word->text, ',');
	g_auto(GStrv) words = specs_list_words();
	g_auto(GStrv) events = NULL;

	if (comma)
		word->kept = comma + 1 - word->text + (comma[1] == '-');
	offer_all(word, words);
	/* Listing them would mount it, and a key press must change nothing. */
	if (!word->offers && tracefs_is_mounted() && !tracefs_list(&events))
		offer_all(word, events);
}

/* `kind` is an argument as help shows it. For files and the rest, the shell's default applies. */
static void offer_values(struct word *word, const char *kind, const char *bpffs)
{
	g_auto(GStrv) names = NULL;

	if (strstr(kind, "SPEC") || strstr(kind, "PATTERN")) {
		offer_specs(word);
	} else if (strstr(kind, "VIEW")) {
		for (const struct view *const *view = views; *view; view++)
			offer(word, "", (*view)->name);
	} else if (strstr(kind, "COMMAND")) {
		for_each_public_command(command)
			offer(word, "", command->name);
	} else if (!strcmp(kind, "NAME")) {
		pins_list_traces(bpffs, &names);
	} else if (strchr(kind, '|')) {
		/* A word in capitals stands for the user's own. */
		g_autofree char *literal = g_strndup(kind, strcspn(kind, G_CSET_A_2_Z));

		names = g_strsplit(g_strchomp(g_strdelimit(literal, "|", ' ')), " ", 0);
	}
	offer_all(word, names);
}

static const GOptionEntry *find_option(const GPtrArray *options, const char *text, size_t length)
{
	for_each_item(const GOptionEntry, option, options) {
		g_autofree char *name = g_strconcat("--", option->long_name, NULL);

		if ((strlen(name) == length && !strncmp(text, name, length)) ||
		    (length == 2 && text[0] == '-' && text[1] == option->short_name))
			return option;
	}
	return NULL;
}

static void complete_arguments(const struct command *command, const char *previous,
			       struct word *word, const char *bpffs)
{
	g_autoptr(GPtrArray) options = command__options(command);
	const GOptionEntry *option = find_option(options, previous, strlen(previous));
	const char *equals = strchr(word->text, '=');

	if (word->text[0] == '-' && equals) {
		option = find_option(options, word->text, equals - word->text);
		word->kept = equals + 1 - word->text;
	}
	if (option && option->arg_description) {
		offer_values(word, option->arg_description, bpffs);
	} else if (word->text[0] == '-') {
		for_each_item(const GOptionEntry, each, options)
			offer(word, "--", each->long_name);
		offer(word, "--", "help");
	} else if (command->operands) {
		offer_values(word, command->operands, bpffs);
	}
}

static int run(const struct arguments *arguments)
{
	char **words = arguments->operands;
	u32 last = g_strv_length(words) - 1;
	struct word word = { .text = words[last] };
	const char *bpffs = arguments->bpffs;
	const struct command *command;

	for (u32 i = 0; i < last; i++) {
		if (!strcmp(words[i], "--"))
			return 0;
		if (!strcmp(words[i], "--bpffs"))
			bpffs = words[i + 1];
	}
	if (!last)
		offer_values(&word, "COMMAND", bpffs);
	else if (!command__find(words[0], &command))
		complete_arguments(command, words[last - 1], &word, bpffs);
	return 0;
}

const struct command complete_command = {
	.name = "complete",
	.operands = "-- WORD...",
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.is_internal = true,
	.summary = "Print the ways to finish the last word of a command line",
	.description = "The completion scripts for bash and zsh call this.",
	.example = "  bpfpersist complete -- attach sch",
	.run = run,
};
