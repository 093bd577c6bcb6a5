// SPDX-License-Identifier: GPL-2.0
/* Version 1 of the pinned format, as released. A failure here means that users' traces break. */
#include "pinned/decode.h"
#include "pinned/ledger.h"
#include "pinned/manifest.h"
#include "unit.h"

static void the_maps_have_their_layout(void **state)
{
	assert_int_equal(FORMAT_VERSION, 1);
	assert_int_equal(offsetof(struct control, geometry), 64);
	assert_int_equal(offsetof(struct control, pools), 256);
	assert_int_equal(offsetof(struct control, events), 512);
	assert_int_equal(offsetof(struct control, overwritten), 133632);
	assert_int_equal(offsetof(struct control, dropped), 166528);
	assert_int_equal(offsetof(struct control, trigger), 429184);
	assert_int_equal(sizeof(struct chunk), 64);
	assert_int_equal(sizeof(struct lane), 2784);
	assert_int_equal(sizeof(struct task_slot), 40);
	assert_int_equal(sizeof(struct ringbuf_header), 8);
	assert_int_equal(sizeof(struct ledger), 98496);
	assert_int_equal(sizeof(struct checkpoint), 65672);
	assert_int_equal(sizeof(struct dialect), 32);
}

/* clang-format off */
static const u8 records[] = {
	/* Restart at time 1000. */
	0x00, 0xe8, 0x03, 0, 0, 0, 0, 0, 0,
	/* Task 300 of process 300, "sh", in cgroup 1; it becomes the current one. */
	0x01, 0x17, 0x61, 0x09, 0x61, 0x09, 0x9a, 0x43, 0x03, 0x08,
	0x22, 0x2c,
	/* Task 301, otherwise the same. */
	0x01, 0x01, 0x08,
	/* 5 ns later, a switch to it: state 1, both priorities 120. */
	0x2e, 0x05, 0x2d, 0x1d, 0x08, 0xc1, 0x03, 0xc1, 0x03,
	/* 256 ns later it calls number 1, with -1 as the second argument. */
	0x5a, 0x00, 0x01, 0x10, 0x02, 0x07, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff,
	/* At once, that call gives -2. */
	0x1c, 0x02, 0x18,
	/* In a hard interrupt, a generic event of type 3 with two bytes. */
	0x43, 0x04, 0x18, 0x10, 'h', 'i',
};
/* clang-format on */

static const struct record *next(struct decoder *decoder, enum record_kind kind, u64 time, s32 tid)
{
	assert_int_equal(decoder__next(decoder), 1);
	assert_int_equal(decoder->record.kind, kind);
	assert_int_equal(decoder->record.time, time);
	assert_int_equal(decoder->record.current->tid, tid);
	assert_int_equal(decoder->record.current->pid, 300);
	assert_int_equal(decoder->record.current->cgroup, 1);
	assert_string_equal(decoder->record.current->comm, "sh");
	return &decoder->record;
}

static void a_chunk_decodes(void **state)
{
	struct type_table types = {};
	OWNED(decoder) struct decoder *decoder = decoder__new(&types, G_MAXUINT64);
	u8 padded[sizeof(records) + DECODE_PADDING] = {};
	const struct record *record;

	decoder__start(decoder, memcpy(padded, records, sizeof(records)), sizeof(records));
	record = next(decoder, RECORD_SWITCH, 1005, 300);
	assert_int_equal(record->other->tid, 301);
	assert_memory_equal(record->values, ((u64[]){ 1, 120, 120 }), 3 * sizeof(u64));
	record = next(decoder, RECORD_RAW_ENTER, 1261, 301);
	assert_int_equal(record->number, SYSCALL_CALL(1, 0));
	assert_memory_equal(record->values, ((u64[]){ 0, -1, 0, 0, 0, 0 }), 6 * sizeof(u64));
	record = next(decoder, RECORD_RAW_EXIT, 1261, 301);
	assert_int_equal(record->number, SYSCALL_CALL(1, 0));
	assert_int_equal(record->values[EXIT_RESULT], 3);
	record = next(decoder, RECORD_GENERIC, 1261, 301);
	assert_int_equal(record->context, IN_HARDIRQ);
	assert_int_equal(record->type, 3);
	assert_int_equal(record->size, 2);
	assert_memory_equal(record->bytes, "hi", 2);
	assert_int_equal(decoder__next(decoder), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_maps_have_their_layout),
		cmocka_unit_test(a_chunk_decodes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
