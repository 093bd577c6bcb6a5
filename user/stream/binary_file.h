/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the file behind a mapping. Any user may have chosen its path, and it may have been
 * replaced since, so nothing but a regular file is opened and each candidate is checked.
 */
#pragma once

#include <libelf.h>
#include <sys/stat.h>

#include "stream/event.h"

#define VDSO_PATH "[vdso]"
#define ANONYMOUS_PATH "//anon"

/* An fd, or -1. Never opens a device, a FIFO or a kernel's pseudo-file, nor waits for a lease. */
int open_regular_file(const char *path, int flags, struct stat *ret_status);

struct binary_file {
	Elf *elf;
	int fd;
	void *image; /* instead of the fd, for the vdso */
	char *root;  /* what stood before the mapping's path, or NULL */
	u64 inode;
	s64 changed_at; /* ns since 1970 */
	u8 build_id_size;
	u8 build_id[20];
};

/* What the mapping's path means to us, if that has the mapping's identity; else NULL. */
struct binary_file *binary_file__open_local(const struct mapping *mapping);
void binary_file__free(struct binary_file *file);
DEFINE_OWNED(binary_file)

struct file_search {
	char *symfs;
	GPtrArray *namespace_roots; /* read at first need */
};

void file_search__clear(struct file_search *search);

/*
 * A file with the mapping's build id or, if it has none, its inode number; or NULL. In the second
 * case the caller still has to compare `changed_at` with the time of the mapping.
 */
struct binary_file *file_search__binary(struct file_search *search, const struct mapping *mapping,
					s32 pid);
/* The separate debug file of a binary that was mapped from `path`, or NULL. */
struct binary_file *file_search__debug_file(const struct file_search *search,
					    const struct binary_file *binary, const char *path);
