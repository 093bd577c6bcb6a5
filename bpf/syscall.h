/* SPDX-License-Identifier: GPL-2.0 */
/* The fast path of raw_syscalls:*. The same two tracepoints serve all of syscalls:*. */
#pragma once

#include "bpf/event.h"

#ifdef TARGET_x86_64
static __always_inline __u64 in_compat_syscall(void)
{
	return (current_task()->thread_info.status & TS_COMPAT) / TS_COMPAT;
}

static __always_inline __u32 syscall_number(const struct pt_regs *regs)
{
	return regs->orig_ax;
}

static __always_inline void syscall_arguments(const struct pt_regs *regs, __u64 call, __u64 *args)
{
	args[2] = regs->dx;
	if (rarely(call & 1)) {
		args[0] = regs->bx;
		args[1] = regs->cx;
		args[3] = regs->si;
		args[4] = regs->di;
		args[5] = regs->bp;
		/* The verifier needs each load to have one fixed offset, so the arms must not
		 * merge. */
		barrier();
	} else {
		args[0] = regs->di;
		args[1] = regs->si;
		args[3] = regs->r10;
		args[4] = regs->r8;
		args[5] = regs->r9;
	}
}
#else
static __always_inline __u64 in_compat_syscall(void)
{
	return current_task()->thread_info.flags >> TIF_32BIT & 1;
}

static __always_inline __u32 syscall_number(const struct pt_regs *regs)
{
	return regs->syscallno;
}

static __always_inline void syscall_arguments(const struct pt_regs *regs, __u64 call, __u64 *args)
{
	args[0] = regs->orig_x0;
	args[1] = regs->regs[1];
	args[2] = regs->regs[2];
	args[3] = regs->regs[3];
	args[4] = regs->regs[4];
	args[5] = regs->regs[5];
}
#endif

/*
 * Some kernels preempt a tp_btf program, and until it goes on skip it for all other tasks of that
 * CPU. There the loader takes its classic twin, which cannot be preempted. With a result of 0,
 * every perf session would lose the hit.
 */
#define SYSCALL_PROGRAMS(name, tracepoint, function, ...)        \
	SEC("tp_btf/" #tracepoint)                               \
	int name(__u64 *ctx)                                     \
	{                                                        \
		function(ctx, false __VA_OPT__(, ) __VA_ARGS__); \
		return 0;                                        \
	}                                                        \
	SEC("tracepoint")                                        \
	int name##_classic(__u64 *ctx)                           \
	{                                                        \
		function(ctx, true __VA_OPT__(, ) __VA_ARGS__);  \
		return 1;                                        \
	}

static __always_inline struct pt_regs *syscall_registers(const __u64 *ctx, bool is_classic)
{
	return is_classic ? (void *)bpf_task_pt_regs(current_task()) : ARGUMENT(void *, 0);
}

/* In both kinds of program, an entry has the call's number in the second word. */
static __always_inline __u32 entered_number(const __u64 *ctx)
{
	return ctx[1];
}

static __always_inline __s64 syscall_result(const __u64 *ctx, bool is_classic)
{
	return (__s64)ctx[is_classic ? 2 : 1];
}

static __always_inline void write_enter(__u32 kind, __u32 type, const struct pt_regs *regs,
					__u64 call)
{
	__u64 args[MAX_VALUES];
	struct encoder encoder;
	struct claim claim;

	if (!event_begin(&claim, POOL_EVENTS, type, MAX_NUMBER_SIZE + VALUES_SIZE(MAX_VALUES),
			 CALLED_BY_TASK) ||
	    !encode_head(&claim, &encoder, kind))
		return;
	syscall_arguments(regs, call, args);
	encode_number(&encoder, call);
	encode_values(&claim, &encoder, SYSCALL_ROW(call), args, MAX_VALUES);
	/* The exit that most likely comes next need not repeat the number. */
	row_at(claim.lane, ROW_EXIT)->values[EXIT_CALL] = call;
	encode_end(&claim, &encoder);
}

static __always_inline void write_exit(__u32 kind, __u32 type, __u64 call, __s64 result)
{
	const __u64 values[MAX_VALUES] = {
		[EXIT_CALL] = call,
		[EXIT_RESULT] = (__u64)result << 1 ^ (__u64)(result >> 63),
	};
	struct encoder encoder;
	struct claim claim;

	if (!event_begin(&claim, POOL_EVENTS, type, VALUES_SIZE(EXIT_VALUES), CALLED_BY_TASK) ||
	    !encode_head(&claim, &encoder, kind))
		return;
	encode_values(&claim, &encoder, ROW_EXIT, values, EXIT_VALUES);
	encode_end(&claim, &encoder);
}

/* The kernel's record of any syscall event has the number, then the arguments or the result. */
static __always_inline bool syscall_passes_filter(__u32 slot, __u64 *ctx, bool is_classic,
						  enum syscall_phase phase, __u64 call)
{
	__u64 record[2 + MAX_VALUES];

	if (!settings.has_filters || !slot)
		return true;
	record[1] = (__s32)(call >> 1);
	if (phase == SYSCALL_ENTER)
		syscall_arguments(syscall_registers(ctx, is_classic), call, record + 2);
	else
		record[2] = syscall_result(ctx, is_classic);
	return filter_passes(slot, record);
}

static __always_inline void record_syscall(__u64 *ctx, bool is_classic, __u32 kind,
					   enum syscall_phase phase)
{
	const struct pt_regs *regs = syscall_registers(ctx, is_classic);
	__u64 number = phase == SYSCALL_ENTER ? entered_number(ctx) : syscall_number(regs);
	__u64 call = SYSCALL_CALL(number, in_compat_syscall());
	__u32 type = settings.type_of_kind[kind];

	if (kind == RECORD_SYSCALL_ENTER || kind == RECORD_SYSCALL_EXIT) {
		/* As in the kernel, syscalls:* leave out 32-bit calls. */
		barrier_var(number);
		if (call & 1 || number >= SYSCALL_SLOTS)
			return;
		type = control.syscall_types[phase][number];
		if (!type--)
			return;
	}
	if (!event_is_on(type) || !scope_has_current() ||
	    !syscall_passes_filter(config_of(type)->filter, ctx, is_classic, phase, call))
		return;
	preempt_off();
	if (phase == SYSCALL_ENTER)
		write_enter(kind, type, regs, call);
	else
		write_exit(kind, type, call, syscall_result(ctx, is_classic));
	preempt_on();
}

SYSCALL_PROGRAMS(sys_enter, sys_enter, record_syscall, RECORD_RAW_ENTER, SYSCALL_ENTER)
SYSCALL_PROGRAMS(sys_exit, sys_exit, record_syscall, RECORD_RAW_EXIT, SYSCALL_EXIT)
SYSCALL_PROGRAMS(syscalls_enter, sys_enter, record_syscall, RECORD_SYSCALL_ENTER, SYSCALL_ENTER)
SYSCALL_PROGRAMS(syscalls_exit, sys_exit, record_syscall, RECORD_SYSCALL_EXIT, SYSCALL_EXIT)
