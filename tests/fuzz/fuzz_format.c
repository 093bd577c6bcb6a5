// SPDX-License-Identifier: GPL-2.0
/* A tracepoint's format comes with a perf.data, so it may be anything. */
#include "catalog/format_trial.h"
#include "fuzz.h"
#include "output/record.h"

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

/* The same bytes serve as the record. */
void try_input(const char *bytes, size_t size)
{
	const struct event event = { .raw = (const u8 *)bytes, .raw_size = size };
	OWNED(trace_info) struct trace_info *info = trace_info__new();
	OWNED(record_printer) struct record_printer *printer = NULL;
	g_autoptr(GString) out = g_string_new(NULL);
	struct event_type *type;

	if (formats_try((char *[]){ (char *)bytes, NULL }) ||
	    trace_info__add_type(info, "system:event", bytes, &(struct perf_event_attr){ 0 },
				 &type))
		return;
	printer = record_printer__new(info, type, true);
	record_printer__text(printer, &event, out);
	record_printer__json(printer, &event, out);
}
