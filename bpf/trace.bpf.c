// SPDX-License-Identifier: GPL-2.0
/* All programs are one object, so that the kernel's BTF is parsed once; attach loads a few. */
#include "bpf/block.h"
#include "bpf/generic.h"
#include "bpf/sample.h"
#include "bpf/sched.h"
#include "bpf/scope_marks.h"
#include "bpf/syscall.h"
#include "bpf/tracking.h"
#include "bpf/trigger_timer.h"

/* User space runs this one: inside a namespace, its own clock and ids differ from the events'. */
SEC("syscall")
int read_clock(struct clock_reading *reading)
{
	reading->now = clock_now();
	reading->ids = bpf_get_current_pid_tgid();
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
