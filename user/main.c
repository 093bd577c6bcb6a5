// SPDX-License-Identifier: GPL-2.0
#include <bpf/libbpf.h>
#include <locale.h>
#include <stdio.h>

#include "cli/command.h"

int main(int argc, char **argv)
{
	const struct command *command;

	setlocale(LC_CTYPE, "");
	libbpf_set_print(NULL);
	if (argc < 2) {
		tell("a command is needed; see 'bpfpersist --help'");
		return 2;
	}
	if (!strcmp(argv[1], "--version")) {
		puts("bpfpersist " VERSION);
		return 0;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		argv[1] = "help";
	if (command__find(argv[1], &command)) {
		tell("%s", error_message());
		return 2;
	}
	return command__main(command, argv + 1);
}
