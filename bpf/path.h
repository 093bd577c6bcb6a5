/* SPDX-License-Identifier: GPL-2.0 */
/* The paths of a mapped file. bpf_d_path() is not offered to our kinds of program. */
#pragma once

#include "bpf/tracking.h"
#include "bpf/vma.h"

#define MAX_NAME 255
#define MAX_PATH_STEPS 128

/* Built backwards from text[MAX_TRACKED_PATH]. The rest is room that the verifier asks for. */
struct path_buffer {
	__u64 dentry;
	__u64 mount; /* 0 to stay within one file system */
	__u64 root_dentry;
	__u64 root_mount;
	__u32 size;
	__u32 is_complete;
	char text[MAX_TRACKED_PATH + MAX_NAME + 1];
};

static __always_inline struct mount *mount_of(struct vfsmount *inner)
{
	return (void *)inner - bpf_core_field_offset(struct mount, mnt);
}

static __always_inline bool path_prepend(struct path_buffer *path, const void *name, __u64 size)
{
	__u64 start = MAX_TRACKED_PATH - 1 - size - path->size;

	barrier_var(start);
	if (!start || start >= MAX_TRACKED_PATH)
		return false;
	path->text[start] = '/';
	bpf_probe_read_kernel(&path->text[start + 1], size, name);
	path->size += size + 1;
	return true;
}

/* Gives 1 when there is no step left. */
OUT_OF_LINE int path_step_up(struct path_buffer *path)
{
	struct dentry *dentry, *parent;
	struct mount *mount;

	if (!path)
		return 1;
	dentry = (void *)path->dentry;
	mount = (void *)path->mount;
	path->is_complete = path->dentry == path->root_dentry && path->mount == path->root_mount;
	if (path->is_complete)
		return 1;
	if (mount && dentry == BPF_CORE_READ(mount, mnt.mnt_root)) {
		path->dentry = (__u64)BPF_CORE_READ(mount, mnt_mountpoint);
		path->mount = (__u64)BPF_CORE_READ(mount, mnt_parent);
		path->is_complete = path->mount == (__u64)mount;
		return (int)path->is_complete;
	}
	if (!path_prepend(path, BPF_CORE_READ(dentry, d_name.name),
			  BPF_CORE_READ(dentry, d_name.len) & MAX_NAME))
		return 1;
	parent = BPF_CORE_READ(dentry, d_parent);
	path->dentry = (__u64)parent;
	/* A memfd has a name and no directory. */
	path->is_complete = parent == dentry;
	return (int)path->is_complete;
}

static long path_step(__u32 step, void *context)
{
	return path_step_up(*(struct path_buffer **)context) ? 1 : 0;
}

/* One that is too long becomes empty. */
static __always_inline void path_build(struct path_buffer *path)
{
	struct path_buffer *context = path;

	path->size = 0;
	bpf_loop(MAX_PATH_STEPS, path_step, &context, 0);
	if (!path->is_complete)
		path->size = 0;
}

/*
 * overlayfs maps the file of a layer. Since Linux 6.7 that has the layer's path, on a private
 * mount, and keeps the user's beside it. The flag that says so has had several values.
 */
static __always_inline struct path *user_path_of(struct file *file)
{
	struct mount *mount = mount_of(BPF_CORE_READ(file, f_path.mnt));
	struct backing_file *backing = (void *)file;

	if (bpf_core_field_exists(backing->user_path) &&
	    BPF_CORE_READ(mount, mnt_ns) == MNT_NS_INTERNAL &&
	    BPF_CORE_READ(backing, user_path.dentry, d_sb, s_magic) == OVERLAYFS_SUPER_MAGIC)
		return &backing->user_path;
	return &file->f_path;
}

/* As the current process sees it. */
OUT_OF_LINE int path_from_root(struct path_buffer *path, __u64 file)
{
	struct path *from = user_path_of((struct file *)file);
	struct fs_struct *fs = current_memory()->fs;

	if (!path)
		return 0;
	path->dentry = (__u64)BPF_CORE_READ(from, dentry);
	path->mount = (__u64)mount_of(BPF_CORE_READ(from, mnt));
	path->root_dentry = (__u64)BPF_CORE_READ(fs, root.dentry);
	path->root_mount = (__u64)mount_of(BPF_CORE_READ(fs, root.mnt));
	path_build(path);
	return 0;
}

/* If so, the two paths are the same. */
static __always_inline bool is_on_root_device(struct file *file)
{
	struct fs_struct *fs = current_memory()->fs;

	return BPF_CORE_READ(file, f_path.mnt) == BPF_CORE_READ(fs, root.mnt) &&
	       BPF_CORE_READ(file, f_inode, i_sb, s_root) == BPF_CORE_READ(fs, root.dentry);
}

/* Within the file system that holds the data, where it can be found when a container is gone. */
OUT_OF_LINE int path_on_device(struct path_buffer *path, __u64 address)
{
	struct file *file = (void *)address;
	struct inode *inode = BPF_CORE_READ(file, f_inode);
	struct dentry *dentry = BPF_CORE_READ(file, f_path.dentry);

	if (!path)
		return 0;
	/* Before Linux 6.7 the file of a layer has only the overlay's path. */
	if (bpf_core_field_exists(dentry->d_u.d_alias) && BPF_CORE_READ(dentry, d_inode) != inode)
		dentry = (void *)BPF_CORE_READ(inode, i_dentry.first) -
			 bpf_core_field_offset(struct dentry, d_u.d_alias);
	path->dentry = (__u64)dentry;
	path->root_dentry = (__u64)BPF_CORE_READ(inode, i_sb, s_root);
	path->mount = path->root_mount = 0;
	path_build(path);
	return 0;
}
