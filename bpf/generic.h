/* SPDX-License-Identifier: GPL-2.0 */
/* The generic path: copies any tracepoint's record. The link's cookie names the event. */
#pragma once

#include "bpf/stack.h"

/* The kernel does not pass the length. It lays variable fields out in order, after the rest. */
static __always_inline __u32 record_size(const struct event_config *config, const __u8 *record)
{
	__u32 location, end;

	if (!config->last_dynamic)
		return config->fixed_size;
	location = read_kernel_u32(record + config->last_dynamic);
	end = config->dynamic_base + (location & 0xffff) + (location >> 16);
	return end > config->fixed_size && end <= MAX_BYTES ? end : config->fixed_size;
}

/* `capture` is NULL for an event with no stack. */
static __always_inline void write_generic(__u32 type, const __u8 *record, struct capture *capture)
{
	__u32 size = record_size(config_of(type), record) - COMMON_FIELDS_SIZE;
	__u32 room = 2 * MAX_NUMBER_SIZE + size + (capture ? stacks_size(capture) : 0);
	struct encoder encoder;
	struct claim claim;

	if (!event_begin(&claim, POOL_EVENTS, type, room, CALLED_BY_ANYONE))
		return;
	if (capture)
		encode_stacks(claim.index, capture);
	if (!encode_head(&claim, &encoder, RECORD_GENERIC))
		return;
	encode_number(&encoder, type);
	encode_bytes(&encoder, record + COMMON_FIELDS_SIZE, size);
	encode_end(&claim, &encoder);
}

/* Not inline, so that its variables are off the stack while mappings are written. */
static __noinline void write_captured(__u32 type, const __u8 *record, struct capture *capture)
{
	write_generic(type, record, capture);
}

/* `wanted` has the CAPTURE bits. */
static __always_inline void write_with_stack(__u32 type, void *ctx, __u64 wanted)
{
	struct capture *capture = capture_claim(type);

	if (!capture)
		return;
	capture_stacks(ctx, capture, wanted, 0);
	write_pending(&capture->search, &capture->mapping, &capture->repeats);
	write_captured(type, ctx, capture);
	capture_release(capture);
}

static __always_inline void record_tracepoint(void *ctx, __u64 cookie, bool with_stack)
{
	__u32 type = cookie & (MAX_EVENTS - 1);

	if (!event_is_on(type) || (__u32)cookie != EVENT_COOKIE(type, config_of(type)->epoch))
		return;
	if (!filter_passes(config_of(type)->filter, ctx))
		return;
	if (settings.has_classic_syscalls)
		preempt_off();
	if (with_stack)
		write_with_stack(type, ctx,
				 filter_passes(config_of(type)->stacks_filter, ctx) ? cookie : 0);
	else
		write_generic(type, ctx, NULL);
	if (settings.has_classic_syscalls)
		preempt_on();
}

static __noinline void record_generic(void *ctx, __u64 cookie)
{
	record_tracepoint(ctx, cookie, false);
}

/* A hit outside the scope is turned away before any call. */
static __always_inline void enter_generic(void *ctx, __u64 cookie)
{
	cookie = cookie ?: bpf_get_attach_cookie(ctx);
	if (scope_has_record(config_of(cookie), ctx))
		record_generic(ctx, cookie);
}

/* One for all the events of an attach, since it takes the verifier much longer than the others. */
SEC("tracepoint")
int with_stack(void *ctx)
{
	__u64 cookie = bpf_get_attach_cookie(ctx);

	if (scope_has_record(config_of(cookie), ctx))
		record_tracepoint(ctx, cookie, true);
	return 1;
}

/* With a result of 0, every perf session on the machine would lose this hit. */
#define GENERIC_PROGRAM(number)                                  \
	SEC("tracepoint")                                        \
	int generic_##number(void *ctx)                          \
	{                                                        \
		enter_generic(ctx, settings.cookies[0##number]); \
		return 1;                                        \
	}

/* GENERIC_PROGRAMS of them, numbered in octal. */
#define EIGHT_GENERIC_PROGRAMS(high) \
	GENERIC_PROGRAM(high##0)     \
	GENERIC_PROGRAM(high##1)     \
	GENERIC_PROGRAM(high##2)     \
	GENERIC_PROGRAM(high##3)     \
	GENERIC_PROGRAM(high##4)     \
	GENERIC_PROGRAM(high##5)     \
	GENERIC_PROGRAM(high##6)     \
	GENERIC_PROGRAM(high##7)

EIGHT_GENERIC_PROGRAMS(0)
EIGHT_GENERIC_PROGRAMS(1)
