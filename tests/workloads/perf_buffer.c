// SPDX-License-Identifier: GPL-2.0
/*
 * perf_buffer setup|write DIRECTORY: `setup` pins a perf event array, as persistently as the kernel
 * allows, and a program that writes to it. Both commands then run that program once and print what
 * bpf_perf_event_output() returned.
 */
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "workload.h"

#define address(pointer) ((unsigned long)(pointer))

/* The arguments of the next call. The kernel wants all others to be zero. */
static union bpf_attr attr;

static int bpf(int command)
{
	int result = syscall(SYS_bpf, command, &attr, sizeof(attr));

	must(result >= 0);
	if (command == BPF_PROG_TEST_RUN)
		result = attr.test.retval;
	memset(&attr, 0, sizeof(attr));
	return result;
}

static void pin(int fd, const char *path)
{
	attr.bpf_fd = fd;
	attr.pathname = address(path);
	bpf(BPF_OBJ_PIN);
}

static int load_writer(int array)
{
	/* return bpf_perf_event_output(context, array, 0, &zero, sizeof(zero)); */
	const struct bpf_insn code[] = {
		{ BPF_LD | BPF_DW, BPF_REG_2, BPF_PSEUDO_MAP_FD, 0, array },
		{ 0, 0, 0, 0, 0 },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_3, 0, 0, 0 },
		{ BPF_ST | BPF_DW | BPF_MEM, BPF_REG_10, 0, -8, 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_4, BPF_REG_10, 0, 0 },
		{ BPF_ALU64 | BPF_ADD, BPF_REG_4, 0, 0, -8 },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_5, 0, 0, 8 },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_perf_event_output },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};

	attr.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
	attr.insns = address(code);
	attr.insn_cnt = sizeof(code) / sizeof(*code);
	attr.license = address("GPL");
	return bpf(BPF_PROG_LOAD);
}

static int create_array(int event)
{
	int array, key = 0;

	attr.map_type = BPF_MAP_TYPE_PERF_EVENT_ARRAY;
	attr.key_size = attr.value_size = sizeof(int);
	attr.max_entries = 1;
	attr.map_flags = BPF_F_PRESERVE_ELEMS;
	array = bpf(BPF_MAP_CREATE);
	attr.map_fd = array;
	attr.key = address(&key);
	attr.value = address(&event);
	bpf(BPF_MAP_UPDATE_ELEM);
	return array;
}

static void set_up(int cpu)
{
	struct perf_event_attr output = { .type = PERF_TYPE_SOFTWARE,
					  .config = PERF_COUNT_SW_BPF_OUTPUT,
					  .sample_type = PERF_SAMPLE_RAW,
					  .sample_period = 1 };
	int event = syscall(SYS_perf_event_open, &output, -1, cpu, -1, 0);
	void *buffer = mmap(NULL, 2L * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
	int array;

	must(buffer != MAP_FAILED);
	array = create_array(event);
	pin(array, "array");
	pin(load_writer(array), "writer");
}

int main(int argc, char **argv)
{
	int cpu = nth_cpu(0);

	must(argc == 3 && !chdir(argv[2]));
	pin_to_cpu(cpu);
	if (!strcmp(argv[1], "setup"))
		set_up(cpu);
	attr.pathname = address("writer");
	attr.test.prog_fd = bpf(BPF_OBJ_GET);
	printf("%d\n", bpf(BPF_PROG_TEST_RUN));
	return 0;
}
