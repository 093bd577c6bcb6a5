// SPDX-License-Identifier: GPL-2.0
/* Resolves addresses in the test program itself, and in copies of it. */
#include <glib/gstdio.h>
#include <sys/stat.h>

#include "stream/binary_file.h"
#include "stream/kallsyms.h"
#include "stream/kallsyms_usage.h"
#include "stream/symbols.h"
#include "unit.h"

#define BASE 0x10000000ULL
#define KERNEL_BASE 0xffffffff81000000ULL

static volatile int sink;

#define DEFINE_FUNCTION(name, label)    \
	void name(void) __asm__(label); \
	void name(void)                 \
	{                               \
		sink = __LINE__;        \
	}

DEFINE_FUNCTION(plain, "plain")
DEFINE_FUNCTION(from_cxx, "_ZN5store5Table6insertEi")
DEFINE_FUNCTION(from_rust, "_ZN4core3fmt5write17h0123456789abcdefE")
DEFINE_FUNCTION(from_rust_v0, "_RNvNtCs1234_7mycrate3foo3bar")

extern const char __ehdr_start[];

struct fixture {
	struct trace_info *info;
	struct symbols *symbols;
	char *directory;
	char *copy;
	struct mapping mapping; /* of `copy`, whole, at BASE */
};

static const struct task parent = { .pid = 1 << 30, .tid = 1 << 30 };
static const struct task child = { .pid = (1 << 30) + 1, .tid = (1 << 30) + 1 };

static void copy_file(const char *from, const char *to)
{
	g_autofree char *bytes = NULL;
	size_t size;

	assert_true(g_file_get_contents(from, &bytes, &size, NULL));
	assert_true(g_file_set_contents_full(to, bytes, size, 0, 0600, NULL));
}

static void read_build_id(struct mapping *mapping)
{
	struct file_search search = {};
	OWNED(binary_file) struct binary_file *file = file_search__binary(&search, mapping, 0);

	assert_non_null(file);
	assert_int_not_equal(file->build_id_size, 0);
	mapping->build_id_size = file->build_id_size;
	memcpy(mapping->build_id, file->build_id, sizeof(mapping->build_id));
	file_search__clear(&search);
}

static int set_up(void **state)
{
	struct fixture *f = *state = g_new0(struct fixture, 1);
	struct stat status;

	f->info = trace_info__new();
	f->info->has_wall_clock = true;
	f->symbols = symbols__new(f->info);
	f->directory = g_dir_make_tmp(NULL, NULL);
	f->copy = g_build_filename(f->directory, "program", NULL);
	copy_file("/proc/self/exe", f->copy);
	assert_int_equal(stat(f->copy, &status), 0);
	f->mapping = (struct mapping){
		.start = BASE, .length = status.st_size, .inode = status.st_ino, .path = f->copy
	};
	read_build_id(&f->mapping);
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *f = *state;

	g_unlink(f->copy);
	g_rmdir(f->directory);
	symbols__free(f->symbols);
	trace_info__free(f->info);
	g_free(f->directory);
	g_free(f->copy);
	g_free(f);
	return 0;
}

static void update(struct fixture *f, struct event event)
{
	event.time = g_get_real_time() * NSEC_PER_USEC;
	symbols__update(f->symbols, &event);
}

static void map(struct fixture *f, const struct task *task, const struct mapping *mapping)
{
	update(f, (struct event){ .kind = EVENT_MAPPING, .task = task, .mapping = mapping });
}

/* The linker puts code at the same offset in the file as in memory. */
static u64 address_of(void (*function)(void))
{
	return BASE + ((uintptr_t)function - (uintptr_t)__ehdr_start);
}

static const char *name_at(struct fixture *f, const struct task *task, u64 address)
{
	return symbols__user_frame(f->symbols, task, address).symbol->name;
}

static void names_are_demangled(void **state)
{
	struct fixture *f = *state;
	struct frame frame;

	map(f, &parent, &f->mapping);
	frame = symbols__user_frame(f->symbols, &parent, address_of(plain) + 2);
	assert_string_equal(frame.symbol->name, "plain");
	assert_string_equal(frame.symbol->object->name, "program");
	assert_int_equal(frame.offset, 2);
	assert_string_equal(name_at(f, &parent, address_of(from_cxx)), "store::Table::insert");
	assert_string_equal(name_at(f, &parent, address_of(from_rust)), "core::fmt::write");
	assert_string_equal(name_at(f, &parent, address_of(from_rust_v0)), "mycrate::foo::bar");
}

static void fork_inherits_and_exec_forgets(void **state)
{
	struct fixture *f = *state;

	map(f, &parent, &f->mapping);
	update(f, (struct event){ .kind = EVENT_FORK, .task = &parent, .other = &child });
	assert_string_equal(name_at(f, &child, address_of(plain)), "plain");
	map(f, &child, &(struct mapping){ address_of(plain), 1, .path = ANONYMOUS_PATH });
	assert_string_equal(name_at(f, &child, address_of(plain)), "[unknown]");
	assert_string_equal(name_at(f, &child, address_of(plain) + 1), "plain");
	assert_string_equal(name_at(f, &parent, address_of(plain)), "plain");
	update(f, (struct event){ .kind = EVENT_EXEC, .task = &parent });
	assert_string_equal(name_at(f, &parent, address_of(plain)), "[unknown]");
}

static void another_build_is_not_used(void **state)
{
	struct fixture *f = *state;
	struct frame frame;

	f->mapping.build_id[0] ^= 1;
	map(f, &parent, &f->mapping);
	frame = symbols__user_frame(f->symbols, &parent, address_of(plain));
	assert_false(frame.symbol->is_known);
	assert_string_equal(frame.symbol->object->name, "program");
	assert_int_equal(frame.offset, address_of(plain) - BASE);
}

static void file_without_build_id_must_be_older_than_its_mapping(void **state)
{
	struct fixture *f = *state;

	f->mapping.build_id_size = 0;
	map(f, &parent, &f->mapping);
	g_usleep(20000);
	copy_file("/proc/self/exe", f->copy);
	map(f, &child, &f->mapping);
	assert_string_equal(name_at(f, &parent, address_of(plain)), "[unknown]");
	assert_string_equal(name_at(f, &child, address_of(plain)), "plain");
}

static void file_is_read_again_for_a_mapping_made_after_it_changed(void **state)
{
	struct fixture *f = *state;

	f->mapping.build_id_size = 0;
	map(f, &parent, &f->mapping);
	assert_string_equal(name_at(f, &parent, address_of(plain)), "plain");
	g_usleep(20000);
	assert_int_equal(truncate(f->copy, 1), 0);
	map(f, &child, &f->mapping);
	assert_string_equal(name_at(f, &child, address_of(plain)), "[unknown]");
	assert_string_equal(name_at(f, &parent, address_of(from_cxx)), "store::Table::insert");
}

static void only_regular_files_are_opened(void **state)
{
	struct fixture *f = *state;
	struct stat status;

	assert_int_equal(g_unlink(f->copy), 0);
	assert_int_equal(mkfifo(f->copy, 0600), 0);
	map(f, &parent, &f->mapping);
	assert_int_equal(open_regular_file(f->copy, 0, &status), -1);
	assert_int_equal(open_regular_file("/dev/null", 0, &status), -1);
	assert_int_equal(open_regular_file("/proc/self/status", 0, &status), -1);
	assert_string_equal(name_at(f, &parent, address_of(plain)), "[unknown]");
}

static void symfs_is_searched_instead_of_the_root(void **state)
{
	struct fixture *f = *state;

	symbols__set_symfs(f->symbols, f->directory);
	map(f, &child, &f->mapping);
	f->mapping.path = "/program";
	map(f, &parent, &f->mapping);
	assert_string_equal(name_at(f, &parent, address_of(plain)), "plain");
	assert_string_equal(name_at(f, &child, address_of(plain)), "[unknown]");
}

static void jit_names_are_read_as_text(void **state)
{
	struct fixture *f = *state;
	struct task task = { .pid = getpid() };
	g_autofree char *path = g_strdup_printf("/tmp/perf-%d.map", task.pid);

	update(f, (struct event){ .kind = EVENT_EXEC, .task = &task });
	assert_true(g_file_set_contents(
		path, "1000 10 old\n\n0x1000 0x20 JS:*run a@b.js:1\r\nnoise\n1040 8 \033[2J", -1,
		NULL));
	map(f, &task, &(struct mapping){ 0x1000, 0x1000, .path = ANONYMOUS_PATH });
	assert_string_equal(name_at(f, &task, 0x101f), "JS:*run a@b.js:1");
	assert_string_equal(name_at(f, &task, 0x1020), "[unknown]");
	assert_string_equal(name_at(f, &task, 0x1040), "\\x1b[2J");
	g_unlink(path);
}

static void stacks_are_unique_across_processes(void **state)
{
	static const char saved[] = "ffffffff81000000 40 schedule\n";
	struct fixture *f = *state;
	u64 addresses[] = { PERF_CONTEXT_KERNEL, KERNEL_BASE + 8,	   PERF_CONTEXT_USER,
			    address_of(plain),	 address_of(from_cxx) + 3, 0x4141 };
	struct event event = { .task = &parent, .stack = addresses, .stack_size = 6 };
	const struct stack *stack;

	kallsyms__add_saved(f->info->kallsyms, saved, strlen(saved));
	map(f, &parent, &f->mapping);
	f->mapping.start += BASE;
	map(f, &child, &f->mapping);
	stack = symbols__stack(f->symbols, &event);
	assert_int_equal(stack->depth, 3);
	assert_int_equal(stack->kernel_depth, 1);
	assert_true(stack->is_broken);
	assert_string_equal(stack->frames[0].symbol->name, "schedule");
	assert_string_equal(stack->frames[2].symbol->name, "store::Table::insert");
	assert_int_equal(stack->frames[2].offset, 3);

	event.task = &child;
	addresses[3] += BASE;
	addresses[4] += BASE;
	assert_ptr_equal(symbols__stack(f->symbols, &event), stack);
	assert_null(symbols__stack(f->symbols, &(struct event){ .task = &child }));
}

static void used_kernel_symbols_travel_as_text(void **state)
{
	static const char all[] = "ffffffff81000000 40 first\nffffffff81000040 40 unused\n"
				  "damaged\nffffffff81000080 10 last ext4\n";
	struct fixture *f = *state;
	u64 addresses[] = { PERF_CONTEXT_KERNEL, KERNEL_BASE + 0x8f, KERNEL_BASE + 0x90 };
	OWNED(kallsyms_usage) struct kallsyms_usage *usage = kallsyms_usage__new(f->info->kallsyms);
	OWNED(kallsyms) struct kallsyms *restored = kallsyms__new();
	g_autoptr(GString) text = g_string_new(NULL);

	kallsyms__add_saved(f->info->kallsyms, all, strlen(all));
	kallsyms_usage__add(usage, &(struct event){ .type = &(struct event_type){ 0 },
						    .ip = KERNEL_BASE + 1,
						    .stack = addresses,
						    .stack_size = 3 });
	kallsyms_usage__take(usage, text);
	kallsyms__add_saved(restored, text->str, text->len);
	assert_string_equal(kallsyms__find(restored, KERNEL_BASE)->name, "first");
	assert_null(kallsyms__find(restored, KERNEL_BASE + 0x40));
	assert_string_equal(kallsyms__find(restored, KERNEL_BASE + 0x80)->module, "ext4");
	assert_null(kallsyms__find(restored, KERNEL_BASE + 0x90));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(names_are_demangled),
		TEST(fork_inherits_and_exec_forgets),
		TEST(another_build_is_not_used),
		TEST(file_without_build_id_must_be_older_than_its_mapping),
		TEST(file_is_read_again_for_a_mapping_made_after_it_changed),
		TEST(only_regular_files_are_opened),
		TEST(symfs_is_searched_instead_of_the_root),
		TEST(jit_names_are_read_as_text),
		TEST(stacks_are_unique_across_processes),
		TEST(used_kernel_symbols_travel_as_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
