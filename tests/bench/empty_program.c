// SPDX-License-Identifier: GPL-2.0
/*
 * empty_program TRACEPOINT...: keeps a BPF program that does nothing on each, until its input ends.
 * No tracer that is built on BPF can cost less.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "tests/workloads/workload.h"

static void attach(const char *tracepoint)
{
	static const struct bpf_insn return_zero[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	int id = libbpf_find_vmlinux_btf_id(tracepoint, BPF_TRACE_RAW_TP);
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = BPF_TRACE_RAW_TP,
		    .attach_btf_id = id);
	int program = bpf_prog_load(BPF_PROG_TYPE_TRACING, "empty", "GPL", return_zero,
				    sizeof(return_zero) / sizeof(*return_zero), &options);

	must(program >= 0 && bpf_raw_tracepoint_open(NULL, program) >= 0);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		attach(argv[i]);
	puts("attached");
	fflush(stdout);
	while (getchar() != EOF)
		;
	return 0;
}
