// SPDX-License-Identifier: GPL-2.0
#include "pinned/frames.h"

#include <linux/perf_event.h>

#include "pinned/number.h"

#define FRAMES_HEAD (RECORD_STACK | STACK_FRAMES << RECORD_KIND_BITS)

const u8 *stack_record_skip(const u8 *at, const u8 *end)
{
	if (*at++ != FRAMES_HEAD)
		return at + STACK_USE_SIZE - 1;
	for (u64 count = take_number(&at); count && at <= end; count--)
		take_number(&at);
	return at;
}

/* `half` is 0 for the kernel's frames and 1 for the process's. */
static u64 *unpack_frames(const struct packed_stack *stack, size_t half, u64 *to)
{
	const u8 *at;
	u64 address = 0, count;
	u16 distance;

	memcpy(&distance, stack->use + 1 + half * sizeof(distance), sizeof(distance));
	if (!distance || distance > stack->use - stack->chunk_start)
		return to;
	at = stack->use - distance;
	if (*at++ != FRAMES_HEAD)
		return to;
	count = take_number(&at);
	for (u64 i = 0; i < MIN(count, MAX_FRAMES) && at < stack->use; i++) {
		u64 step = take_number(&at);

		address += step >> 1 ^ -(step & 1);
		*to++ = address;
	}
	return to;
}

u32 packed_stack__unpack(const struct packed_stack *stack, u64 ip, u64 *ret)
{
	static const u64 markers[] = { PERF_CONTEXT_KERNEL, PERF_CONTEXT_USER };
	bool starts_at_ip = *stack->use >> RECORD_KIND_BITS == STACK_FROM_IP;
	size_t half_of_ip = (s64)ip > 0;
	u64 *to = ret;

	for (size_t half = 0; half < G_N_ELEMENTS(markers); half++) {
		u64 *marker = to;

		*to++ = markers[half];
		if (starts_at_ip && half == half_of_ip)
			*to++ = ip;
		to = unpack_frames(stack, half, to);
		if (to == marker + 1)
			to = marker;
	}
	return to - ret;
}
