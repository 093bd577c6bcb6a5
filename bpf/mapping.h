/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells code from data in the current process, and writes a mapping to the tracking pool before
 * the first event that has an address in it. So no system call needs a hook, and a process that
 * is older than the trace needs no special treatment.
 */
#pragma once

#include "bpf/build_id.h"
#include "bpf/hash.h"
#include "bpf/path.h"

#define PAGE_VERDICT_BITS 12
#define WRITTEN_SET_BITS 12
#define WRITTEN_WAYS 4
#define MIN_PAGE_SHIFT 12
#define MAX_SPECIAL_NAME 32
/* 65 us, which is too short to unload one library and load another. */
#define LAYOUT_TIME_SHIFT 16

/* Times here are tickets of the tracking pool. */
struct written_mapping {
	__u64 check; /* the mapping's hash XOR `since`, so that a torn entry matches nothing */
	__u64 since;
	__u32 written_at;
	__u32 used_at;
};

/* Caches that all CPUs share without a lock. Losing an entry only repeats some work. */
struct known_code {
	__u64 pages[1 << PAGE_VERDICT_BITS]; /* a page's hash, with bit 0 set if it is code */
	struct written_mapping written[1 << WRITTEN_SET_BITS][WRITTEN_WAYS];
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct known_code);
} known_code SEC(".maps");

struct code_search {
	__u64 process; /* a hash that a fork and an exec change */
	__u64 layout;  /* one that also any change of the mappings does, and each ticket */
	struct vma vma;
	struct build_id build_id;
	struct path_buffer path;
	struct path_buffer device_path;
};

static __always_inline struct known_code *get_known_code(void)
{
	__u32 only = 0;

	return bpf_map_lookup_elem(&known_code, &only);
}

static __always_inline __u32 tracking_ticket(void)
{
	return load_once(control.pools[POOL_TRACKING].head);
}

static __always_inline __u64 layout_version(struct mm_struct *mm)
{
	if (bpf_core_field_exists(struct mm_struct___seqcount, mm_lock_seq))
		return ((struct mm_struct___seqcount *)mm)->mm_lock_seq.sequence;
	if (bpf_core_field_exists(struct mm_struct___number, mm_lock_seq))
		return (__u32)((struct mm_struct___number *)mm)->mm_lock_seq;
	return hash_add(mm->exec_vm << 32 | (__u32)mm->map_count, clock_now() >> LAYOUT_TIME_SHIFT);
}

/* Gives 0 for a task with no user memory. */
OUT_OF_LINE int code_search_begin(struct code_search *search)
{
	struct task_struct___memory *task = current_memory();
	struct mm_struct *mm = task->mm;
	__u64 hash;

	if (!search || !mm)
		return 0;
	hash = hash_add(hash_add(0, task->tgid), task->group_leader->start_time);
	/* A reader forgets all mappings at the exec's own record, which comes late in the call. */
	search->process =
		hash_add(hash, task->self_exec_id << 1 | BPF_CORE_READ_BITFIELD(task, in_execve));
	search->layout = hash_add(hash_add(search->process, layout_version(mm)), tracking_ticket());
	search->vma.end = 0;
	return 1;
}

static __always_inline void describe_special(struct code_search *search)
{
	struct vm_area_struct *area = (void *)search->vma.address;
	struct vm_special_mapping *special = BPF_CORE_READ(area, vm_private_data);
	char name[MAX_SPECIAL_NAME];
	long size;

	if (!BPF_CORE_READ(area, vm_ops))
		return;
	size = bpf_probe_read_kernel_str(name, sizeof(name), BPF_CORE_READ(special, name));
	if (size <= 1 || name[0] != '[')
		return;
	path_prepend(&search->path, name, (size - 1) & (MAX_SPECIAL_NAME - 1));
	search->path.size = size - 1;
	read_build_id(&search->vma, &search->build_id);
}

OUT_OF_LINE int describe_mapping(struct code_search *search)
{
	if (!search)
		return 0;
	search->build_id.size = search->path.size = search->device_path.size = 0;
	if (!search->vma.file) {
		describe_special(search);
		return 0;
	}
	read_build_id(&search->vma, &search->build_id);
	path_from_root(&search->path, search->vma.file);
	if (!is_on_root_device((struct file *)search->vma.file))
		path_on_device(&search->device_path, search->vma.file);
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
	lane->position += encoder->at - encoder->start;
}

static __always_inline void put_path(struct encoder *encoder, const struct path_buffer *path)
{
	__u64 size = path->size & (MAX_TRACKED_PATH - 1);

	bpf_probe_read_kernel(encoder->at, size, &path->text[MAX_TRACKED_PATH - size]);
	encoder->at += size;
}

static __always_inline __u32 names_size(const struct code_search *search)
{
	return search->build_id.size + search->path.size + 1 + search->device_path.size;
}

OUT_OF_LINE int append_names(__u32 index, const struct code_search *search)
{
	struct lane *lane = lane_at(index);
	struct encoder encoder;

	if (!search || !encode_resume(&encoder, lane))
		return 0;
	encode_number(&encoder, search->build_id.size);
	encode_number(&encoder, names_size(search));
	__builtin_memcpy(encoder.at, search->build_id.bytes, MAX_BUILD_ID);
	encoder.at += (__u8)search->build_id.size;
	put_path(&encoder, &search->path);
	*encoder.at++ = '\0';
	put_path(&encoder, &search->device_path);
	encode_pause(&encoder, lane);
	return 0;
}

/* `since` is 0 the first time. Gives the record's time, or 0 if there was no room. */
OUT_OF_LINE long write_mapping(const struct code_search *search, __u64 since)
{
	__u64 values[MAX_VALUES];
	struct encoder encoder;
	struct claim claim;
	struct inode *inode;

	if (!search)
		return 0;
	inode = inode_of(&search->vma);
	values[MAPPING_START] = search->vma.start / MAPPING_UNIT;
	values[MAPPING_LENGTH] = (search->vma.end - search->vma.start) / MAPPING_UNIT;
	values[MAPPING_OFFSET] =
		inode ? search->vma.page_offset * (settings.page_size / MAPPING_UNIT) : 0;
	values[MAPPING_DEVICE] = inode ? BPF_CORE_READ(inode, i_sb, s_dev) : 0;
	values[MAPPING_INODE] = inode ? BPF_CORE_READ(inode, i_ino) : 0;
	values[MAPPING_SINCE] = since;
	if (!event_begin(&claim, POOL_TRACKING, TYPE_MAPPINGS,
			 VALUES_SIZE(MAPPING_VALUES) + 2 * MAX_NUMBER_SIZE + MAX_BUILD_ID +
				 names_size(search),
			 CALLED_BY_TASK) ||
	    !encode_head(&claim, &encoder, RECORD_MAPPING))
		return 0;
	encode_values(&claim, &encoder, ROW_MAPPING, values, MAPPING_VALUES);
	encode_pause(&encoder, claim.lane);
	append_names(claim.index, search);
	pool_commit(&claim);
	return (long)claim.now;
}

/* Also tells a library from the same one loaded again, since another may have come between. */
static __always_inline __u64 mapping_hash(const struct code_search *search)
{
	const struct vma *vma = &search->vma;
	struct vm_area_struct *area = (void *)vma->address;
	struct inode *inode = inode_of(vma);
	__u64 hash = hash_add(hash_add(search->process, vma->start), vma->end);

	hash = hash_add(hash_add(hash_add(hash, vma->page_offset), vma->file), vma->address);
	if (bpf_core_field_exists(area->vm_lock_seq))
		hash = hash_add(hash, BPF_CORE_READ(area, vm_lock_seq));
	return hash_add(hash, inode ? BPF_CORE_READ(inode, i_ino) : 0);
}

/* Writes search->vma, unless the newer half of the tracking pool has it. */
OUT_OF_LINE int announce_mapping(struct code_search *search)
{
	struct known_code *known = get_known_code();
	__u32 ticket = tracking_ticket();
	struct written_mapping *set, *entry;
	__u64 hash, since = 0, now;

	if (!search || !known)
		return 0;
	hash = mapping_hash(search);
	entry = set = known->written[hash >> (64 - WRITTEN_SET_BITS)];
	for (int way = 0; way < WRITTEN_WAYS; way++) {
		__u64 candidate = load_once(set[way].since);

		if ((set[way].check ^ candidate) == hash) {
			entry = &set[way];
			since = candidate;
			break;
		}
		if (!candidate || ticket - set[way].used_at > ticket - entry->used_at)
			entry = &set[way];
	}
	if (since && entry->used_at != ticket)
		entry->used_at = ticket;
	if (since && ticket - entry->written_at <= geometry_of(POOL_TRACKING)->chunk_count / 2)
		return 0;

	describe_mapping(search);
	now = write_mapping(search, since);
	since = since ?: now;
	if (now)
		*entry = (struct written_mapping){ hash ^ since, since, ticket, ticket };
	return 0;
}

OUT_OF_LINE int search_code(struct code_search *search, __u64 address)
{
	if (!search)
		return 0;
	if (address < search->vma.start || address >= search->vma.end) {
		if (!vma_find(address, &search->vma)) {
			search->vma.end = 0;
			return 0;
		}
		if (search->vma.flags & VM_EXEC)
			announce_mapping(search);
	}
	return search->vma.flags & VM_EXEC ? 1 : 0;
}

/* If the address is in executable memory, a reader will know that mapping. */
static __always_inline bool is_known_code(struct known_code *known, struct code_search *search,
					  __u64 address)
{
	__u64 hash = hash_add(search->layout, address >> MIN_PAGE_SHIFT) & ~1ULL;
	__u64 *page = &known->pages[hash >> (64 - PAGE_VERDICT_BITS)];
	__u64 verdict = load_once(*page) ^ hash;

	if (rarely(verdict > 1)) {
		verdict = search_code(search, address) & 1;
		*page = hash | verdict;
	}
	return verdict;
}
