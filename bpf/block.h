/* SPDX-License-Identifier: GPL-2.0 */
/* The fast path of the block layer's request tracepoints. */
#pragma once

#include "bpf/event.h"

#define MINORBITS 20

static __always_inline __u32 disk_device(const struct gendisk *disk)
{
	return (__u32)disk->major << MINORBITS | disk->first_minor;
}

static __always_inline __u64 request_ioprio(struct request *request)
{
	if (!settings.reports_ioprio)
		return 0;
	if (bpf_core_field_exists(request->ioprio))
		return request->ioprio;
	return request->bio ? request->bio->bi_ioprio : 0;
}

static __always_inline void write_request(__u32 kind, __u32 type, const __u64 *values)
{
	struct encoder encoder;
	struct claim claim;

	if (!event_begin(&claim, POOL_EVENTS, type, VALUES_SIZE(BLOCK_VALUES), CALLED_BY_ANYONE) ||
	    !encode_head(&claim, &encoder, kind))
		return;
	encode_values(&claim, &encoder, ROW_BLOCK, values, BLOCK_VALUES);
	encode_end(&claim, &encoder);
}

static __always_inline int record_request(__u32 kind, struct request *request, __u32 bytes,
					  __u8 status)
{
	__u32 type = settings.type_of_kind[kind];
	struct gendisk *disk = request->q->disk;
	const __u64 values[MAX_VALUES] = {
		[BLOCK_DEV] = disk ? disk_device(disk) : 0,
		[BLOCK_SECTOR] = request->__sector,
		[BLOCK_BYTES] = bytes,
		[BLOCK_FLAGS] = request->cmd_flags,
		[BLOCK_IOPRIO] = request_ioprio(request),
		[BLOCK_STATUS] = status,
	};

	if (!event_is_on(type) || !scope_has_cpu())
		return 0;
	preempt_off();
	write_request(kind, type, values);
	preempt_on();
	return 0;
}

#define REQUEST_PROGRAM(name, kind)                                           \
	SEC("tp_btf/" #name)                                                  \
	int name(__u64 *ctx)                                                  \
	{                                                                     \
		struct request *request = ARGUMENT(struct request *, 0);      \
                                                                              \
		return record_request(kind, request, request->__data_len, 0); \
	}

#define COMPLETION_PROGRAM(name, kind)                                                         \
	SEC("tp_btf/" #name)                                                                   \
	int name(__u64 *ctx)                                                                   \
	{                                                                                      \
		return record_request(kind, ARGUMENT(struct request *, 0), ARGUMENT(__u32, 2), \
				      ARGUMENT(__u8, 1));                                      \
	}

REQUEST_PROGRAM(block_io_start, RECORD_IO_START)
REQUEST_PROGRAM(block_io_done, RECORD_IO_DONE)
REQUEST_PROGRAM(block_rq_insert, RECORD_RQ_INSERT)
REQUEST_PROGRAM(block_rq_issue, RECORD_RQ_ISSUE)
REQUEST_PROGRAM(block_rq_requeue, RECORD_RQ_REQUEUE)
COMPLETION_PROGRAM(block_rq_complete, RECORD_RQ_COMPLETE)
COMPLETION_PROGRAM(block_rq_error, RECORD_RQ_ERROR)
