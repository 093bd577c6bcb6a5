/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Captures stacks and writes them into the chunk of their event. The kernel's frames and the
 * process's are stored apart, and a later event with the same frames points back to them.
 */
#pragma once

#include "bpf/mapping.h"

/* Only the preemptible programs of syscalls:* can be interrupted by another that takes stacks. */
#define CAPTURES_PER_CPU 2

struct frames {
	__u64 hash;
	__u32 first; /* 1 if addresses[0] is the sample's ip, and so is left out */
	__u32 end;
	__u64 addresses[MAX_FRAMES + 1];
};

struct branch {
	__u64 from;
	__u64 to;
	__u64 flags;
};

struct capture {
	__u32 busy;
	__u32 branch_bytes;
	struct frames kernel;
	struct frames user;
	struct repeats repeats;
	struct code_search search;
	struct description mapping;
	struct branch branches[MAX_BRANCHES];
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, CAPTURES_PER_CPU);
	__type(key, __u32);
	__type(value, struct capture);
} captures SEC(".maps");

static __always_inline bool is_user_address(__u64 address)
{
	return (__s64)address > 0;
}

/* Preemption must be off until capture_release(). If it fails, the drop has been counted. */
static __always_inline struct capture *capture_claim(__u32 type)
{
	__u32 level = 0;
	struct capture *capture = bpf_map_lookup_elem(&captures, &level);

	if (rarely(capture && load_once(capture->busy))) {
		level++;
		capture = bpf_map_lookup_elem(&captures, &level);
	}
	if (rarely(!capture || load_once(capture->busy))) {
		count_drop(-1, type, 0);
		return NULL;
	}
	capture->busy = 1;
	barrier();
	return capture;
}

static __always_inline void capture_release(struct capture *capture)
{
	barrier();
	capture->busy = 0;
}

OUT_OF_LINE int hash_kernel_frames(struct frames *frames)
{
	__u64 hash = 1;

	if (!frames)
		return 0;
	for (__u64 i = frames->first & 1; i < MAX_FRAMES && i < frames->end; i++)
		hash = hash_add(hash, frames->addresses[i]);
	frames->hash = hash;
	return 0;
}

struct user_walk {
	struct capture *capture;
	struct known_code *known;
};

static long check_user_frame(__u32 position, void *context)
{
	const struct user_walk *walk = context;
	struct frames *frames = &walk->capture->user;
	__u64 address = frames->addresses[position & MAX_FRAMES];

	if (!is_code(walk->known, &walk->capture->search, address)) {
		frames->end = position;
		return 1;
	}
	if (position >= frames->first)
		frames->hash = hash_add(frames->hash, address);
	return 0;
}

/* Without frame pointers the unwinder strays into the process's data, which must not be stored. */
OUT_OF_LINE int cut_user_frames(struct capture *capture)
{
	struct user_walk walk = { capture, get_known_code() };

	if (!capture || !walk.known)
		return 0;
	capture->user.hash = 1;
	bpf_loop(capture->user.end, check_user_frame, &walk, 0);
	return 0;
}

static __always_inline void read_frames(void *ctx, struct frames *frames, __u64 flags, __u64 ip)
{
	long size = bpf_get_stack(ctx, frames->addresses, MAX_FRAMES * sizeof(__u64), flags);

	frames->end = size > 0 ? (__u64)size / sizeof(__u64) : 0;
	frames->first = ip && frames->addresses[0] == ip;
}

/* `wanted` has the CAPTURE bits, and `ip` is a sample's, or 0. Tells whether there is a process. */
static __always_inline bool capture_stacks(void *ctx, struct capture *capture, __u64 wanted,
					   __u64 ip)
{
	bool has_process =
		(wanted & CAPTURE_USER_STACK || ip) && code_search_begin(&capture->search);

	capture->kernel.first = capture->kernel.end = 0;
	capture->user.first = capture->user.end = 0;
	if (wanted & CAPTURE_KERNEL_STACK && !is_user_address(ip)) {
		read_frames(ctx, &capture->kernel, 0, ip);
		hash_kernel_frames(&capture->kernel);
	}
	if (wanted & CAPTURE_USER_STACK && has_process) {
		read_frames(ctx, &capture->user, BPF_F_USER_STACK, ip);
		cut_user_frames(capture);
	}
	return has_process;
}

/* The most that encode_stacks() writes. */
static __always_inline __u32 stacks_size(const struct capture *capture)
{
	return STACK_USE_SIZE + 2 + (capture->kernel.end + capture->user.end + 2) * MAX_NUMBER_SIZE;
}

struct frame_writer {
	struct lane *lane;
	__u8 *slab;
	const struct frames *frames;
};

static long put_frame(__u32 count, void *context)
{
	const struct frame_writer *writer = context;
	const __u64 *addresses = writer->frames->addresses;
	__u64 position = count + writer->frames->first;
	__u8 *at = in_slab(writer->slab, writer->lane->position);
	__s64 step = (__s64)(addresses[position & MAX_FRAMES] -
			     (count ? addresses[(position - 1) & MAX_FRAMES] : 0));

	if (!at)
		return 1;
	lane_advance(writer->lane, at, put_number(at, (__u64)step << 1 ^ step >> 63));
	return 0;
}

/* Writes the frames unless the chunk has them. Gives their offset in it, or 0 if there are none. */
OUT_OF_LINE int store_frames(__u32 index, struct repeats *repeats, const struct frames *frames)
{
	struct frame_writer writer = { lane_at(index), NULL, frames };
	struct lane *lane = writer.lane;
	__u32 offset;
	__u8 *at;

	if (!lane || !repeats || !frames || frames->end <= frames->first)
		return 0;
	offset = repeats_find(repeats, lane, index, frames->hash);
	if (offset)
		return (int)offset;

	offset = lane_offset(lane);
	writer.slab = slab_at(lane->slab);
	at = in_slab(writer.slab, lane->position);
	if (!at)
		return 0;
	at[0] = RECORD_STACK | STACK_FRAMES << RECORD_KIND_BITS;
	lane_advance(lane, at, put_number(at + 1, frames->end - frames->first));
	bpf_loop(frames->end - frames->first, put_frame, &writer, 0);
	return (int)offset;
}

/* Between event_begin() and encode_head(). */
OUT_OF_LINE int encode_stacks(__u32 index, struct capture *capture)
{
	struct lane *lane = lane_at(index);
	__u32 kernel, user, use, here;
	__u8 *at;

	if (!lane || !capture || !(capture->kernel.end | capture->user.end))
		return 0;
	kernel = store_frames(index, &capture->repeats, &capture->kernel);
	user = store_frames(index, &capture->repeats, &capture->user);
	use = capture->kernel.first | capture->user.first ? STACK_FROM_IP : STACK_WHOLE;
	at = lane_cursor(lane);
	if (!at)
		return 0;
	at[0] = RECORD_STACK | use << RECORD_KIND_BITS;
	here = lane_offset(lane);
	*(__u16 *)(at + 1) = kernel ? here - kernel : 0;
	*(__u16 *)(at + 3) = user ? here - user : 0;
	lane->position += STACK_USE_SIZE;
	return 0;
}
