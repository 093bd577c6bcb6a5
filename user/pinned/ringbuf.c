// SPDX-License-Identifier: GPL-2.0
/* Gathers the ringbuf's one-event chunks into pieces, lane by lane. */
#include <linux/bpf.h>

#include "pinned/capture.h"
#include "pinned/decode.h"

/* The piece that a lane's next record joins. */
struct gathering {
	struct piece piece;
	GByteArray *records;
};

static void finish_piece(struct capture *capture, struct gathering *gathering)
{
	static const u8 padding[DECODE_PADDING];

	if (!gathering->records)
		return;
	gathering->piece.size = gathering->records->len;
	g_byte_array_append(gathering->records, padding, sizeof(padding));
	gathering->piece.records = g_byte_array_free(g_steal_pointer(&gathering->records), false);
	g_ptr_array_add(capture->allocations, (void *)gathering->piece.records);
	g_array_append_val(capture->pieces, gathering->piece);
}

static void gather(struct capture *capture, struct gathering *gathering,
		   const struct ringbuf_header *header, u64 time, u32 size)
{
	u64 dropped_now = load_acquire(buffers__lane(capture->buffers, header->lane)->drops.count);
	u64 dropped = dropped_now - (u32)(dropped_now - header->dropped);
	struct piece *piece = &gathering->piece;

	if (gathering->records &&
	    (dropped != piece->drops.count ||
	     gathering->records->len + size + DECODE_PADDING > MAX_CHUNK_SIZE))
		finish_piece(capture, gathering);
	if (!gathering->records) {
		gathering->records = g_byte_array_new();
		*piece = (struct piece){
			.lane = header->lane,
			.first_time = time,
			/* Nothing is ever overwritten, so the sort is all that needs a sequence. */
			.sequence = piece->sequence + 1,
			.drops = { dropped, piece->last_time ? piece->last_time + 1 : time - 1,
				   time - 1 },
		};
	}
	piece->last_time = time;
	g_byte_array_append(gathering->records, (const u8 *)(header + 1), size);
}

/* Gives 1 for a whole record from before the cut, 0 for another, or an error. */
static int add_record(struct capture *capture, struct gathering *lanes, const u32 *words,
		      u32 length)
{
	const struct ringbuf_header *header =
		(const void *)&words[BPF_RINGBUF_HDR_SZ / sizeof(u32)];
	u64 time;

	if (length & (BPF_RINGBUF_BUSY_BIT | BPF_RINGBUF_DISCARD_BIT))
		return 0;
	if (length < sizeof(*header) + RESTART_SIZE || length > SLAB_SLACK ||
	    header->type >= MAX_EVENTS ||
	    buffers__pool_of_lane(capture->buffers, header->lane) != POOL_EVENTS)
		return fail(EBADMSG, "the ringbuf holds a damaged record");
	memcpy(&time, (const u8 *)(header + 1) + 1, sizeof(time));
	if (time >= capture->request.bounds[BOUND_CUT])
		return 0;
	gather(capture, &lanes[header->lane], header, time, length - sizeof(*header));
	return 1;
}

int capture__add_ringbuf(struct capture *capture)
{
	const struct buffers *buffers = capture->buffers;
	u32 lane_count = geometry_lanes_per_pool(&buffers->geometry);
	g_autofree struct gathering *lanes = g_new0(struct gathering, lane_count);
	u64 position = capture->request.ringbuf_position;
	u64 end = load_acquire(*buffers->producer_position);
	int result = 0;

	if (end - position > buffers->geometry.ringbuf_size || position % sizeof(u64))
		return fail(EBADMSG, "something else has been reading the ringbuf");
	capture->ringbuf_position = position;
	capture->ringbuf_used = end - position;
	while (position < end && result >= 0) {
		const u32 *words =
			(const void *)&buffers->ringbuf[position % buffers->geometry.ringbuf_size];
		u32 length = load_acquire(words[0]);
		bool all_passed = capture->ringbuf_position == position;

		result = add_record(capture, lanes, words, length);
		length &= ~(BPF_RINGBUF_BUSY_BIT | BPF_RINGBUF_DISCARD_BIT);
		position += round_up(BPF_RINGBUF_HDR_SZ + (u64)length, sizeof(u64));
		if (result > 0 && all_passed) {
			capture->ringbuf_position = position;
			capture->ringbuf_passed[((const struct ringbuf_header *)&words[2])->type]++;
		}
	}
	for (u32 lane = 0; lane < lane_count; lane++)
		finish_piece(capture, &lanes[lane]);
	return MIN(result, 0);
}
