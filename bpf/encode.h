/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes the records of record.h into a claimed lane. Numbers are stored eight bytes at a time
 * and then overlapped by what follows, so each size below includes that overrun.
 */
#pragma once

#include "bpf/pool.h"

#define VALUES_SIZE(count) (1 + (count) * MAX_NUMBER_SIZE)
#define TASK_RECORD_SIZE (1 + VALUES_SIZE(TASK_VALUES))
/* Two tasks, the current one, the context, the head, the time and a slot. */
#define EVENT_OVERHEAD (2 * TASK_RECORD_SIZE + 2 + 1 + 1 + 8 + 2)

/* Bytes needed for a value below 2^56. BPF cannot count bits, and a branch would mispredict. */
static __always_inline __u64 width_of(__u64 value)
{
	const __u64 ones = 0x0101010101010101ULL;
	__u64 used = ((value & ones * 0x7f) + ones * 0x7f) | value;

	used |= used >> 8;
	used |= used >> 16;
	used |= used >> 32;
	return (used >> 7 & ones) * ones >> 56 & 7;
}

static __always_inline __u8 *put_number(__u8 *at, __u64 value)
{
	__u64 extra;

	if (rarely(value >> (56 - NUMBER_TAG_BITS))) {
		*at = NUMBER_TAG_PLAIN;
		store_word(at + 1, value);
		return at + MAX_NUMBER_SIZE;
	}
	extra = width_of(value >> (8 - NUMBER_TAG_BITS));
	store_word(at, value << NUMBER_TAG_BITS | extra);
	return at + 1 + extra;
}

static __always_inline struct row *row_at(struct lane *lane, __u64 id)
{
	struct row *row = &lane->rows[id];

	if (rarely(row->serial != lane->serial))
		*row = (struct row){ .serial = lane->serial };
	return row;
}

/* Adds a bit to `changed` for each number that it puts. */
static __always_inline __u8 *put_changes(__u8 *at, struct row *row, const __u64 *values, int count,
					 __u32 *changed)
{
#pragma GCC unroll 6
	for (int i = 0; i < MAX_VALUES; i++) {
		if (i >= count || values[i] == row->values[i])
			continue;
		at = put_number(at, values[i] ^ row->values[i]);
		row->values[i] = values[i];
		*changed |= 1 << i;
	}
	return at;
}

static __always_inline __u8 *put_values(__u8 *at, struct row *row, const __u64 *values, int count)
{
	__u32 changed = 0;
	__u8 *end = put_changes(at + 1, row, values, count, &changed);

	*at = changed;
	return end;
}

static __always_inline __u8 *lane_cursor(const struct lane *lane)
{
	return in_slab(slab_at(lane->slab), lane->position);
}

static __always_inline void lane_advance(struct lane *lane, const __u8 *start, const __u8 *end)
{
	__u64 size = end - start;

	/* Or the compiler works on the pointers' low halves, which older verifiers refuse. */
	barrier_var(size);
	lane->position += size;
}

/* A lane may have fewer slots than a decoder, which then merely remembers more. */
static __always_inline struct task_slot *slot_of(struct lane *lane, __u64 ids)
{
	return &lane->tasks[ids & (settings.geometry.task_slots - 1)];
}

OUT_OF_LINE int define_task(__u32 index, const struct task_key *key, __u64 cgroup)
{
	struct lane *lane = lane_at(index);
	__u8 *start = lane ? lane_cursor(lane) : NULL;
	__u64 values[MAX_VALUES];

	if (!start || !key)
		return 0;
	values[TASK_TID] = (__u32)key->ids;
	values[TASK_PID] = key->ids >> 32;
	values[TASK_COMM_0] = key->comm[0];
	values[TASK_COMM_1] = key->comm[1];
	values[TASK_CGROUP] = cgroup;
	*start = RECORD_TASK;
	lane_advance(lane, start,
		     put_values(start + 1, row_at(lane, ROW_TASK), values, TASK_VALUES));

	*slot_of(lane, key->ids) = (struct task_slot){ lane->serial, *key };
	if (lane->current_slot == key->ids % MAX_TASK_SLOTS)
		lane->current_slot = NO_SLOT;
	return 0;
}

/* A state record of one or two bytes. */
OUT_OF_LINE int put_state(__u32 index, __u32 head, __u32 operand, __u32 size)
{
	struct lane *lane = lane_at(index);
	__u8 *at = lane ? lane_cursor(lane) : NULL;

	if (!at)
		return 0;
	at[0] = head;
	at[1] = operand;
	lane->position += size;
	return 0;
}

/* Defines the task unless the chunk knows it under this name and cgroup, and gives its slot. */
static __always_inline __u32 encode_task(struct claim *claim, struct task_struct *task)
{
	const struct task_slot *slot;
	struct task_key key;

	task_read_key(task, &key);
	slot = slot_of(claim->lane, key.ids);
	if (rarely(slot->serial != claim->lane->serial || slot->key.ids != key.ids ||
		   slot->key.comm[0] != key.comm[0] || slot->key.comm[1] != key.comm[1] ||
		   slot->key.cgroups != key.cgroups)) {
		/* A copy, so that the key itself can stay in registers. */
		struct task_key copy = key;

		define_task(claim->index, &copy, task_cgroup_id(task));
	}
	return key.ids % MAX_TASK_SLOTS;
}

/* Tells the decoder who is running, and in which enum irq_context, if that has changed. */
static __always_inline void encode_current(struct claim *claim, struct task_struct *task,
					   __u32 context)
{
	struct lane *lane = claim->lane;
	__u32 slot = encode_task(claim, task);

	if (rarely(lane->current_slot != slot)) {
		put_state(claim->index, RECORD_CURRENT | slot >> 8 << RECORD_KIND_BITS, slot, 2);
		lane->current_slot = slot;
	}
	if (rarely(lane->context != context)) {
		put_state(claim->index, RECORD_CONTEXT | context << RECORD_KIND_BITS, 0, 1);
		lane->context = context;
	}
}

/* The event's own record, while it is being written. */
struct encoder {
	__u8 *start;
	__u8 *at;
};

/* Writes the head and the time. All tasks must have been encoded. On failure the claim is over. */
static __always_inline bool encode_head(struct claim *claim, struct encoder *encoder, __u32 kind)
{
	__u64 delta = claim->now - claim->lane->time;
	__u64 width = width_of(delta);

	encoder->start = in_slab(claim->slab, claim->lane->position);
	if (!encoder->start) {
		pool_release(claim);
		return false;
	}
	*encoder->start = kind | width << RECORD_KIND_BITS;
	store_word(encoder->start + 1, delta);
	encoder->at = encoder->start + 1 + width;
	return true;
}

/* A slot, and `count` values unless that is 0. */
static __always_inline void encode_slot(struct claim *claim, struct encoder *encoder, __u32 slot,
					__u64 row, const __u64 *values, int count)
{
	__u8 *at = encoder->at;
	__u32 changed = 0;

	encoder->at += 2;
	if (count)
		encoder->at =
			put_changes(encoder->at, row_at(claim->lane, row), values, count, &changed);
	slot |= changed << SLOT_BITS;
	at[0] = slot;
	at[1] = slot >> 8;
}

static __always_inline void encode_number(struct encoder *encoder, __u64 value)
{
	encoder->at = put_number(encoder->at, value);
}

static __always_inline void encode_values(struct claim *claim, struct encoder *encoder, __u64 row,
					  const __u64 *values, int count)
{
	encoder->at = put_values(encoder->at, row_at(claim->lane, row), values, count);
}

/* `from` is a kernel address. Needs MAX_NUMBER_SIZE beyond `size`. */
static __always_inline void encode_bytes(struct encoder *encoder, const void *from, __u64 size)
{
	barrier_var(size);
	if (size > MAX_BYTES)
		size = MAX_BYTES;
	encode_number(encoder, size);
	copy_from_kernel(encoder->at, size, from);
	encoder->at += size;
}

static __always_inline void encode_end(struct claim *claim, const struct encoder *encoder)
{
	lane_advance(claim->lane, encoder->start, encoder->at);
	pool_commit(claim);
}
