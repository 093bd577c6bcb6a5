/* SPDX-License-Identifier: GPL-2.0 */
/* Tells code from data in the current process, and finds the mappings that a reader lacks. */
#pragma once

#include "bpf/event.h"
#include "bpf/hash.h"
#include "bpf/vma.h"

#define PAGE_VERDICT_BITS 12
#define WRITTEN_SET_BITS 12
#define WRITTEN_WAYS 4
#define MIN_PAGE_SHIFT 12
/* A mapping's set follows from the 32 KiB in which it starts. */
#define GRANULE_SHIFT 15
#define OVERLAP_GRANULES 128
#define MAX_PENDING 32
/* 65 us, which is too short to unload one library and load another. */
#define LAYOUT_TIME_SHIFT 16

/* Times here are tickets of the tracking pool. */
struct written_mapping {
	__u64 check; /* the mapping's hash XOR `since`, so that a torn entry matches nothing */
	__u64 since;
	__u32 written_at;
	__u32 used_at;
	__u32 first_page; /* the low bits of its number */
	__u32 pages;
};

/* Caches that all CPUs share without a lock. Losing an entry only repeats some work. */
struct known_code {
	__u64 pages[1 << PAGE_VERDICT_BITS]; /* a page's hash, with its verdict in bit 0 */
	struct written_mapping written[1 << WRITTEN_SET_BITS][WRITTEN_WAYS];
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct known_code);
} known_code SEC(".maps");

/* Bit 0 is set for code. Only the first two hold for later events too. */
enum verdict {
	NOT_CODE,
	WRITTEN_CODE,
	UNSETTLED,
	PENDING_CODE
};

struct pending_mapping {
	struct vma vma;
	__u64 hash;
	__u64 since; /* the time of its first record, or 0 */
};

struct code_search {
	__u64 process;	/* a hash that a fork and an exec change */
	__u64 layout;	/* one that also any change of the mappings does, and each ticket */
	struct vma vma; /* the last one found */
	__u32 verdict;
	__u32 pending_count;
	struct pending_mapping pending[MAX_PENDING];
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

/* Differs for a library that is loaded again, as far as the kernel gives a way to tell. */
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

static __always_inline struct written_mapping *written_set(struct known_code *known, __u64 process,
							   __u64 start)
{
	return known->written[hash_add(process, start >> GRANULE_SHIFT) >> (64 - WRITTEN_SET_BITS)];
}

/* The entry that has the hash, or else the one that has gone unused the longest. */
static __always_inline struct written_mapping *written_entry(struct written_mapping *set,
							     __u64 hash)
{
	struct written_mapping *entry = set;
	__u32 ticket = tracking_ticket();

	for (int way = 0; way < WRITTEN_WAYS; way++) {
		if ((set[way].check ^ set[way].since) == hash)
			return &set[way];
		if (!set[way].since || ticket - set[way].used_at > ticket - entry->used_at)
			entry = &set[way];
	}
	return entry;
}

OUT_OF_LINE int add_pending(struct code_search *search, __u64 hash, __u64 since)
{
	__u64 count;

	if (!search)
		return NOT_CODE;
	for (count = 0; count < MAX_PENDING && count < search->pending_count; count++)
		if (search->pending[count].hash == hash)
			return PENDING_CODE;
	barrier_var(count);
	/* The stack ends here, and is whole the next time. */
	if (count >= MAX_PENDING)
		return UNSETTLED;
	search->pending[count] = (struct pending_mapping){ search->vma, hash, since };
	search->pending_count = count + 1;
	return PENDING_CODE;
}

/* A mapping is written again once its record is in the older half of the tracking pool. */
OUT_OF_LINE int judge_mapping(struct code_search *search)
{
	struct known_code *known = get_known_code();
	__u32 ticket = tracking_ticket();
	struct written_mapping *entry;
	__u64 hash, since;

	if (!search || !known || !(search->vma.flags & VM_EXEC))
		return NOT_CODE;
	hash = mapping_hash(search);
	entry = written_entry(written_set(known, search->process, search->vma.start), hash);
	since = load_once(entry->since);
	if ((entry->check ^ since) != hash)
		return add_pending(search, hash, 0);
	if (entry->used_at != ticket)
		entry->used_at = ticket;
	if (ticket - entry->written_at > geometry_of(POOL_TRACKING)->chunk_count / 2)
		return add_pending(search, hash, since);
	return WRITTEN_CODE;
}

struct overlap_search {
	struct known_code *known;
	__u64 process;
	__u64 start;
	__u32 pages;
};

static long forget_in_granule(__u32 granule, void *context)
{
	const struct overlap_search *search = context;
	struct written_mapping *set =
		written_set(search->known, search->process,
			    search->start + (((__u64)granule - OVERLAP_GRANULES) << GRANULE_SHIFT));
	__u32 first_page = search->start >> MIN_PAGE_SHIFT;

	for (int way = 0; way < WRITTEN_WAYS; way++)
		if (first_page - set[way].first_page < set[way].pages ||
		    set[way].first_page - first_page < search->pages)
			set[way].since = 0;
	return 0;
}

/*
 * To a reader the new record replaces all that it overlaps. Without per-VMA locks, a library that
 * then comes back can look exactly as it did, so those that start within 4 MiB are forgotten.
 */
OUT_OF_LINE int note_written(const struct pending_mapping *mapping, __u64 process, __u64 now)
{
	struct overlap_search search = { .known = get_known_code(), .process = process };
	__u32 ticket = tracking_ticket();
	__u64 since;

	if (!mapping || !search.known || !now)
		return 0;
	search.start = mapping->vma.start;
	search.pages = (mapping->vma.end - search.start) >> MIN_PAGE_SHIFT;
	if (!bpf_core_field_exists(struct vm_area_struct, vm_lock_seq))
		bpf_loop(2 * OVERLAP_GRANULES, forget_in_granule, &search, 0);
	since = mapping->since ?: now;
	*written_entry(written_set(search.known, process, search.start), mapping->hash) =
		(struct written_mapping){
			mapping->hash ^ since,		since,	     ticket, ticket,
			search.start >> MIN_PAGE_SHIFT, search.pages
		};
	return 0;
}

OUT_OF_LINE int judge_address(struct code_search *search, __u64 address)
{
	if (!search)
		return NOT_CODE;
	if (address >= search->vma.start && address < search->vma.end)
		return (int)search->verdict;
	if (!vma_find(address, &search->vma)) {
		search->vma.end = 0;
		return NOT_CODE;
	}
	search->verdict = judge_mapping(search);
	return (int)search->verdict;
}

/* If it is, a reader will know the mapping once the pending ones have been written. */
static __always_inline bool is_code(struct known_code *known, struct code_search *search,
				    __u64 address)
{
	__u64 hash = hash_add(search->layout, address >> MIN_PAGE_SHIFT) & ~1ULL;
	__u64 *page = &known->pages[hash >> (64 - PAGE_VERDICT_BITS)];
	__u64 verdict = load_once(*page) ^ hash;

	if (rarely(verdict > WRITTEN_CODE)) {
		verdict = (__u32)judge_address(search, address);
		if (verdict <= WRITTEN_CODE)
			*page = hash | verdict;
	}
	return verdict & 1;
}
