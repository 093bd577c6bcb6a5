// SPDX-License-Identifier: GPL-2.0
#include "cli/terminal.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

static char *colour;
static gboolean no_pager;

static GPid pager;
static int terminal = -1;

const GOptionEntry terminal_options[] = {
	{ "color", 0, 0, G_OPTION_ARG_FILENAME, &colour,
	  "Use colour (default: auto, on a terminal)", "auto|always|never" },
	{ "no-pager", 0, 0, G_OPTION_ARG_NONE, &no_pager, "Write to a terminal without a pager",
	  NULL },
	{ 0 },
};

static bool is_capable_terminal(void)
{
	return isatty(STDOUT_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb");
}

int terminal_wants_colour(bool *ret)
{
	enum {
		AUTO,
		ALWAYS,
		NEVER
	};
	int choice = option_choice(terminal_options, "color", colour ?: "auto");

	if (choice < 0)
		return choice;
	*ret = choice == ALWAYS ||
	       (choice == AUTO && is_capable_terminal() && !*(g_getenv("NO_COLOR") ?: ""));
	return 0;
}

void pager_start(void)
{
	const char *command = g_getenv("BPFPERSIST_PAGER") ?: g_getenv("PAGER") ?: "less";
	g_auto(GStrv) environment = g_get_environ();
	g_auto(GStrv) words = NULL;
	int pipe_in;

	if (no_pager || !is_capable_terminal() || !g_shell_parse_argv(command, NULL, &words, NULL))
		return;
	/* Quit if it fits a screen, pass colours, cut long lines, leave the text on the screen. */
	environment = g_environ_setenv(environment, "LESS", "FRSX", false);
	/* Leave to run this command through sudo must not become a root shell. */
	if (g_getenv("SUDO_UID"))
		environment = g_environ_setenv(environment, "LESSSECURE", "1", true);
	/* Without a pager, the terminal gets the output directly. */
	if (!g_spawn_async_with_pipes(NULL, words, environment,
				      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
				      &pager, &pipe_in, NULL, NULL, NULL))
		return;
	terminal = dup(STDOUT_FILENO);
	dup2(pipe_in, STDOUT_FILENO);
	close(pipe_in);
	/* Both are the pager's business: dying first would give the shell a terminal in use. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGINT, SIG_IGN);
}

void pager_finish(void)
{
	if (!pager)
		return;
	fflush(stdout);
	clearerr(stdout);
	dup2(terminal, STDOUT_FILENO);
	close(terminal);
	waitpid(pager, NULL, 0);
	pager = 0;
}
