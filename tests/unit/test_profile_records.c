// SPDX-License-Identifier: GPL-2.0
/* The stored bytes of samples, stacks and mappings, which later releases must go on reading. */
#include "pinned/decode.h"
#include "stream/expand.h"
#include "unit.h"

/* A number below 32. */
#define SMALL(value) ((value) << NUMBER_TAG_BITS)
#define STACK(kind) (RECORD_STACK | (kind) << RECORD_KIND_BITS)
#define WORD(low) low, 0, 0, 0, 0, 0, 0, 0

struct fixture {
	struct type_table types;
	struct decoder *decoder;
	u8 *bytes;
	struct event event;
	u64 room[MAX_EXPANDED_SIZE / sizeof(u64)];
};

static int set_up(void **state)
{
	struct fixture *f = *state = g_new0(struct fixture, 1);

	type_table__init(&f->types);
	f->decoder = decoder__new(&f->types, G_MAXUINT64);
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *f = *state;

	decoder__free(f->decoder);
	g_free(f->bytes);
	g_free(f);
	return 0;
}

static void start(struct fixture *f, const u8 *bytes, size_t size)
{
	f->bytes = memcpy(g_malloc0(size + DECODE_PADDING), bytes, size);
	decoder__start(f->decoder, f->bytes, size);
}

static const struct event *next(struct fixture *f)
{
	const struct record *record = &f->decoder->record;
	u8 *room = (u8 *)f->room;

	assert_int_equal(decoder__next(f->decoder), 1);
	f->event = (struct event){ 0 };
	if (record->kind == RECORD_MAPPING)
		expand_mapping(record, &f->event, room);
	else
		room = expand_sample(record, &f->event, room);
	if (record->stack.use)
		expand_stack(record, &f->event, room);
	return &f->event;
}

static void expect_stack(const struct event *event, const u64 *expected, size_t size)
{
	assert_int_equal(event->stack_size * sizeof(u64), size);
	assert_memory_equal(event->stack, expected, size);
}

static void frames_serve_later_samples(void **state)
{
	/* clang-format off */
	static const u8 bytes[] = {
		STACK(STACK_FRAMES), SMALL(2), SMALL(24), SMALL(5),
		STACK(STACK_FROM_IP), 0, 0, 4, 0,
		RECORD_SAMPLE, 1 << SAMPLE_IP, SMALL(7),
		RECORD_SAMPLE, 0,
		STACK(STACK_WHOLE), 0, 0, 14, 0,
		RECORD_SAMPLE, 0,
		STACK(STACK_WHOLE), 200, 0, 17, 0,
		RECORD_SAMPLE, 0,
	};
	/* clang-format on */
	static const u64 from_ip[] = { PERF_CONTEXT_USER, 7, 12, 9 };
	static const u64 whole[] = { PERF_CONTEXT_USER, 12, 9 };

	start(*state, bytes, sizeof(bytes));
	expect_stack(next(*state), from_ip, sizeof(from_ip));
	assert_int_equal(next(*state)->stack_size, 0);
	expect_stack(next(*state), whole, sizeof(whole));
	/* It points before the chunk, and at what are no frames. */
	assert_int_equal(next(*state)->stack_size, 0);
}

static void a_sample_has_its_branches(void **state)
{
	/* clang-format off */
	static const u8 bytes[] = {
		RECORD_SAMPLE, 1 << SAMPLE_PERIOD | 1 << SAMPLE_HAS_BRANCHES, SMALL(30), SMALL(1),
		SMALL(24), WORD(0x10), WORD(0x20), WORD(1),
	};
	/* clang-format on */
	const struct event *event;

	start(*state, bytes, sizeof(bytes));
	event = next(*state);
	assert_int_equal(event->period, 30);
	assert_int_equal(event->branch_count, 1);
	assert_int_equal(event->branches[0].from, 0x10);
	assert_int_equal(event->branches[0].to, 0x20);
	assert_true(event->branches[0].mispred);
}

static void names_serve_later_mappings(void **state)
{
	/* clang-format off */
	static const u8 bytes[] = {
		RECORD_MAPPING, 1 << MAPPING_START, SMALL(1),
		SMALL(0), SMALL(2), SMALL(5), 0xab, 0xcd, '/', 'x', 0,
		RECORD_MAPPING, 1 << MAPPING_START, SMALL(3), SMALL(11),
		RECORD_MAPPING, 0, SMALL(31),
	};
	/* clang-format on */
	struct fixture *f = *state;

	start(f, bytes, sizeof(bytes));
	for (u64 page = 1; page <= 2; page++) {
		const struct mapping *mapping = next(f)->mapping;

		assert_int_equal(mapping->start, page * MAPPING_UNIT);
		assert_string_equal(mapping->path, "/x");
		assert_int_equal(mapping->build_id_size, 2);
		assert_int_equal(mapping->build_id[1], 0xcd);
	}
	assert_int_equal(decoder__next(f->decoder), -EBADMSG);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(frames_serve_later_samples),
		TEST(a_sample_has_its_branches),
		TEST(names_serve_later_mappings),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
