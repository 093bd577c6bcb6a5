// SPDX-License-Identifier: GPL-2.0
#include "pinned/memory.h"
#include "unit.h"

static u64 memory_taken(const struct geometry *geometry)
{
	return (u64)geometry->slab_count * (geometry->slab_size + SLAB_SLACK) +
	       (u64)POOL_COUNT * geometry_lanes_per_pool(geometry) * geometry_lane_size(geometry) +
	       geometry_ring_slots(geometry) * sizeof(struct ring_slot);
}

static void any_size_gives_a_sane_geometry_within_that_size(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int i = 0; i < 20000; i++) {
		struct buffer_plan plan = { .cpus = 1 + (g_rand_int(random) % 1024 >> i % 10) };
		struct geometry geometry;
		u64 asked;

		plan.size = geometry_minimum(plan.cpus) + ((u64)g_rand_int(random) << 4 >> i % 37);
		plan.tracking_size = i % 3 ? geometry_default_tracking_size(plan.size, plan.cpus)
					   : geometry_minimum(plan.cpus) + g_rand_int(random) / 16;
		asked = plan.size + plan.tracking_size;
		assert_int_equal(geometry_plan(&plan, &geometry), 0);
		assert_true(geometry_is_sane(&geometry));
		assert_in_range(memory_taken(&geometry), asked - asked / 16, asked + asked / 100);
		for (int pool = 0; pool < POOL_COUNT; pool++)
			assert_true(geometry.pools[pool].chunk_count >
				    geometry_lanes_per_pool(&geometry));
	}
}

static void a_size_below_the_minimum_is_refused_with_it(void **state)
{
	struct buffer_plan plan = { .size = MIB, .tracking_size = 16 * MIB, .cpus = 128 };
	g_autofree char *minimum = g_strdup_printf("minimum is %lluK", geometry_minimum(128) / KIB);
	struct geometry geometry;

	assert_int_equal(geometry_plan(&plan, &geometry), -EUSAGE);
	assert_non_null(strstr(error_message(), minimum));
}

static void the_suggested_size_fits_with_a_little_less_free(void **state)
{
	struct memory memory = { .total = 64 * GIB, .headroom = 100 * MIB, .tightest = "it" };
	struct buffer_plan plan = { .size = GIB, .cpus = 2 };

	assert_int_equal(memory__fit(&memory, &plan), -ENOMEM);
	assert_non_null(strstr(error_message(), "try 68M"));
	plan.size = 71 * MIB;
	assert_int_equal(memory__fit(&memory, &plan), -ENOMEM);
	plan.size = 70 * MIB;
	assert_int_equal(memory__fit(&memory, &plan), 0);
	memory.headroom -= 3 * MIB;
	plan = (struct buffer_plan){ .size = 68 * MIB, .cpus = 2 };
	assert_int_equal(memory__fit(&memory, &plan), 0);
}

static void the_default_size_leaves_most_of_the_headroom(void **state)
{
	const struct memory memory = { .total = 64 * GIB, .headroom = 100 * MIB };
	struct buffer_plan plan = { .cpus = 2 };

	assert_int_equal(memory__fit(&memory, &plan), 0);
	assert_int_equal(plan.size, 25 * MIB);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_size_gives_a_sane_geometry_within_that_size),
		cmocka_unit_test(a_size_below_the_minimum_is_refused_with_it),
		cmocka_unit_test(the_suggested_size_fits_with_a_little_less_free),
		cmocka_unit_test(the_default_size_leaves_most_of_the_headroom),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
