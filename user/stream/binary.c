// SPDX-License-Identifier: GPL-2.0
#include "stream/binary.h"

#include <libiberty/demangle.h>
#include <stdlib.h>

#include "base/text.h"
#include "stream/kallsyms.h"
#include "stream/mapping_key.h"
#include "stream/user_symtab.h"

#define UNKNOWN_NAME "[unknown]"
#define JIT_NAME "[jit]"
#define KERNEL_KEY G_MAXUINT32 /* no device has this major number */

struct binary {
	struct object object;
	struct symbol unknown;
	bool is_jit;
	/* The first mapping and its process, which help to find the file. */
	struct mapping mapping;
	s32 pid;
	u64 started_at;

	bool is_loaded;
	struct symtab *symtab; /* NULL if no file is known to be the right one */
	s64 changed_at;	       /* ns since 1970; 0 if the build id vouches for the file */
	s64 loaded_at;	       /* ns since 1970 */
};

struct binaries {
	const struct trace_info *info;
	struct file_search search;
	GHashTable *by_identity;
	GPtrArray *retired;  /* of struct binary */
	GHashTable *symbols; /* struct symtab_entry or kernel_symbol to struct symbol */
	GStringChunk *names;
	struct binary *unmapped;
};

static void free_binary(void *item)
{
	struct binary *binary = item;

	symtab__free(binary->symtab);
	g_free(binary);
}

static const char *keep_printable(struct binaries *binaries, const char *text)
{
	g_autofree char *printable = text_printable(text);

	return g_string_chunk_insert(binaries->names, printable);
}

static struct binary *find_or_add(struct binaries *binaries, const struct mapping *key)
{
	struct binary *binary = g_hash_table_lookup(binaries->by_identity, key);
	const char *slash;

	if (binary)
		return binary;
	binary = g_new0(struct binary, 1);
	binary->mapping = *key;
	binary->mapping.path = g_string_chunk_insert(binaries->names, key->path);
	binary->object.path = keep_printable(binaries, key->path);
	slash = strrchr(binary->object.path, '/');
	binary->object.name = slash ? slash + 1 : binary->object.path;
	binary->unknown = (struct symbol){ .name = UNKNOWN_NAME, .object = &binary->object };
	g_hash_table_insert(binaries->by_identity, &binary->mapping, binary);
	return binary;
}

struct binaries *binaries__new(const struct trace_info *info)
{
	struct binaries *binaries = g_new0(struct binaries, 1);

	binaries->info = info;
	binaries->by_identity =
		g_hash_table_new_full(mapping_key_hash, mapping_key_equal, NULL, free_binary);
	binaries->retired = g_ptr_array_new_with_free_func(free_binary);
	binaries->symbols = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	binaries->names = g_string_chunk_new(16 * KIB);
	binaries->unmapped = find_or_add(binaries, &(struct mapping){ .path = UNKNOWN_NAME });
	return binaries;
}

void binaries__free(struct binaries *binaries)
{
	if (!binaries)
		return;
	file_search__clear(&binaries->search);
	g_hash_table_unref(binaries->by_identity);
	g_ptr_array_unref(binaries->retired);
	g_hash_table_unref(binaries->symbols);
	g_string_chunk_free(binaries->names);
	g_free(binaries);
}

void binaries__set_symfs(struct binaries *binaries, const char *directory)
{
	g_free(binaries->search.symfs);
	binaries->search.symfs = g_strdup(directory);
}

/* The names under which memory without a file of its own appears in a mapping. */
static bool is_anonymous(const char *path)
{
	static const char *const prefixes[] = { ANONYMOUS_PATH, "/dev/zero", "/anon_hugepage",
						"/SYSV",	"[heap]",    "[stack",
						"[anon" };

	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
		if (g_str_has_prefix(path, prefixes[i]))
			return true;
	return false;
}

/* While a trace is followed, a new file can take the path and inode of one that has been read. */
static void retire_if_replaced(struct binaries *binaries, const struct mapping *key, u64 mapped_at)
{
	struct binary *binary =
		key->build_id_size ? NULL : g_hash_table_lookup(binaries->by_identity, key);
	OWNED(binary_file) struct binary_file *file = NULL;

	if (!binary || !binary->changed_at ||
	    (s64)mapped_at + binaries->info->wall_offset <= binary->loaded_at)
		return;
	file = binary_file__open_local(key);
	if (file && file->changed_at == binary->changed_at)
		return;
	g_hash_table_steal(binaries->by_identity, key);
	g_ptr_array_add(binaries->retired, binary);
}

struct binary *binaries__add(struct binaries *binaries, const struct event *event, u64 started_at)
{
	const struct mapping *mapping = event->mapping;
	s32 pid = event->task->pid;
	/* Runtimes that never have code both writable and executable map a memfd twice. */
	bool is_jit = is_anonymous(mapping->path) ||
		      (!mapping->build_id_size && g_str_has_prefix(mapping->path, "/memfd:"));
	struct mapping key = *mapping;
	struct binary *binary;

	/* All the code that one process generates is one binary, and so are all copies of a build.
	 */
	if (is_jit)
		key = (struct mapping){ .inode = started_at + pid, .major = pid, .path = JIT_NAME };
	else if (key.build_id_size)
		key.inode = key.major = key.minor = 0;
	retire_if_replaced(binaries, &key, event->time);
	binary = find_or_add(binaries, &key);
	if (!binary->pid) {
		binary->is_jit = is_jit;
		binary->pid = pid;
		binary->started_at = started_at;
	}
	return binary;
}

static void load_jit(struct binaries *binaries, struct binary *binary)
{
	const struct trace_info *info = binaries->info;
	const char *symfs = binaries->search.symfs;
	bool knows_start = info->has_wall_clock && binary->started_at && !symfs;

	/* A process id means nothing on another machine. */
	if (symfs || !info->host || strcmp(info->host, g_get_host_name()) == 0)
		binary->symtab =
			symtab__from_jit(symfs, binary->pid,
					 knows_start ? binary->started_at + info->wall_offset : 0);
}

static void load_file(struct binaries *binaries, struct binary *binary)
{
	OWNED(binary_file) struct binary_file *file = NULL, *debug = NULL;

	binary->loaded_at = g_get_real_time() * (s64)NSEC_PER_USEC;
	file = file_search__binary(&binaries->search, &binary->mapping, binary->pid);
	if (!file)
		return;
	debug = file_search__debug_file(&binaries->search, file, binary->mapping.path);
	binary->symtab = symtab__from_binary(file, debug);
	if (!binary->mapping.build_id_size)
		binary->changed_at = file->changed_at;
}

/* A file keeps its inode when it is overwritten, and a new file often gets that of the old. */
static bool changed_since_mapped(const struct trace_info *info, const struct region *region)
{
	/* perf gives the time 0 to what was mapped before it started. */
	u64 mapped_at = region->mapped_at ?: info->first_time;

	return info->has_wall_clock && region->binary->changed_at &&
	       region->binary->changed_at > (s64)(mapped_at + info->wall_offset);
}

static struct symbol *add_symbol(struct binaries *binaries, const void *key, const char *name,
				 const struct binary *binary)
{
	struct symbol *symbol = g_new(struct symbol, 1);

	*symbol = (struct symbol){ keep_printable(binaries, name), &binary->object, true };
	g_hash_table_insert(binaries->symbols, (void *)key, symbol);
	return symbol;
}

static struct symbol *add_user_symbol(struct binaries *binaries, const struct symtab_entry *entry,
				      const struct binary *binary)
{
	g_autofree char *unversioned = g_strndup(entry->name, strcspn(entry->name, "@"));
	g_autofree char *demangled = cplus_demangle(unversioned, DMGL_AUTO);
	const char *plain = binary->is_jit ? entry->name : unversioned;

	return add_symbol(binaries, entry, demangled ?: plain, binary);
}

struct frame binaries__user_frame(struct binaries *binaries, const struct region *region,
				  u64 address)
{
	struct binary *binary = region ? region->binary : binaries->unmapped;
	const struct symtab_entry *entry = NULL;
	const struct symbol *symbol;

	if (region && !binary->is_loaded) {
		binary->is_loaded = true;
		(binary->is_jit ? load_jit : load_file)(binaries, binary);
	}
	if (region && !binary->is_jit)
		address += region->file_offset - region->start;
	if (region && binary->symtab && !changed_since_mapped(binaries->info, region))
		entry = symtab__find(binary->symtab, address);
	if (!entry)
		return (struct frame){ &binary->unknown, address };
	symbol = g_hash_table_lookup(binaries->symbols, entry);
	if (!symbol)
		symbol = add_user_symbol(binaries, entry, binary);
	return (struct frame){ symbol, address - entry->start };
}

static struct binary *kernel_binary(struct binaries *binaries, const char *module)
{
	g_autofree char *name = g_strdup_printf("[%s]", module ?: "kernel");
	struct binary *binary =
		find_or_add(binaries, &(struct mapping){ .major = KERNEL_KEY, .path = name });

	binary->object.is_kernel = true;
	return binary;
}

struct frame binaries__kernel_frame(struct binaries *binaries, u64 address)
{
	const struct kernel_symbol *entry = kallsyms__find(binaries->info->kallsyms, address);
	const struct symbol *symbol;

	if (!entry)
		return (struct frame){ &kernel_binary(binaries, NULL)->unknown, address };
	symbol = g_hash_table_lookup(binaries->symbols, entry);
	if (!symbol)
		symbol = add_symbol(binaries, entry, entry->name,
				    kernel_binary(binaries, entry->module));
	return (struct frame){ symbol, address - entry->start };
}

bool binaries__is_unmapped(const struct binaries *binaries, const struct frame *frame)
{
	return frame->symbol == &binaries->unmapped->unknown;
}
