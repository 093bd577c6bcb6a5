/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes a mapping to the tracking pool before the first event that has an address in it. So no
 * system call needs a hook, and a process that is older than the trace needs no special treatment.
 */
#pragma once

#include "bpf/build_id.h"
#include "bpf/code.h"
#include "bpf/path.h"
#include "bpf/repeat.h"

#define MAX_SPECIAL_NAME 32
/* A power of two that is enough for a build id and both paths. */
#define NAME_WORDS 512

/* The bytes of a RECORD_MAPPING. */
struct names {
	__u64 hash;
	__u32 size;
	__u32 build_id_size;
	__u64 words[NAME_WORDS];
};

struct description {
	struct pending_mapping pending;
	struct build_id build_id;
	struct path_buffer path;
	struct path_buffer device_path;
	struct names names;
};

static __always_inline void describe_special(struct description *mapping)
{
	struct vm_area_struct *area = (void *)mapping->pending.vma.address;
	struct vm_special_mapping *special = BPF_CORE_READ(area, vm_private_data);
	char name[MAX_SPECIAL_NAME];
	long size;

	if (!BPF_CORE_READ(area, vm_ops))
		return;
	size = bpf_probe_read_kernel_str(name, sizeof(name), BPF_CORE_READ(special, name));
	if (size <= 1 || name[0] != '[')
		return;
	path_prepend(&mapping->path, name, (size - 1) & (MAX_SPECIAL_NAME - 1));
	mapping->path.size = size - 1;
	read_build_id(&mapping->pending.vma, &mapping->build_id);
}

OUT_OF_LINE int describe_next(struct code_search *search, struct description *mapping)
{
	if (!search || !mapping)
		return 0;
	mapping->pending = search->pending[--search->pending_count & (MAX_PENDING - 1)];
	mapping->build_id.size = mapping->path.size = mapping->device_path.size = 0;
	if (!mapping->pending.vma.file) {
		describe_special(mapping);
		return 0;
	}
	read_build_id(&mapping->pending.vma, &mapping->build_id);
	path_from_root(&mapping->path, mapping->pending.vma.file);
	if (!is_on_root_device((struct file *)mapping->pending.vma.file))
		path_on_device(&mapping->device_path, mapping->pending.vma.file);
	return 0;
}

static __always_inline __u8 *put_path(__u8 *at, const struct path_buffer *path)
{
	__u64 size = path->size & (MAX_TRACKED_PATH - 1);

	bpf_probe_read_kernel(at, size, &path->text[MAX_TRACKED_PATH - size]);
	return at + size;
}

static long hash_word(__u32 position, void *context)
{
	struct names *names = *(struct names **)context;

	names->hash = hash_add(names->hash, names->words[position & (NAME_WORDS - 1)]);
	return 0;
}

OUT_OF_LINE int join_names(struct description *mapping)
{
	struct names *names;
	__u8 *at;

	if (!mapping)
		return 0;
	names = &mapping->names;
	at = (__u8 *)names->words;
	__builtin_memcpy(at, mapping->build_id.bytes, MAX_BUILD_ID);
	at = put_path(at + (__u8)mapping->build_id.size, &mapping->path);
	*at++ = '\0';
	store_word(put_path(at, &mapping->device_path), 0);
	names->build_id_size = mapping->build_id.size;
	names->size = mapping->build_id.size + mapping->path.size + 1 + mapping->device_path.size;
	names->hash = (__u64)names->build_id_size << 32 | names->size;
	bpf_loop((names->size + 7) / 8, hash_word, &names, 0);
	return 0;
}

/* Takes up the record that the lane is in the middle of. */
static __always_inline bool encode_resume(struct encoder *encoder, const struct lane *lane)
{
	encoder->at = encoder->start = lane ? lane_cursor(lane) : NULL;
	return encoder->start;
}

static __always_inline void encode_pause(const struct encoder *encoder, struct lane *lane)
{
	lane_advance(lane, encoder->start, encoder->at);
}

OUT_OF_LINE int append_names(__u32 index, const struct names *names, struct repeats *repeats)
{
	struct lane *lane = lane_at(index);
	struct encoder encoder;
	__u32 offset;

	if (!names || !repeats || !encode_resume(&encoder, lane))
		return 0;
	offset = repeats_find(repeats, lane, index, names->hash);
	encode_number(&encoder, offset ? lane_offset(lane) - offset : 0);
	if (!offset) {
		encode_number(&encoder, names->build_id_size);
		encode_bytes(&encoder, names->words, names->size);
	}
	encode_pause(&encoder, lane);
	return 0;
}

/* Gives the record's time, or 0 if there was no room. */
OUT_OF_LINE long write_mapping(const struct description *mapping, struct repeats *repeats)
{
	__u64 values[MAX_VALUES];
	struct encoder encoder;
	struct claim claim;
	struct inode *inode;

	if (!mapping)
		return 0;
	inode = inode_of(&mapping->pending.vma);
	values[MAPPING_START] = mapping->pending.vma.start / MAPPING_UNIT;
	values[MAPPING_LENGTH] =
		(mapping->pending.vma.end - mapping->pending.vma.start) / MAPPING_UNIT;
	values[MAPPING_OFFSET] =
		inode ? mapping->pending.vma.page_offset * (settings.page_size / MAPPING_UNIT) : 0;
	values[MAPPING_DEVICE] = inode ? BPF_CORE_READ(inode, i_sb, s_dev) : 0;
	values[MAPPING_INODE] = inode ? BPF_CORE_READ(inode, i_ino) : 0;
	values[MAPPING_SINCE] = mapping->pending.since;
	if (!event_begin(&claim, POOL_TRACKING, TYPE_MAPPINGS,
			 VALUES_SIZE(MAPPING_VALUES) + 3 * MAX_NUMBER_SIZE + mapping->names.size,
			 CALLED_BY_TASK) ||
	    !encode_head(&claim, &encoder, RECORD_MAPPING))
		return 0;
	encode_values(&claim, &encoder, ROW_MAPPING, values, MAPPING_VALUES);
	encode_pause(&encoder, claim.lane);
	append_names(claim.index, &mapping->names, repeats);
	pool_commit(&claim);
	return (long)claim.now;
}

/* Only for a program's own function: the pool takes up the rest of the eight frames allowed. */
static __always_inline void write_pending(struct code_search *search, struct description *mapping,
					  struct repeats *repeats)
{
	for (int i = 0; i < MAX_PENDING && rarely(search->pending_count); i++) {
		describe_next(search, mapping);
		join_names(mapping);
		note_written(&mapping->pending, search->process, write_mapping(mapping, repeats));
	}
}
