/* SPDX-License-Identifier: GPL-2.0 */
/* The program of sampled events. The link's cookie has the event's type and what to capture. */
#pragma once

#include "bpf/stack.h"

/* struct bpf_perf_event_data, without the architecture's headers. */
struct sample_context {
#ifdef TARGET_x86_64
	__u64 before_ip[16], ip, after_ip[4];
#else
	__u64 before_ip[32], ip, after_ip[1];
#endif
	__u64 period;
};

OUT_OF_LINE int note_address(struct code_search *search, __u64 address)
{
	struct known_code *known = get_known_code();

	if (search && known && is_user_address(address))
		is_code(known, search, address);
	return 0;
}

static long note_branch(__u32 position, void *context)
{
	struct capture *capture = *(struct capture **)context;
	const struct branch *branch = &capture->branches[position & (MAX_BRANCHES - 1)];

	note_address(&capture->search, branch->from);
	note_address(&capture->search, branch->to);
	return 0;
}

static __always_inline void capture_branches(void *ctx, struct capture *capture, bool has_process)
{
	long size = bpf_read_branch_records(ctx, capture->branches, sizeof(capture->branches), 0);

	if (size <= 0)
		return;
	capture->branch_bytes = size;
	if (has_process)
		bpf_loop((__u64)size / sizeof(struct branch), note_branch, &capture, 0);
}

OUT_OF_LINE int append_branches(__u32 index, const struct capture *capture)
{
	struct lane *lane = lane_at(index);
	struct encoder encoder;

	if (!capture || !encode_resume(&encoder, lane))
		return 0;
	encode_bytes(&encoder, capture->branches, capture->branch_bytes);
	encode_pause(&encoder, lane);
	return 0;
}

OUT_OF_LINE int write_sample(struct capture *capture, __u32 type, __u64 ip, __u64 period)
{
	const __u64 values[MAX_VALUES] = {
		[SAMPLE_TYPE] = type,
		[SAMPLE_IP] = ip,
		[SAMPLE_PERIOD] = period,
		[SAMPLE_HAS_BRANCHES] = capture && capture->branch_bytes,
	};
	struct encoder encoder;
	struct claim claim;

	if (!capture || !event_begin(&claim, POOL_EVENTS, type,
				     stacks_size(capture) + VALUES_SIZE(SAMPLE_VALUES) +
					     MAX_NUMBER_SIZE + capture->branch_bytes,
				     CALLED_BY_TASK))
		return 0;
	encode_stacks(claim.index, capture);
	if (!encode_head(&claim, &encoder, RECORD_SAMPLE))
		return 0;
	encode_values(&claim, &encoder, ROW_SAMPLE, values, SAMPLE_VALUES);
	encode_pause(&encoder, claim.lane);
	if (capture->branch_bytes)
		append_branches(claim.index, capture);
	pool_commit(&claim);
	return 0;
}

/* A result of 0 spares the kernel writing to a perf buffer that does not exist. */
SEC("perf_event")
int sample(struct sample_context *ctx)
{
	__u64 cookie = bpf_get_attach_cookie(ctx), ip = ctx->ip;
	__u32 type = cookie & (MAX_EVENTS - 1);
	struct capture *capture;
	bool has_process;

	if (!event_is_on(type) || !scope_has_current() ||
	    !filter_passes(config_of(type)->filter, NULL))
		return 0;
	capture = capture_claim(type);
	if (!capture)
		return 0;
	has_process = capture_stacks(ctx, capture, cookie, ip);
	if (has_process && !capture->user.first)
		note_address(&capture->search, ip);
	capture->branch_bytes = 0;
	if (cookie & CAPTURE_BRANCHES)
		capture_branches(ctx, capture, has_process);
	write_pending(&capture->search, &capture->mapping, &capture->repeats);
	write_sample(capture, type, ip, ctx->period);
	capture_release(capture);
	return 0;
}
