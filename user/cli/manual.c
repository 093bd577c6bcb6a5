// SPDX-License-Identifier: GPL-2.0
#include "cli/manual.h"

static const char program_description[] =
	"bpfpersist attach loads BPF programs on a group of events, pins them and a buffer in\n"
	"bpffs, and exits. The kernel goes on recording with no process. Any time before a reboot,\n"
	"the other commands control the trace, read it, or save it as a perf.data.\n"
	"\n"
	"Data goes to stdout and messages to stderr. The exit status is 0 if a command is done, 1\n"
	"if it failed, and 2 if it was used wrongly. Reading a perf.data with -i needs no\n"
	"privileges; the rest needs root, or CAP_BPF and CAP_PERFMON.";

static char *option_label(const GOptionEntry *option)
{
	g_autofree char *letter = g_strdup_printf("-%c, ", option->short_name);

	return g_strdup_printf("%s--%s%s%s", option->short_name ? letter : "", option->long_name,
			       option->arg_description ? " " : "", option->arg_description ?: "");
}

static char *synopsis(const struct command *command)
{
	return g_strchomp(g_strdup_printf("bpfpersist %s [OPTION...] %s", command->name,
					  command->operands ?: ""));
}

/* On lines of its own. The zero-width escape keeps a leading dot or quote from being a request. */
static void put_roff(const char *text, FILE *out)
{
	g_autoptr(GString) escaped = g_string_new(text);

	g_string_replace(escaped, "\\", "\\e", 0);
	g_string_replace(escaped, "-", "\\-", 0);
	g_string_replace(escaped, "'", "\\(aq", 0);
	g_string_replace(escaped, "\n", "\n\\&", 0);
	fprintf(out, "\\&%s\n", escaped->str);
}

/* An indented paragraph is a table or an example, and keeps its lines. */
static void put_roff_section(const char *title, const char *text, FILE *out)
{
	g_auto(GStrv) paragraphs = g_strsplit(text, "\n\n", 0);

	fprintf(out, ".SH %s\n", title);
	for (char **paragraph = paragraphs; *paragraph; paragraph++) {
		fputs(paragraph == paragraphs ? "" : ".PP\n", out);
		fputs(**paragraph == ' ' ? ".nf\n" : "", out);
		put_roff(*paragraph, out);
		fputs(**paragraph == ' ' ? ".fi\n" : "", out);
	}
}

static void put_roff_item(const char *label, const char *text, FILE *out)
{
	fputs(".TP\n.B\n", out);
	put_roff(label, out);
	put_roff(text, out);
}

void manual_write_man(const struct command *command, FILE *out)
{
	g_autofree char *page = g_strjoin("-", "bpfpersist", command ? command->name : NULL, NULL);
	g_autofree char *title = g_ascii_strup(page, -1);
	g_autofree char *usage =
		command ? synopsis(command) : g_strdup("bpfpersist COMMAND [OPTION...]");
	g_autofree char *description = command ? command__description(command) : NULL;
	g_autoptr(GPtrArray) options = command__options(command);

	fprintf(out, ".TH %s 8 \"\" \"bpfpersist " VERSION "\"\n.SH NAME\n%s \\- %s\n", title, page,
		command ? command->summary : PROGRAM_SUMMARY);
	put_roff_section("SYNOPSIS", usage, out);
	put_roff_section("DESCRIPTION", description ?: program_description, out);
	if (!command) {
		fputs(".SH COMMANDS\n", out);
		for_each_public_command(each) {
			g_autofree char *label = g_strdup_printf("bpfpersist-%s(8)", each->name);

			put_roff_item(label, each->summary, out);
		}
	}
	fputs(".SH OPTIONS\n", out);
	for_each_item(const GOptionEntry, option, options) {
		g_autofree char *label = option_label(option);

		put_roff_item(label, option->description, out);
	}
	put_roff_section("EXAMPLES", command ? command->example : PROGRAM_EXAMPLE, out);
	put_roff_section(
		"SEE ALSO",
		command ? "bpfpersist(8)" : "perf(1), and the manual in share/doc/bpfpersist", out);
}

static void put_markdown_text(const char *text, FILE *out)
{
	g_auto(GStrv) paragraphs = g_strsplit(text, "\n\n", 0);

	for (char **paragraph = paragraphs; *paragraph; paragraph++) {
		g_autoptr(GString) lines = g_string_new(*paragraph);
		bool is_literal = **paragraph == ' ';

		g_string_replace(lines, is_literal ? "\n" : "*", is_literal ? "\n  " : "\\*", 0);
		fprintf(out, "\n%s%s\n", is_literal ? "  " : "", lines->str);
	}
}

/* The last `common` options are left out. */
static void put_markdown_options(const struct command *command, u32 common, FILE *out)
{
	g_autoptr(GPtrArray) options = command__options(command);

	g_ptr_array_set_size(options, (int)(options->len - common));
	fputs(options->len ? "\n| Option | Meaning |\n|---|---|\n" : "", out);
	for_each_item(const GOptionEntry, option, options) {
		g_autofree char *label = option_label(option);
		g_autoptr(GString) cell = g_string_new(label);

		g_string_replace(cell, "|", "\\|", 0);
		fprintf(out, "| `%s` | %s |\n", cell->str, option->description);
	}
}

void manual_write_markdown(const struct command *command, FILE *out)
{
	g_autoptr(GPtrArray) common = command__options(NULL);

	if (!command) {
		fputs("# Commands\n\n<!-- `make docs` writes this page from user/cli/. -->\n", out);
		put_markdown_text(program_description, out);
		fputs("\nEvery command takes:\n", out);
		put_markdown_options(NULL, 0, out);
	}
	for_each_public_command(each) {
		g_autofree char *usage = synopsis(each);
		g_autofree char *description = command__description(each);

		if (command && each != command)
			continue;
		fprintf(out, "\n## %s\n\n%s: `%s`\n", each->name, each->summary, usage);
		put_markdown_text(description, out);
		put_markdown_options(each, common->len, out);
		put_markdown_text(each->example, out);
	}
}
