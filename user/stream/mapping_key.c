// SPDX-License-Identifier: GPL-2.0
#include "stream/mapping_key.h"

guint mapping_key_hash(const void *key)
{
	const struct mapping *mapping = key;
	guint hash = mapping->inode;

	if (mapping->build_id_size >= sizeof(hash))
		memcpy(&hash, mapping->build_id, sizeof(hash));
	return hash ?: g_str_hash(mapping->path);
}

gboolean mapping_key_equal(const void *left, const void *right)
{
	const struct mapping *a = left, *b = right;

	return a->inode == b->inode && a->major == b->major && a->minor == b->minor &&
	       a->build_id_size == b->build_id_size &&
	       memcmp(a->build_id, b->build_id, a->build_id_size) == 0 &&
	       strcmp(a->path, b->path) == 0;
}
