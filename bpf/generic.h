/* SPDX-License-Identifier: GPL-2.0 */
/* The generic path: copies any tracepoint's record. The link's cookie names the event. */
#pragma once

#include "bpf/event.h"

/* The kernel does not pass the length. It lays variable fields out in order, after the rest. */
static __always_inline __u32 record_size(const struct event_config *config, const __u8 *record)
{
	__u32 location, end;

	if (!config->last_dynamic)
		return config->fixed_size;
	bpf_probe_read_kernel(&location, sizeof(location), record + config->last_dynamic);
	end = config->dynamic_base + (location & 0xffff) + (location >> 16);
	return end > config->fixed_size && end <= MAX_BYTES ? end : config->fixed_size;
}

static __always_inline void write_generic(__u32 type, const __u8 *record)
{
	__u32 size = record_size(config_of(type), record) - COMMON_FIELDS_SIZE;
	struct encoder encoder;
	struct claim claim;

	if (!event_begin(&claim, POOL_EVENTS, type, 2 * MAX_NUMBER_SIZE + size, CALLED_BY_ANYONE) ||
	    !encode_head(&claim, &encoder, RECORD_GENERIC))
		return;
	encode_number(&encoder, type);
	encode_bytes(&encoder, record + COMMON_FIELDS_SIZE, size);
	encode_end(&claim, &encoder);
}

static __noinline void record_generic(void *ctx)
{
	__u64 cookie = bpf_get_attach_cookie(ctx);
	__u32 type = cookie & (MAX_EVENTS - 1);

	if (!event_is_on(type) || cookie != EVENT_COOKIE(type, config_of(type)->epoch))
		return;
	/* Recent kernels run the programs of syscalls:* preemptibly. */
	preempt_off();
	write_generic(type, ctx);
	preempt_on();
}

/* With a result of 0, every perf session on the machine would lose this hit. */
#define GENERIC_PROGRAM(number)         \
	SEC("tracepoint")               \
	int generic_##number(void *ctx) \
	{                               \
		record_generic(ctx);    \
		return 1;               \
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
EIGHT_GENERIC_PROGRAMS(2)
EIGHT_GENERIC_PROGRAMS(3)
