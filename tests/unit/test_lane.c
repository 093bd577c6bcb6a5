// SPDX-License-Identifier: GPL-2.0
#include "base/errand.h"
#include "stream/lane.h"
#include "unit.h"

#define EXECS 3000
#define UNUSED_KIND 31

struct fixture {
	struct buffers buffers;
	struct snapshot snapshot;
	struct expander *expander;
	GByteArray *records;
	struct piece piece;
	struct lane_reader *reader;
	GThreadPool *errands;
};

/* From empty to as long as a record can be. */
static u32 path_size(u32 number)
{
	return number % 100 ? number % 100 : number % 200 ? MAX_BYTES : 0;
}

/* Each is a nanosecond after the last, and its path repeats one letter. */
static void add_exec(GByteArray *records, u32 number)
{
	u32 size = path_size(number), packed = size << NUMBER_TAG_BITS | 2;
	g_autofree char *path = g_strnfill(size, (char)('a' + number % 26));

	g_byte_array_append(records, (u8[]){ RECORD_EXEC | 1 << RECORD_KIND_BITS, 1 }, 2);
	g_byte_array_append(records, (u8 *)&packed, 3);
	g_byte_array_append(records, (u8 *)path, size);
}

static int set_up(void **state)
{
	struct fixture *f = *state = g_new0(struct fixture, 1);
	g_autoptr(GPtrArray) no_events = g_ptr_array_new();

	f->buffers.geometry.cpus = 1;
	f->snapshot.buffers = &f->buffers;
	f->snapshot.cut = G_MAXUINT64;
	type_table__init(&f->snapshot.types);
	f->expander = expander__new(&(struct manifest){ .events = no_events }, NULL);
	f->reader = lane_reader__new(&f->snapshot, f->expander, 0, 0);
	f->records = g_byte_array_new();
	for (u32 number = 1; number <= EXECS; number++)
		add_exec(f->records, number);
	f->errands = errand_pool_start(2);
	return !f->errands;
}

static int tear_down(void **state)
{
	struct fixture *f = *state;

	thread_pool_stop(f->errands);
	lane_reader__free(f->reader);
	expander__free(f->expander);
	g_byte_array_unref(f->records);
	g_free(f);
	return 0;
}

/* Gives what ended the lane. */
static int read_all(struct fixture *f)
{
	static const u8 padding[DECODE_PADDING];
	const struct event *events;
	u32 number = 0;
	int count;

	f->piece.size = f->records->len;
	f->piece.records = g_byte_array_append(f->records, padding, sizeof(padding))->data;
	lane_reader__add(f->reader, &f->piece);
	lane_reader__start(f->reader, 4 * KIB, f->errands);
	while ((count = lane_reader__take(f->reader, &events)) > 0) {
		for (int i = 0; i < count; i++) {
			char letter[2] = { (char)('a' + ++number % 26) };

			assert_int_equal(events[i].time, number);
			assert_int_equal(strlen(events[i].path), path_size(number));
			assert_int_equal(strspn(events[i].path, letter), path_size(number));
		}
	}
	assert_int_equal(number, EXECS);
	return count;
}

static void events_larger_than_a_batch_come_whole(void **state)
{
	assert_int_equal(read_all(*state), 0);
}

static void damage_is_told_after_the_events_before_it(void **state)
{
	struct fixture *f = *state;

	g_byte_array_append(f->records, (u8[]){ UNUSED_KIND }, 1);
	assert_int_equal(read_all(f), -EBADMSG);
	assert_non_null(strstr(error_message(), "damaged record of kind 31"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(events_larger_than_a_batch_come_whole),
		TEST(damage_is_told_after_the_events_before_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
