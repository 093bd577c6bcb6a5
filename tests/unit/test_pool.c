// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded properties of the pool and the encoder, with the real reader. All of an event follows
 * from its serial number, so any torn or misattributed record shows.
 */
#include <stdio.h>

#include "fake_kernel.h"
#include "pinned/census.h"
#include "unit.h"

#define CPUS 4
#define TYPES 90 /* more than a small chunk's tally has room for */
#define MAX_SERIALS (1 << 20)
#define MAX_BLOB 300

enum {
	TYPE_BLOCK,
	TYPE_SWITCH
};

struct writer {
	GRand *random;
	u32 cpu;
	u32 events;
	u32 interrupt_odds; /* one step in this many is interrupted; 0 for none */
	u32 max_depth;
	u32 depth;
	u32 next_serial;
	u64 completed; /* outermost writes */
	bool is_done;
	u64 fired[TYPES];
};

/* What successive drains have seen. */
struct reader {
	struct type_table types;
	struct checkpoint *mark;
	u64 freed[TYPE_LIMIT];
	struct event_counts sums[TYPES];
	u64 in_gaps;
	u8 seen[CPUS][MAX_SERIALS];
};

static struct writer writers[CPUS];
static struct reader *reader;
static thread_local struct writer *self;

static u64 mix(u64 serial, u64 salt)
{
	u64 value = (serial + salt * 0x632be59bd9b4e019) * 0x9e3779b97f4a7c15;

	value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9;
	return value ^ value >> 32;
}

/* Of any width, and often the same as its predecessor. */
static u64 value_of(u64 serial, int position)
{
	u64 choice = mix(serial, 10 + position);

	return choice % 3 ? 7 : mix(serial, 20 + position) >> choice % 64;
}

static u32 type_of(u64 serial)
{
	u64 choice = mix(serial, 1);

	return choice % 4 ? (choice >> 8) % 2 : (choice >> 8) % TYPES;
}

/* Few tids that collide in the slots, each with several names, processes and cgroups. */
static struct task_struct task_of(u64 serial, int role)
{
	u64 choice = mix(serial / 3, 2 + role), tid = choice % 12 * 256, variant = choice >> 20;
	struct task_struct task = { .cgroup = variant % 9 == 0 ? tid + 1 : 1 };

	task.key.ids = (variant % 7 ? 5ULL : 6ULL) << 32 | tid;
	task.key.cgroups = task.cgroup * 8;
	snprintf((char *)task.key.comm, TASK_COMM_LEN, variant % 5 ? "t%llu" : "renamed-to-%llu",
		 tid);
	return task;
}

static size_t blob_of(u64 serial, u8 *blob)
{
	size_t size = sizeof(serial) + mix(serial, 4) % (MAX_BLOB - sizeof(serial));

	memset(blob, (u8)mix(serial, 5), size);
	memcpy(blob, &serial, sizeof(serial));
	return size;
}

static void write_event(void)
{
	u64 serial = (u64)self->cpu * MAX_SERIALS + self->next_serial++,
	    values[MAX_VALUES] = { serial };
	struct task_struct current = task_of(serial, 0), other = task_of(serial, 1);
	u32 type = type_of(serial), kind = type == TYPE_SWITCH ? RECORD_SWITCH : RECORD_RQ_ISSUE;
	u8 blob[MAX_BLOB];
	u32 slot = 0;
	size_t size = type > TYPE_SWITCH ? blob_of(serial, blob) : 0;
	struct encoder encoder;
	struct claim claim;

	self->fired[type]++;
	for (int i = 1; i < MAX_VALUES; i++)
		values[i] = value_of(serial, i);
	if (!pool_claim(&claim, POOL_EVENTS, type, EVENT_OVERHEAD + VALUES_SIZE(MAX_VALUES) + size))
		return;
	encode_current(&claim, &current, mix(serial / 5, 6) % 8);
	if (type == TYPE_SWITCH)
		slot = encode_task(&claim, &other);
	if (!encode_head(&claim, &encoder, size ? RECORD_GENERIC : kind))
		abort();
	if (size) {
		encode_number(&encoder, type);
		encode_bytes(&encoder, blob, size);
	} else if (type == TYPE_SWITCH) {
		encode_slot(&claim, &encoder, slot, ROW_SWITCH, values, MAX_VALUES);
		claim.lane->current_slot = slot;
	} else {
		encode_values(&claim, &encoder, ROW_BLOCK, values, MAX_VALUES);
	}
	encode_end(&claim, &encoder);
}

static void maybe_interrupt(void)
{
	if (!self || !self->interrupt_odds || self->depth >= self->max_depth ||
	    g_rand_int(self->random) % self->interrupt_odds)
		return;
	self->depth++;
	write_event();
	self->depth--;
}

static void *run_writer(void *writer)
{
	self = writer;
	fake_cpu = self->cpu;
	for (u32 i = 0; i < self->events; i++) {
		/* Time deltas of every width. */
		if (g_rand_int(self->random) % 64 == 0)
			__atomic_add_fetch(&fake_time, 1ULL << g_rand_int(self->random) % 42,
					   __ATOMIC_SEQ_CST);
		write_event();
		__atomic_add_fetch(&self->completed, 1, __ATOMIC_SEQ_CST);
	}
	self = NULL;
	__atomic_store_n(&((struct writer *)writer)->is_done, true, __ATOMIC_SEQ_CST);
	return NULL;
}

static void write_now(u32 cpu, u32 events)
{
	writers[cpu].events = events;
	run_writer(&writers[cpu]);
}

static void wait_for_grace_period(void)
{
	for (int cpu = 0; cpu < CPUS; cpu++) {
		u64 completed = load_acquire(writers[cpu].completed);

		while (!load_acquire(writers[cpu].is_done) &&
		       load_acquire(writers[cpu].completed) == completed)
			g_thread_yield();
	}
}

static void check_task(const struct task *task, struct task_struct expected)
{
	assert_int_equal((u64)task->pid << 32 | task->tid, expected.key.ids);
	assert_memory_equal(task->comm, expected.key.comm, TASK_COMM_LEN);
	assert_int_equal(task->cgroup, expected.cgroup);
}

static void check_record(const struct record *record, u32 cpu)
{
	u8 blob[MAX_BLOB];
	u64 serial;

	memcpy(&serial, record->kind == RECORD_GENERIC ? record->bytes : (u8 *)record->values,
	       sizeof(serial));
	assert_int_equal(serial / MAX_SERIALS, cpu);
	assert_int_equal(reader->seen[cpu][serial % MAX_SERIALS]++, 0);
	assert_int_equal(record->type, type_of(serial));
	assert_int_equal(record->context, mix(serial / 5, 6) % 8);
	check_task(record->current, task_of(serial, 0));
	if (record->kind == RECORD_SWITCH)
		check_task(record->other, task_of(serial, 1));
	if (record->kind == RECORD_GENERIC) {
		assert_int_equal(record->size, blob_of(serial, blob));
		assert_memory_equal(record->bytes, blob, record->size);
		return;
	}
	for (int i = 1; i < MAX_VALUES; i++)
		assert_int_equal(record->values[i], value_of(serial, i));
}

static void check_pieces(const struct capture *capture, u64 *decoded)
{
	OWNED(decoder)
	struct decoder *decoder = decoder__new(&reader->types, capture->request.bounds[BOUND_CUT]);

	for (u32 i = 0; i < capture->pieces->len; i++) {
		const struct piece *piece = capture__piece(capture, i);
		int result;

		if (piece->last_time < reader->mark->time)
			continue;
		decoder__start(decoder, piece->records, piece->size);
		while ((result = decoder__next(decoder)) > 0) {
			assert_in_range(decoder->record.time, piece->first_time, piece->last_time);
			if (decoder->record.time < reader->mark->time)
				continue;
			check_record(&decoder->record, buffers__cpu_of_lane(&buffers, piece->lane));
			decoded[decoder->record.type]++;
		}
		assert_int_equal(result, 0);
	}
}

static struct capture *capture_from_mark(bool eager)
{
	struct capture_request request = {
		.bounds = { 0, reader->mark->time, reader->mark->time, clock_now() },
		.eager = eager,
		.ringbuf_position = buffers.ringbuf ? *buffers.consumer_position : 0,
	};
	struct capture *capture;

	wait_for_grace_period();
	assert_int_equal(capture__new(&buffers, &request, &capture), 0);
	return capture;
}

static void drain(void)
{
	u64 tickets = load_acquire(control.pools[POOL_EVENTS].head), decoded[TYPES] = {};
	OWNED(capture) struct capture *capture = capture_from_mark(true);
	OWNED(census) struct census *census = NULL;

	assert_int_equal(census__new(capture, &reader->types, reader->mark, reader->freed, &census),
			 0);
	check_pieces(capture, decoded);
	for (u32 type = 0; type < TYPES; type++) {
		struct event_counts counts = census__count(census, type, BOUND_MARK, reader->mark);

		assert_int_equal(counts.held, decoded[type]);
		reader->sums[type].held += counts.held;
		reader->sums[type].overwritten += counts.overwritten;
		reader->sums[type].dropped += counts.dropped;
		reader->freed[type] += capture->ringbuf_passed[type];
	}
	for (u32 i = 0; i < census->gaps->len; i++)
		reader->in_gaps += g_array_index(census->gaps, struct gap, i).lost;
	memcpy(reader->mark, census->at_cut, checkpoint_size(&buffers.geometry));

	if (buffers.ringbuf)
		__atomic_store_n(buffers.consumer_position, capture->ringbuf_position,
				 __ATOMIC_SEQ_CST);
	control.pools[POOL_EVENTS].limit =
		tickets + buffers.geometry.pools[POOL_EVENTS].chunk_count;
	wait_for_grace_period();
	__atomic_store_n(&control.full[POOL_EVENTS], 0, __ATOMIC_SEQ_CST);
}

/* Checks that every event is accounted for, and gives the sums. */
static struct event_counts check_accounts(void)
{
	struct event_counts total = {};

	for (u32 type = 0; type < TYPES; type++) {
		const struct event_counts *sums = &reader->sums[type];
		u64 fired = 0;

		for (int cpu = 0; cpu < CPUS; cpu++)
			fired += writers[cpu].fired[type];
		assert_int_equal(sums->held + sums->overwritten + sums->dropped, fired);
		total.held += sums->held;
		total.overwritten += sums->overwritten;
		total.dropped += sums->dropped;
	}
	return total;
}

static void set_up(struct buffer_plan plan, u32 seed)
{
	static u64 positions[2];
	const struct geometry *geometry = &buffers.geometry;
	struct ring_slot *ring;

	plan.cpus = CPUS;
	plan.size = plan.size ?: geometry_minimum(CPUS);
	plan.tracking_size = MIB;
	buffers = (struct buffers){ .control = memset(&control, 0, sizeof(control)) };
	assert_int_equal(geometry_plan(&plan, &buffers.geometry), 0);
	settings.geometry = *geometry;
	buffers.lanes = g_malloc0_n(buffers__lane_count(&buffers), geometry_lane_size(geometry));
	buffers.ring = ring = g_new0(struct ring_slot, geometry_ring_slots(geometry));
	buffers.slabs = g_malloc0_n(geometry->slab_count, geometry->slab_size + SLAB_SLACK);
	buffers.ringbuf = g_malloc0_n(2, geometry->ringbuf_size);
	buffers.consumer_position = memset(positions, 0, sizeof(positions));
	buffers.producer_position = &positions[1];
	geometry_fill_ring(geometry, ring, control.pools);

	reader = g_new0(struct reader, 1);
	reader->mark = g_malloc0(checkpoint_size(geometry));
	type_table__init(&reader->types);
	reader->types.of_kind[RECORD_RQ_ISSUE] = TYPE_BLOCK;
	reader->types.of_kind[RECORD_SWITCH] = TYPE_SWITCH;
	for (u32 cpu = 0; cpu < CPUS; cpu++)
		writers[cpu] = (struct writer){ g_rand_new_with_seed(seed * CPUS + cpu), cpu,
						.is_done = true };
}

static int tear_down(void **state)
{
	for (int cpu = 0; cpu < CPUS; cpu++)
		g_rand_free(writers[cpu].random);
	g_free((void *)buffers.lanes);
	g_free((void *)buffers.ring);
	g_free((void *)buffers.slabs);
	g_free((void *)buffers.ringbuf);
	g_free(reader->mark);
	g_free(reader);
	return 0;
}

/* The serial numbers of a CPU that were seen, which must be an unbroken run. */
static void check_run(u32 cpu, u32 *ret_first, u32 *ret_end)
{
	const u8 *seen = reader->seen[cpu], *first = memchr(seen, 1, MAX_SERIALS);

	assert_non_null(first);
	*ret_first = first - seen;
	*ret_end = *ret_first + strlen((const char *)first);
	assert_null(memchr(seen + *ret_end, 1, MAX_SERIALS - *ret_end));
}

static void a_large_pool_loses_nothing(void **state)
{
	struct event_counts total;

	set_up((struct buffer_plan){ .size = 16 * MIB }, 1);
	for (u32 round = 0; round < 40; round++)
		write_now(round % CPUS, 1000);
	drain();
	total = check_accounts();
	assert_int_equal(total.held, 40000);
	assert_int_equal(reader->in_gaps, 0);
}

static void wrapping_keeps_the_newest_and_an_idle_writers_open_chunk(void **state)
{
	struct event_counts total;
	u32 first, end;

	set_up((struct buffer_plan){ 0 }, 2);
	write_now(1, 5);
	write_now(0, 100000);
	write_now(1, 5);
	drain();
	total = check_accounts();
	assert_true(control.pools[POOL_EVENTS].head >
		    20ULL * buffers.geometry.pools[POOL_EVENTS].chunk_count);
	assert_int_equal(reader->in_gaps, total.overwritten);
	assert_int_equal(total.dropped, 0);
	check_run(0, &first, &end);
	assert_int_equal(first, total.overwritten);
	assert_int_equal(end, 100000);
	check_run(1, &first, &end);
	assert_int_equal(first, 0);
	assert_int_equal(end, 10);
}

static void check_stopping(struct buffer_plan plan)
{
	struct event_counts total;
	u32 first, end;

	set_up(plan, 3);
	write_now(1, 5);
	write_now(0, 30000);
	write_now(1, 5);
	drain();
	total = check_accounts();
	assert_int_equal(total.overwritten, 0);
	assert_int_equal(reader->in_gaps, total.dropped);
	check_run(0, &first, &end);
	assert_int_equal(first, 0);
	assert_int_equal(end, total.held - 5);

	write_now(0, 100);
	drain();
	assert_int_equal(check_accounts().held, total.held + 100);
}

static void a_full_pool_stops_every_cpu_until_a_drain(void **state)
{
	check_stopping((struct buffer_plan){ .stops_when_full = true });
}

static void a_full_ringbuf_stops_every_cpu_until_a_drain(void **state)
{
	check_stopping((struct buffer_plan){ .ringbuf = true });
}

static void a_ringbuf_that_was_only_locked_goes_on(void **state)
{
	struct event_counts total;

	set_up((struct buffer_plan){ .size = MIB, .ringbuf = true }, 3);
	ringbuf_is_locked = true;
	write_now(0, 1);
	ringbuf_is_locked = false;
	write_now(0, 100);
	drain();
	total = check_accounts();
	assert_int_equal(total.held, 100);
	assert_int_equal(total.dropped, 1);
	assert_int_equal(reader->in_gaps, 1);
}

static void a_writer_nested_too_deep_is_counted_as_dropped(void **state)
{
	struct event_counts total;

	set_up((struct buffer_plan){ .size = 16 * MIB }, 4);
	writers[0].interrupt_odds = 12;
	writers[0].max_depth = LANES_PER_CPU;
	write_now(0, 5000);
	drain();
	total = check_accounts();
	assert_int_equal(total.overwritten, 0);
	assert_true(total.dropped > 0);
}

static void a_lapped_reader_gets_no_records_of_a_recycled_chunk(void **state)
{
	OWNED(capture) struct capture *capture = NULL;
	u32 refused = 0;

	set_up((struct buffer_plan){ 0 }, 5);
	write_now(0, 5000);
	capture = capture_from_mark(false);
	write_now(0, 5000);
	for (u32 i = 0; i < capture->pieces->len; i++) {
		struct piece *piece = capture__piece(capture, i);

		if (piece->tally) {
			assert_false(capture__fetch(capture, piece));
			refused++;
		}
	}
	assert_true(refused > 10);
}

static void check_flood(struct buffer_plan plan, u32 seed)
{
	GThread *threads[CPUS];
	struct event_counts total;

	set_up(plan, seed);
	for (int cpu = 0; cpu < CPUS; cpu++) {
		writers[cpu].events = cpu ? 40000 : 100;
		writers[cpu].interrupt_odds = 100;
		writers[cpu].max_depth = LANES_PER_CPU - 1;
		writers[cpu].is_done = false;
		threads[cpu] = g_thread_new("writer", run_writer, &writers[cpu]);
	}
	for (int cpu = 0; cpu < CPUS; cpu++) {
		while (!load_acquire(writers[cpu].is_done))
			drain();
		g_thread_join(threads[cpu]);
	}
	drain();
	total = check_accounts();
	assert_true(total.held > 0);
	assert_int_equal(reader->in_gaps, total.overwritten + total.dropped);
}

static void drains_during_a_flood_account_for_each_event_once(void **state)
{
	for (u32 seed = 0; seed < 9; seed++) {
		if (seed)
			tear_down(state);
		check_flood((struct buffer_plan){ .size = seed < 6 ? 0 : 2 * MIB,
						  .stops_when_full = seed % 3 == 1,
						  .ringbuf = seed % 3 == 2 },
			    seed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(a_large_pool_loses_nothing, tear_down),
		cmocka_unit_test_teardown(wrapping_keeps_the_newest_and_an_idle_writers_open_chunk,
					  tear_down),
		cmocka_unit_test_teardown(a_full_pool_stops_every_cpu_until_a_drain, tear_down),
		cmocka_unit_test_teardown(a_full_ringbuf_stops_every_cpu_until_a_drain, tear_down),
		cmocka_unit_test_teardown(a_ringbuf_that_was_only_locked_goes_on, tear_down),
		cmocka_unit_test_teardown(a_writer_nested_too_deep_is_counted_as_dropped,
					  tear_down),
		cmocka_unit_test_teardown(a_lapped_reader_gets_no_records_of_a_recycled_chunk,
					  tear_down),
		cmocka_unit_test_teardown(drains_during_a_flood_account_for_each_event_once,
					  tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
