/* SPDX-License-Identifier: GPL-2.0 */
/* Reads RECORD_STACK. Frames are unpacked only for the events that somebody wants. */
#pragma once

#include "base/base.h"
#include "bpf/record.h"

/* Both halves with their markers, and a sample's ip. */
#define MAX_STACK_SIZE (2 * (MAX_FRAMES + 1) + 1)

struct packed_stack {
	const u8
		*use; /* the STACK_WHOLE or STACK_FROM_IP record; NULL for an event with no stack */
	const u8 *chunk_start;
};

/* `at` is the record's head. Gives its end, which lies past `end` if the record is damaged. */
const u8 *stack_record_skip(const u8 *at, const u8 *end);

/* As in struct event. Gives how much of ret[MAX_STACK_SIZE] it has filled. */
u32 packed_stack__unpack(const struct packed_stack *stack, u64 ip, u64 *ret);
