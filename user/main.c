// SPDX-License-Identifier: GPL-2.0
#include <bpf/libbpf.h>
#include <locale.h>
#include <stdio.h>

#include "cli/command.h"

int main(int argc, char **argv)
{
	setlocale(LC_CTYPE, "");
	libbpf_set_print(NULL);
	if (argc < 2) {
		tell("a command is needed; see 'bpfpersist --help'");
		return 2;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		commands_print_help();
		return 0;
	}
	if (!strcmp(argv[1], "--version")) {
		puts("bpfpersist " VERSION);
		return 0;
	}
	for (const struct command *const *command = commands; *command; command++)
		if (!strcmp(argv[1], (*command)->name))
			return command__main(*command, argv + 1);
	tell("'%s' is not a command; see 'bpfpersist --help'", argv[1]);
	return 2;
}
