// SPDX-License-Identifier: GPL-2.0
/* The table by which a record points back to a stack or a file name in its chunk. */
#include <glib.h>

#include "bpf/repeat.h"
#include "unit.h"

#define CHUNKS 20000

static struct repeats repeats;
static struct lane lane;

static void open_chunk(void)
{
	lane.serial++;
	lane.position = lane.start + 1;
}

static __u32 find(__u64 contents)
{
	__u32 offset = repeats_find(&repeats, &lane, 0, hash_add(1, contents));

	lane.position += !offset;
	return offset;
}

static void the_halves_of_a_stack_never_evict_each_other(void **state)
{
	for (int chunk = 0; chunk < CHUNKS; chunk++) {
		open_chunk();
		for (int event = 0; event < 3; event++) {
			assert_int_equal(find(0xffff1234), event ? 1 : 0);
			assert_int_equal(find(0x5678), event ? 2 : 0);
		}
	}
}

static void a_crowded_table_points_only_to_the_same_contents(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	__u64 stored[4096];
	int found = 0;

	for (int chunk = 0; chunk < 20; chunk++) {
		open_chunk();
		while (lane_offset(&lane) < G_N_ELEMENTS(stored)) {
			__u32 next = lane_offset(&lane);
			__u64 contents = g_rand_int_range(random, 0, 1000);
			__u32 offset = find(contents);

			assert_in_range(offset, 0, next - 1);
			if (offset)
				assert_int_equal(stored[offset], contents);
			stored[next] = contents;
			found += offset != 0;
		}
	}
	assert_true(found > 10000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_halves_of_a_stack_never_evict_each_other),
		cmocka_unit_test(a_crowded_table_points_only_to_the_same_contents),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
