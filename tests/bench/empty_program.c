// SPDX-License-Identifier: GPL-2.0
/*
 * empty_program TRACEPOINT...: keeps a BPF program that does nothing on each, until its input ends.
 * No tracer that is built on BPF can cost less. SYSTEM/EVENT gets a classic program.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>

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

static void attach_classic(const char *event)
{
	static const struct bpf_insn return_one[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0, .imm = 1 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT, .disabled = 1 };
	int program = bpf_prog_load(BPF_PROG_TYPE_TRACEPOINT, "empty", "GPL", return_one,
				    sizeof(return_one) / sizeof(*return_one), NULL);
	char path[256];
	FILE *id;

	snprintf(path, sizeof(path), "/sys/kernel/tracing/events/%s/id", event);
	id = fopen(path, "re");
	must(id && fscanf(id, "%llu", &attr.config) == 1 && !fclose(id));
	must(bpf_link_create(program, syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0),
			     BPF_PERF_EVENT, NULL) >= 0);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		(strchr(argv[i], '/') ? attach_classic : attach)(argv[i]);
	puts("attached");
	fflush(stdout);
	while (getchar() != EOF)
		;
	return 0;
}
