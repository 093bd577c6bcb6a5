/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the mapping at an address of the current process by reading its maple tree with no lock.
 * bpf_find_vma() fails while another thread maps memory, and on a second call with interrupts off.
 */
#pragma once

#include "bpf/platform.h"
#include "vmlinux/memory.h"

/* include/linux/maple_tree.h. A node is its parent, its pivots, and then one slot more. */
#define MAPLE_NODE_MASK 0xffULL
#define MAPLE_TYPE(node) ((node) >> 3 & 0xf)
#define MAPLE_LEAF 1
#define MAPLE_ARANGE 3
#define MAPLE_PIVOTS 15
#define MAPLE_ARANGE_PIVOTS 9
#define MAPLE_MAX_HEIGHT 10

struct vma {
	__u64 start;
	__u64 end;
	__u64 page_offset;
	__u64 flags;
	__u64 file;    /* struct file * */
	__u64 address; /* struct vm_area_struct * */
};

static __always_inline struct task_struct___memory *current_memory(void)
{
	return (void *)current_task();
}

/* Gives the node's slot for the address, or 0. */
OUT_OF_LINE long maple_descend(__u64 node, __u64 address)
{
	__u64 count = MAPLE_TYPE(node) == MAPLE_ARANGE ? MAPLE_ARANGE_PIVOTS : MAPLE_PIVOTS;
	const __u64 *words = (const __u64 *)(node & ~MAPLE_NODE_MASK) + 1;
	__u64 pivots[MAPLE_PIVOTS], offset, slot;

	if (bpf_probe_read_kernel(pivots, sizeof(pivots), words))
		return 0;
	for (offset = 0; offset < count; offset++)
		if (pivots[offset] >= address || !pivots[offset])
			break;
	bpf_probe_read_kernel(&slot, sizeof(slot), words + count + offset);
	return (long)slot;
}

enum vma_search {
	VMA_NONE,
	VMA_FOUND,
	VMA_TREE_CHANGED
};

OUT_OF_LINE int vma_search(__u64 address, struct vma *ret)
{
	struct mm_struct *mm = current_memory()->mm;
	__u64 node = (__u64)BPF_CORE_READ(mm, mm_mt.ma_root);
	struct vm_area_struct *area;

	for (int level = 0; node && level < MAPLE_MAX_HEIGHT; level++) {
		bool is_leaf = MAPLE_TYPE(node) == MAPLE_LEAF;

		node = maple_descend(node, address);
		if (is_leaf)
			break;
	}
	if (!node || !ret)
		return VMA_NONE;
	area = (void *)node;
	ret->address = node;
	ret->start = BPF_CORE_READ(area, vm_start);
	ret->end = BPF_CORE_READ(area, vm_end);
	ret->flags = BPF_CORE_READ(area, vm_flags);
	ret->page_offset = BPF_CORE_READ(area, vm_pgoff);
	ret->file = (__u64)BPF_CORE_READ(area, vm_file);
	if (BPF_CORE_READ(area, vm_mm) != mm || address < ret->start || address >= ret->end)
		return VMA_TREE_CHANGED;
	return VMA_FOUND;
}

static __always_inline bool vma_find(__u64 address, struct vma *ret)
{
	int result = vma_search(address, ret);

	if (result == VMA_TREE_CHANGED)
		result = vma_search(address, ret);
	return result == VMA_FOUND;
}

static __always_inline struct inode *inode_of(const struct vma *vma)
{
	struct file *file = (void *)vma->file;

	return file ? BPF_CORE_READ(file, f_inode) : NULL;
}
