/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel types that lead from an address to a file and its path. */
#pragma once

#include "vmlinux/vmlinux.h"

#define VM_EXEC 0x4
#define OVERLAYFS_SUPER_MAGIC 0x794c7630
#define MNT_NS_INTERNAL ((void *)-22)

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct maple_tree {
	void *ma_root;
};

struct mm_struct {
	struct maple_tree mm_mt;
	int map_count;
	unsigned long exec_vm;
};

/* With per-VMA locks: first a plain number, later a sequence count. */
struct mm_struct___number {
	int mm_lock_seq;
};

struct seqcount {
	unsigned int sequence;
};

struct mm_struct___seqcount {
	struct seqcount mm_lock_seq;
};

struct vm_area_struct {
	unsigned long vm_start;
	unsigned long vm_end;
	struct mm_struct *vm_mm;
	unsigned long vm_flags;
	unsigned int vm_lock_seq;
	const void *vm_ops;
	unsigned long vm_pgoff;
	struct file *vm_file;
	void *vm_private_data;
};

struct vm_special_mapping {
	const char *name;
};

struct hlist_node {
	struct hlist_node *next;
};

struct hlist_head {
	struct hlist_node *first;
};

struct qstr {
	__u32 len;
	const unsigned char *name;
};

struct dentry {
	struct dentry *d_parent;
	struct qstr d_name;
	struct inode *d_inode;
	struct super_block *d_sb;
	union {
		struct hlist_node d_alias;
	} d_u;
};

struct super_block {
	__u32 s_dev;
	unsigned long s_magic;
	struct dentry *s_root;
};

struct inode {
	struct super_block *i_sb;
	unsigned long i_ino;
	struct hlist_head i_dentry;
};

struct vfsmount {
	struct dentry *mnt_root;
};

struct mount {
	struct mount *mnt_parent;
	struct dentry *mnt_mountpoint;
	struct vfsmount mnt;
	struct mnt_namespace *mnt_ns;
};

struct path {
	struct vfsmount *mnt;
	struct dentry *dentry;
};

struct file {
	struct path f_path;
	struct inode *f_inode;
};

struct backing_file {
	struct path user_path;
};

struct fs_struct {
	struct path root;
};

struct task_struct___memory {
	struct mm_struct *mm;
	unsigned int in_execve : 1;
	struct task_struct___memory *group_leader;
	__u64 start_time;
	struct fs_struct *fs;
	__u64 self_exec_id;
	int tgid;
};

#pragma clang attribute pop
