// SPDX-License-Identifier: GPL-2.0
#include "stream/mapped_files.h"

#include <fcntl.h>

#include "stream/binary_file.h"
#include "stream/mapping_key.h"

/* The columns of /proc/self/mountinfo. */
enum {
	MOUNT_DEVICE = 2,
	MOUNT_ROOT,
	MOUNT_POINT,
	MOUNT_COLUMNS
};

struct mapped_file {
	struct mapping key;
	char *path;
	s64 examined_at; /* this and the next are ns since 1970 */
	s64 changed_at;
	u8 build_id_size;
	u8 build_id[20];
};

struct mapped_files {
	GHashTable *by_identity;
	GStringChunk *paths;
	GPtrArray *mounts; /* of GStrv; read at first need */
};

static void free_file(void *item)
{
	struct mapped_file *file = item;

	g_free(file->path);
	g_free(file);
}

struct mapped_files *mapped_files__new(void)
{
	struct mapped_files *files = g_new0(struct mapped_files, 1);

	files->by_identity =
		g_hash_table_new_full(mapping_key_hash, mapping_key_equal, free_file, NULL);
	files->paths = g_string_chunk_new(4 * KIB);
	return files;
}

void mapped_files__free(struct mapped_files *files)
{
	if (!files)
		return;
	g_hash_table_unref(files->by_identity);
	g_string_chunk_free(files->paths);
	g_clear_pointer(&files->mounts, g_ptr_array_unref);
	g_free(files);
}

static GPtrArray *read_mounts(void)
{
	GPtrArray *mounts = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
	g_autofree char *text = NULL;
	char *rest, *line;

	g_file_get_contents("/proc/self/mountinfo", &text, NULL, NULL);
	for (rest = text; (line = strsep(&rest, "\n"));) {
		g_auto(GStrv) columns = g_strsplit(line, " ", MOUNT_COLUMNS + 1);

		if (g_strv_length(columns) > MOUNT_COLUMNS)
			g_ptr_array_add(mounts, g_steal_pointer(&columns));
	}
	return mounts;
}

static bool has_inode(const char *path, u64 inode)
{
	struct statx status;

	/* What is cached will do, and does not wait for a file server. */
	return statx(AT_FDCWD, path, AT_STATX_DONT_SYNC | AT_NO_AUTOMOUNT, STATX_INO, &status) ==
		       0 &&
	       status.stx_ino == inode;
}

static char *find_own_path(struct mapped_files *files, const struct mapping *mapping,
			   const char *device_path)
{
	g_autofree char *device = g_strdup_printf("%u:%u", mapping->major, mapping->minor);

	if (!mapping->inode || has_inode(mapping->path, mapping->inode))
		return g_strdup(mapping->path);
	if (!files->mounts)
		files->mounts = read_mounts();
	for (u32 i = 0; i < files->mounts->len; i++) {
		char **mount = files->mounts->pdata[i];
		g_autofree char *root = NULL, *point = NULL, *path = NULL;

		if (strcmp(mount[MOUNT_DEVICE], device) != 0)
			continue;
		root = g_strcompress(mount[MOUNT_ROOT]);
		point = g_strcompress(mount[MOUNT_POINT]);
		if (!g_str_has_prefix(device_path, root))
			continue;
		path = g_build_filename(point, device_path + strlen(root), NULL);
		if (has_inode(path, mapping->inode))
			return g_steal_pointer(&path);
	}
	return g_strdup(mapping->path);
}

static void examine(struct mapped_file *file, const struct mapping *mapping)
{
	OWNED(binary_file) struct binary_file *binary = binary_file__open_local(mapping);

	file->examined_at = g_get_real_time() * (s64)NSEC_PER_USEC;
	file->build_id_size = 0;
	if (!binary)
		return;
	file->changed_at = binary->changed_at;
	file->build_id_size = binary->build_id_size;
	memcpy(file->build_id, binary->build_id, sizeof(file->build_id));
}

static void complete(struct mapped_files *files, struct mapping *mapping, const char *device_path,
		     s64 mapped_at)
{
	struct mapped_file *file = g_hash_table_lookup(files->by_identity, mapping);

	if (!file) {
		file = g_new0(struct mapped_file, 1);
		file->key = *mapping;
		file->key.path = g_string_chunk_insert(files->paths, mapping->path);
		file->path = find_own_path(files, mapping, device_path);
		g_hash_table_add(files->by_identity, file);
	}
	mapping->path = file->path;
	/* A 32-bit process has another vdso than ours. */
	if (mapping->build_id_size || (!mapping->inode && mapping->start <= G_MAXUINT32))
		return;
	if (!file->examined_at || mapped_at > file->examined_at)
		examine(file, mapping);
	if (file->changed_at <= mapped_at) {
		mapping->build_id_size = file->build_id_size;
		memcpy(mapping->build_id, file->build_id, sizeof(mapping->build_id));
	}
}

struct mapping mapped_files__complete(struct mapped_files *files,
				      const struct recorded_mapping *recorded, s64 wall_offset)
{
	struct mapping mapping = recorded->mapping;

	complete(files, &mapping, recorded->device_path, (s64)(recorded->since + wall_offset));
	return mapping;
}
