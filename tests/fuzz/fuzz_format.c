// SPDX-License-Identifier: GPL-2.0
/* A tracepoint's format comes with a perf.data, so it may be anything. */
#include "catalog/format.h"
#include "catalog/format_trial.h"
#include "fuzz.h"

void make_seeds(void)
{
	static const char *const seeds[] = {
		"name: event\nID: 1\nformat:\n"
		"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
		"\tfield:char comm[16];\toffset:8;\tsize:16;\tsigned:0;\n"
		"\tfield:__data_loc char[] path;\toffset:24;\tsize:4;\tsigned:0;\n"
		"\tfield:unsigned long args[2 * 3];\toffset:32;\tsize:48;\tsigned:0;\n"
		"\tfield:void * state;\toffset:80;\tsize:8;\tsigned:0;\n\n"
		"print fmt: \"%s %s %lx %s %s %s %ps\", REC->comm, __get_str(path), REC->args[1], "
		"REC->state & ((1 << 4) - 1) ? __print_flags(REC->state, \"|\", { 0x1 / 1, \"S\" }, "
		"{ (unsigned long)(2 % 3), \"D\" }) : \"R\", __print_symbolic(REC->state, { -1, \"a\" }), "
		"__print_hex(__get_dynamic_array(path), sizeof(int)), (void *)REC->state\n",
	};

	add_text_seeds(seeds, G_N_ELEMENTS(seeds));
}

void try_input(const char *bytes, size_t size)
{
	OWNED(tep_handle) struct tep_handle *tep = tep_alloc();
	struct tep_event *format;

	if (!formats_try((char *[]){ (char *)bytes, NULL }))
		format_parse(tep, "system:event", bytes, &format);
}
