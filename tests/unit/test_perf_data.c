// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/mman.h>

#include "foreign.h"
#include "output/perf.h"
#include "perfdata/header.h"
#include "perfdata/own.h"
#include "stream/saved.h"
#include "streams.h"
#include "unit.h"

#define assert_message(words) assert_non_null(strstr(error_message(), words))

static char *describe(struct source *source, const struct selection *selection)
{
	OWNED(stream) struct stream *stream = stream_of(source, selection);
	GString *text = g_string_new(NULL);

	assert_int_equal(stream__describe(stream, text), 0);
	return g_string_free(text, false);
}

static struct source *open_saved(GBytes *bytes)
{
	struct source *source;

	if (open_bytes(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &source))
		fail_msg("%s", error_message());
	return source;
}

static GBytes *save_random(u32 seed, u32 count, bool as_pipe)
{
	return stream__save(stream_of(&script__new_random(seed, count)->source, NULL), as_pipe);
}

static void assert_survives(struct script *script, struct script *twin,
			    const struct selection *selection, bool as_pipe)
{
	g_autofree char *live = describe(&script->source, selection);
	g_autoptr(GBytes) bytes = stream__save(stream_of(&twin->source, selection), as_pipe);
	g_autofree char *saved = describe(open_saved(bytes), NULL);

	assert_string_equal(saved, live);
}

/* Gives the error of opening and reading it, or 0. */
static int read_through(const void *bytes, size_t size)
{
	g_autoptr(GString) text = g_string_new(NULL);
	OWNED(stream) struct stream *stream = NULL;
	struct source *source;
	int err = open_bytes(bytes, size, &source);

	if (err)
		return err;
	stream = stream_of(source, NULL);
	return stream__describe(stream, text);
}

static void a_saved_trace_reads_like_the_live_one(void **state)
{
	/* The largest fills several buffers, and uses more symbols than one record holds. */
	for (u32 seed = 0, count = 1; count < 30000; seed++, count *= 3)
		for (int as_pipe = 0; as_pipe < 2; as_pipe++)
			assert_survives(script__new_random(seed, count),
					script__new_random(seed, count), NULL, as_pipe);
}

static void so_does_an_empty_one(void **state)
{
	assert_survives(script__new(), script__new(), NULL, false);
	assert_survives(script__new(), script__new(), NULL, true);
}

static void so_does_one_of_no_event_types(void **state)
{
	struct script *twins[] = { script__new(), script__new() };

	for (int i = 0; i < 2; i++) {
		g_ptr_array_set_size(twins[i]->source.info->types, 0);
		g_clear_pointer(&twins[i]->source.info->printk_formats, g_free);
	}
	assert_survives(twins[0], twins[1], NULL, false);
}

static void so_does_a_selection(void **state)
{
	const struct selection selection = { .since = "1.0002",
					     .until = "1.0007",
					     .events = (char *[]){ "sched:sched_waking,cpu-clock",
								   NULL },
					     .cpus = (char *[]){ "1-2", NULL } };

	assert_survives(script__new_random(1, 1000), script__new_random(1, 1000), &selection,
			false);
}

static void saving_a_saved_trace_changes_nothing(void **state)
{
	g_autoptr(GBytes) first = save_random(2, 500, true);
	g_autoptr(GBytes) second = stream__save(stream_of(open_saved(first), NULL), false);
	g_autofree char *before = describe(open_saved(first), NULL);
	g_autofree char *after = describe(open_saved(second), NULL);

	assert_string_equal(after, before);
}

static int write_empty_trace(int fd)
{
	OWNED(stream) struct stream *stream = stream_of(&script__new()->source, NULL);

	return perf_write(stream, fd, &(struct perf_write_options){ 0 });
}

static void assert_seekable_layout(int fd)
{
	OWNED(perf_header) struct perf_header *header = NULL;

	assert_int_equal(perf_header__read(fd, &header), 0);
	assert_false(header->is_pipe);
}

static void appending_works_only_on_an_empty_file(void **state)
{
	OWNED(fd) int fd = memfd_create("output", 0);
	off_t size;

	assert_int_equal(fcntl(fd, F_SETFL, O_APPEND), 0);
	assert_int_equal(write_empty_trace(fd), 0);
	assert_seekable_layout(fd);
	size = lseek(fd, 0, SEEK_CUR);
	assert_int_equal(write_empty_trace(fd), -EEXIST);
	assert_int_equal(fcntl(fd, F_SETFL, O_APPEND) | lseek(fd, 0, SEEK_SET), 0);
	assert_int_equal(write_empty_trace(fd), -EEXIST);
	assert_int_equal(lseek(fd, 0, SEEK_END), size);
}

static void nothing_is_left_of_a_longer_file(void **state)
{
	OWNED(fd) int fd = memfd_create("output", 0);

	assert_int_equal(ftruncate(fd, MIB), 0);
	assert_int_equal(write_empty_trace(fd), 0);
	assert_seekable_layout(fd);
	assert_true(lseek(fd, 0, SEEK_END) < (off_t)MIB);
}

static void write_errors_are_reported(void **state)
{
	OWNED(fd) int full = open("/dev/full", O_WRONLY);
	int ends[2];

	assert_int_equal(write_empty_trace(full), -ENOSPC);
	assert_int_equal(pipe(ends), 0);
	close(ends[0]);
	assert_int_equal(write_empty_trace(ends[1]), -EPIPE);
	close(ends[1]);
}

static void a_cut_file_never_passes_for_whole(void **state)
{
	for (int as_pipe = 0; as_pipe < 2; as_pipe++) {
		g_autoptr(GBytes) bytes = save_random(3, 10, as_pipe);

		/* Records are multiples of 4 bytes, so this also cuts between some. */
		for (size_t size = 4; size < g_bytes_get_size(bytes); size += 44) {
			assert_int_equal(read_through(g_bytes_get_data(bytes, NULL), size),
					 -EBADMSG);
			assert_true(size < 16 || strstr(error_message(), "cut short"));
		}
	}
}

static void any_overwritten_word_is_survived(void **state)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(4);
	g_autoptr(GString) file = foreign__new();
	u32 refused = 0;

	foreign__add_life(file);
	for (size_t at = 0; at + sizeof(u32) <= file->len; at += sizeof(u32)) {
		g_autofree u8 *copy = g_memdup2(file->str, file->len);

		memset(copy + at, g_rand_boolean(rand) ? 0xff : 0, sizeof(u32));
		refused += read_through(copy, file->len) < 0;
	}
	assert_true(refused > 20);
}

/* Replaces `size` bytes, `offset` after the first `landmark`. */
static void assert_refused(const char *landmark, size_t offset, const void *bytes, size_t size,
			   const char *words)
{
	size_t length;
	g_autofree char *file = g_bytes_unref_to_data(save_random(5, 10, false), &length);
	char *found = memmem(file, length, landmark, strlen(landmark));

	assert_non_null(found);
	memcpy(found + offset, bytes, size);
	assert_true(read_through(file, length) < 0);
	if (!strstr(error_message(), words))
		fail_msg("'%s' lacks '%s'", error_message(), words);
}

#define assert_header_refused(member, value, words)                                            \
	assert_refused("PERFILE2", offsetof(struct perf_file_header, member), &(u64){ value }, \
		       sizeof(u64), words)

static void the_message_names_the_cause(void **state)
{
	assert_int_equal(read_through("", 0), -EBADMSG);
	assert_message("perf.data: the file is empty");
	assert_header_refused(magic, 0x464c457f, "not a perf.data");
	assert_header_refused(magic, GUINT64_SWAP_LE_BE(PERF_MAGIC), "other byte order");
	assert_header_refused(data.size, 0, "unfinished");
	assert_header_refused(data.size, 1ULL << 62, "claims 4611686018427387904 for its records");
	assert_header_refused(attrs.offset, G_MAXUINT64, "for its event attributes");
	assert_header_refused(attr_entry_size, 0, "attributes cannot have");
	assert_header_refused(features[0], 0, "lacks the format of tracepoint 1");
	assert_refused("bpfp\1", 8, &(u32){ OWN_VERSION + 1 }, 4, "format version 2");
}

static void a_format_that_crashes_its_parser_is_refused(void **state)
{
	static const char fatal[] = "\"%s\", __print_flags(REC->nothing, \"\", { 1, \"a\" })\n";

	assert_refused("\"%d ==> %s:%d\"", 0, fatal, strlen(fatal), "sched_switch' is malformed");
}

/* Puts an unknown kind of record, and a task with more members, before the first sample. */
static void a_later_version_may_add_records_and_members(void **state)
{
	g_autoptr(GBytes) bytes = save_random(6, 50, true);
	g_autofree char *expected = describe(open_saved(bytes), NULL), *found = NULL;
	g_autoptr(GString) file =
		g_string_new_len(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
	g_autoptr(GString) added = g_string_new(NULL);
	struct {
		struct own_task task;
		u64 more[4];
	} longer = { { 77, 77, .comm = "unused" }, { 1, 2, 3, 4 } };
	char *begin = memmem(file->str, file->len, "bpfp\1", 5) - sizeof(struct perf_event_header);
	struct source *source;

	own_record__write(added, 999, &longer, sizeof(longer), "text");
	own_record__write(added, OWN_TASK, &longer, sizeof(longer), NULL);
	append_record(added, &(struct record_parts){ .type = 120, .text = "from a later perf" });
	g_string_insert_len(file, begin - file->str + OWN_RECORD_SIZE, added->str, added->len);
	assert_int_equal(open_bytes(file->str, file->len, &source), 0);
	found = describe(source, NULL);
	assert_string_equal(found, expected);
}

/* Users keep such files, so this one is never made anew. */
static void a_file_of_version_1_still_reads(void **state)
{
	g_autofree char *expected = NULL, *found = NULL;
	struct source *source;

	assert_true(g_file_get_contents("tests/unit/data/version-1.txt", &expected, NULL, NULL));
	assert_int_equal(saved_source__open("tests/unit/data/version-1.data", &source), 0);
	found = describe(source, NULL);
	assert_string_equal(found, expected);
}

static struct source *open_foreign(const GString *file)
{
	g_autoptr(GBytes) bytes = g_bytes_new(file->str, file->len);

	return open_saved(bytes);
}

static void perfs_records_become_events(void **state)
{
	g_autoptr(GString) file = foreign__new();
	g_autofree char *text = NULL;
	const struct event_type *type;
	struct source *source;

	foreign__add_life(file);
	source = open_foreign(file);
	type = trace_info__find_type(source->info, "cpu-clock");
	assert_int_equal(type->counts.held, 4);
	assert_int_equal(type->counts.lost, 9);
	assert_int_equal(type->counts.fired, 13);
	assert_int_equal(source->info->possible_cpus, 2);
	assert_int_equal(source->info->last_time, 800);
	assert_int_equal(source->info->complete_from, 100);
	assert_int_equal(source->info->complete_until, 500);
	text = describe(source, NULL);
	assert_true(g_pattern_match_simple("*\n0 0 100 [10 10 parent 0] cpu-clock *\n"
					   "2 0 200 [10 10 parent 0] [20 20 parent 0]\n"
					   "0 1 300 [20 20 parent 0] *\n"
					   "3 1 400 [20 20 child 0]child\n"
					   "5 1 400 [20 20 child 0] <*> <sQ==>/bin/child\n"
					   "0 1 500 [20 20 child 0] *\n"
					   "1 1 600 9\n"
					   "4 1 700 [20 20 child 0] -1\n"
					   "0 1 800 [20 20 child 0] *\n",
					   text));
}

#define SHUFFLED_SAMPLES 40000

/* Each sample's tid is its rank. Most go out in runs per CPU, and some in reverse, as with
 * --overwrite. */
static GString *make_shuffled_records(u32 seed)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
	GString *records = g_string_new(NULL);

	for (u32 start = 0, length; start < SHUFFLED_SAMPLES; start += length) {
		bool is_reversed = g_rand_int(rand) % 4 == 0;

		length = g_rand_int_range(rand, 1, 9000);
		length = MIN(length, SHUFFLED_SAMPLES - start);
		for (u32 cpu = 0; cpu < 3; cpu++)
			for (u32 i = 0; i < length; i++) {
				u32 rank = start + (is_reversed ? length - 1 - i : i);

				if (rank * 7 % 11 % 3 == cpu)
					foreign__add_sample(records, 5000 + rank, cpu, rank + 1);
			}
	}
	return records;
}

static void perfs_samples_come_out_in_time_order(void **state)
{
	static const u32 packings[] = { 0, PERF_RECORD_COMPRESSED, PERF_RECORD_COMPRESSED_PADDED };

	for (u32 seed = 0; seed < 2 * G_N_ELEMENTS(packings); seed++) {
		g_autoptr(GString) records = make_shuffled_records(seed);
		g_autoptr(GString) file = foreign__new();
		OWNED(source) struct source *source = NULL;
		const struct event *event;
		s32 count = 0;

		if (seed % 3)
			foreign__add_compressed(file, records, packings[seed % 3],
						seed < 3 ? 1001 : 65001);
		else
			append_bytes(file, records->str, records->len);
		source = open_foreign(file);
		while (source->next(source, &event) > 0)
			assert_int_equal(event->task->tid, ++count);
		assert_int_equal(count, SHUFFLED_SAMPLES);
	}
}

static void a_hardware_trace_is_refused_by_name(void **state)
{
	g_autoptr(GString) file = foreign__new();

	append_record(file, &(struct record_parts){ .type = PERF_RECORD_AUXTRACE });
	assert_int_equal(read_through(file->str, file->len), -ENOTSUP);
	assert_message("Intel PT");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_saved_trace_reads_like_the_live_one),
		cmocka_unit_test(so_does_an_empty_one),
		cmocka_unit_test(so_does_one_of_no_event_types),
		cmocka_unit_test(so_does_a_selection),
		cmocka_unit_test(saving_a_saved_trace_changes_nothing),
		cmocka_unit_test(appending_works_only_on_an_empty_file),
		cmocka_unit_test(nothing_is_left_of_a_longer_file),
		cmocka_unit_test(write_errors_are_reported),
		cmocka_unit_test(a_cut_file_never_passes_for_whole),
		cmocka_unit_test(any_overwritten_word_is_survived),
		cmocka_unit_test(the_message_names_the_cause),
		cmocka_unit_test(a_format_that_crashes_its_parser_is_refused),
		cmocka_unit_test(a_later_version_may_add_records_and_members),
		cmocka_unit_test(a_file_of_version_1_still_reads),
		cmocka_unit_test(perfs_records_become_events),
		cmocka_unit_test(perfs_samples_come_out_in_time_order),
		cmocka_unit_test(a_hardware_trace_is_refused_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
