// SPDX-License-Identifier: GPL-2.0
#include "stream/binary_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <glob.h>
#include <link.h>
#include <linux/magic.h>
#include <sys/auxv.h>
#include <sys/vfs.h>

#define DEBUG_DIRECTORY "/usr/lib/debug"

int open_regular_file(const char *path, int flags, struct stat *ret_status)
{
	OWNED(fd) int handle = open(path, O_PATH | O_CLOEXEC | flags);
	g_autofree char *again = NULL;
	struct statfs filesystem;

	if (handle < 0 || fstat(handle, ret_status) < 0 || !S_ISREG(ret_status->st_mode) ||
	    !ret_status->st_size || fstatfs(handle, &filesystem) < 0)
		return -1;
	/* Reading these can block or have effects. The other pseudo-files have no size. */
	if (filesystem.f_type == PROC_SUPER_MAGIC || filesystem.f_type == SYSFS_MAGIC ||
	    filesystem.f_type == DEBUGFS_MAGIC)
		return -1;
	again = g_strdup_printf("/proc/self/fd/%d", handle);
	return open(again, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

void binary_file__free(struct binary_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	fd__cleanup(&file->fd);
	g_free(file->image);
	g_free(file->root);
	g_free(file);
}

/* Takes over the file, whose `elf` has just been set. */
static struct binary_file *identify(struct binary_file *file)
{
	const void *id;
	ssize_t size;

	if (!file->elf || elf_kind(file->elf) != ELF_K_ELF) {
		binary_file__free(file);
		return NULL;
	}
	size = dwelf_elf_gnu_build_id(file->elf, &id);
	if (size > 0) {
		file->build_id_size = MIN((size_t)size, sizeof(file->build_id));
		memcpy(file->build_id, id, file->build_id_size);
	}
	return file;
}

static struct binary_file *open_binary(const char *path)
{
	struct binary_file *file;
	struct timespec changed;
	struct stat status;
	int fd = open_regular_file(path, 0, &status);

	if (fd < 0)
		return NULL;
	file = g_new0(struct binary_file, 1);
	file->fd = fd;
	file->inode = status.st_ino;
	/* Deleting a file counts as a change of its status, though the contents stay. */
	changed = status.st_nlink ? status.st_ctim : status.st_mtim;
	file->changed_at = changed.tv_sec * NSEC_PER_SEC + changed.tv_nsec;
	elf_version(EV_CURRENT);
	/* Not mapped: its owner could truncate it, and we would die of SIGBUS. */
	file->elf = elf_begin(fd, ELF_C_READ, NULL);
	return identify(file);
}

static struct binary_file *open_own_vdso(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct binary_file *file;
	size_t size;

	if (!header)
		return NULL;
	size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	file = g_new0(struct binary_file, 1);
	file->fd = -1;
	file->image = g_memdup2(header, size);
	elf_version(EV_CURRENT);
	file->elf = elf_memory(file->image, size);
	return identify(file);
}

/* Older versions of perf pad a short id with zeros, as a file's own is here. */
static bool has_build_id(const struct binary_file *file, const u8 *id, size_t size)
{
	return file->build_id_size && size >= file->build_id_size &&
	       size <= sizeof(file->build_id) && memcmp(file->build_id, id, size) == 0;
}

static char *build_id_path(const u8 *id, size_t size)
{
	GString *path = g_string_new(".build-id/");

	for (size_t i = 0; i < size; i++)
		g_string_append_printf(path, i ? "%02x" : "%02x/", id[i]);
	return g_string_free(path, false);
}

static struct binary_file *open_if_same(const char *path, const struct mapping *mapping)
{
	OWNED(binary_file) struct binary_file *file = open_binary(path);

	/* Not the device: overlayfs and btrfs report another than the kernel uses. */
	if (!file ||
	    (mapping->build_id_size ? !has_build_id(file, mapping->build_id, mapping->build_id_size)
				    : file->inode != mapping->inode))
		return NULL;
	return g_steal_pointer(&file);
}

static struct binary_file *open_under(const char *root, const struct mapping *mapping)
{
	g_autofree char *path = g_strconcat(root, mapping->path, NULL);
	struct binary_file *file = open_if_same(path, mapping);

	if (file)
		file->root = g_strdup(root);
	return file;
}

struct binary_file *binary_file__open_local(const struct mapping *mapping)
{
	OWNED(binary_file) struct binary_file *vdso = NULL;

	if (strcmp(mapping->path, VDSO_PATH) != 0)
		return mapping->inode || mapping->build_id_size ? open_under("", mapping) : NULL;
	vdso = open_own_vdso();
	if (vdso && mapping->build_id_size &&
	    !has_build_id(vdso, mapping->build_id, mapping->build_id_size))
		return NULL;
	return g_steal_pointer(&vdso);
}

/* The root directory of one process in each mount namespace. */
static GPtrArray *find_namespace_roots(void)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	GPtrArray *roots = g_ptr_array_new_with_free_func(g_free);
	glob_t processes;

	if (glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &processes) != 0)
		return roots;
	for (size_t i = 0; i < processes.gl_pathc; i++) {
		g_autofree char *link = g_strconcat(processes.gl_pathv[i], "/ns/mnt", NULL);
		char *namespace = g_file_read_link(link, NULL);

		if (namespace && g_hash_table_add(seen, namespace))
			g_ptr_array_add(roots, g_strconcat(processes.gl_pathv[i], "/root", NULL));
	}
	globfree(&processes);
	return roots;
}

static struct binary_file *open_in_symfs(const char *symfs, const struct mapping *mapping)
{
	g_autofree char *path = g_strconcat(symfs, mapping->path, NULL);
	struct binary_file *file;

	if (mapping->build_id_size)
		return open_under(symfs, mapping);
	/* A copy has another inode and age, so there is only the user's word for it. */
	file = open_binary(path);
	if (file)
		file->changed_at = 0;
	return file;
}

static struct binary_file *open_in_perf_cache(const struct mapping *mapping)
{
	g_autofree char *id = build_id_path(mapping->build_id, mapping->build_id_size);
	g_autofree char *path = g_build_filename(g_get_home_dir(), ".debug", id, "elf", NULL);

	return mapping->build_id_size ? open_if_same(path, mapping) : NULL;
}

struct binary_file *file_search__binary(struct file_search *search, const struct mapping *mapping,
					s32 pid)
{
	g_autofree char *root = g_strdup_printf("/proc/%d/root", pid);
	g_autofree char *mapped = g_strdup_printf("/proc/%d/map_files/%llx-%llx", pid,
						  mapping->start, mapping->start + mapping->length);
	struct binary_file *file;

	if (strcmp(mapping->path, VDSO_PATH) == 0)
		return mapping->build_id_size ? binary_file__open_local(mapping) : NULL;
	if (search->symfs)
		return open_in_symfs(search->symfs, mapping);

	file = binary_file__open_local(mapping);
	if (!file)
		file = open_under(root, mapping);
	if (!file)
		file = open_if_same(mapped, mapping);
	if (!file)
		file = open_in_perf_cache(mapping);
	/* An inode number alone says too little of a file in an unrelated namespace. */
	if (file || !mapping->build_id_size)
		return file;
	if (!search->namespace_roots)
		search->namespace_roots = find_namespace_roots();
	for_each_item(char, other, search->namespace_roots)
		if ((file = open_under(other, mapping)))
			break;
	return file;
}

static struct binary_file *open_debug_file_under(const char *root, const struct binary_file *binary,
						 const char *path)
{
	g_autofree char *id = build_id_path(binary->build_id, binary->build_id_size);
	g_autofree char *directory = g_path_get_dirname(path);
	g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(g_free);
	GElf_Word checksum;
	const char *link = dwelf_elf_gnu_debuglink(binary->elf, &checksum);

	g_ptr_array_add(candidates, g_strconcat(root, DEBUG_DIRECTORY "/", id, ".debug", NULL));
	if (link) {
		g_ptr_array_add(candidates, g_strconcat(root, directory, "/", link, NULL));
		g_ptr_array_add(candidates, g_strconcat(root, directory, "/.debug/", link, NULL));
		g_ptr_array_add(candidates,
				g_strconcat(root, DEBUG_DIRECTORY, directory, "/", link, NULL));
	}
	for_each_item(char, candidate, candidates) {
		OWNED(binary_file) struct binary_file *file = open_binary(candidate);

		/* The link may hold the binary's own name. */
		if (file && file->inode != binary->inode &&
		    has_build_id(file, binary->build_id, binary->build_id_size))
			return g_steal_pointer(&file);
	}
	return NULL;
}

struct binary_file *file_search__debug_file(const struct file_search *search,
					    const struct binary_file *binary, const char *path)
{
	struct binary_file *file = NULL;

	if (!binary->build_id_size)
		return NULL;
	if (binary->root)
		file = open_debug_file_under(binary->root, binary, path);
	if (!file && !search->symfs && g_strcmp0(binary->root, "") != 0)
		file = open_debug_file_under("", binary, path);
	return file;
}

void file_search__clear(struct file_search *search)
{
	g_clear_pointer(&search->symfs, g_free);
	g_clear_pointer(&search->namespace_roots, g_ptr_array_unref);
}
