// SPDX-License-Identifier: GPL-2.0
/* The text is the filter, and all the bytes are the record that it then judges. */
#include "catalog/filter.h"
#include "catalog/format.h"
#include "fuzz.h"

static const char format_text[] =
	"name: sys_enter\nID: 1\nformat:\n"
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
	"\tfield:long id;\toffset:8;\tsize:8;\tsigned:1;\n"
	"\tfield:u8 order;\toffset:16;\tsize:1;\tsigned:0;\n"
	"\tfield:char name[8];\toffset:20;\tsize:8;\tsigned:0;\n"
	"\tfield:__data_loc char[] path;\toffset:28;\tsize:4;\tsigned:0;\n"
	"\tfield:__rel_loc char[] near;\toffset:32;\tsize:4;\tsigned:0;\n"
	"\nprint fmt: \"\"\n";

void make_seeds(void)
{
	static const char *const seeds[] = {
		"id == fsync || (order & 0x10 && !(common_pid <= -2))",
		"name ~ \"a*[b-d]?\" && path != '/etc/passwd' || near == x",
		"comm ~ \"*sh\" && cpu > 1 && order != 010",
	};

	add_text_seeds(seeds, G_N_ELEMENTS(seeds));
}

void try_input(const char *bytes, size_t size)
{
	static const char comm[16] = "bash";
	static struct tep_handle *tep;
	static struct tep_event *format;
	g_autofree struct filter *filter = NULL;

	if (!tep && format_parse(tep = tep_alloc(), "raw_syscalls:sys_enter", format_text, &format))
		g_error("%s", error_message());
	if (!filter_compile(bytes, format, "x86_64", &filter) && filter)
		filter__matches(filter, &(struct filter_input){
						.record = bytes, .size = size, .comm = comm });
}
