// SPDX-License-Identifier: GPL-2.0
#include "base/compare.h"
#include "pinned/pins.h"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#define USUAL_BPFFS "/sys/fs/bpf"

static int check_name(const char *name)
{
	size_t length = strlen(name);

	/* No dots: bpffs refuses them, and so ".." cannot lead out of the directory either. */
	if (!length || length > MAX_TRACE_NAME ||
	    strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_:@+=") != length)
		return fail_usage(
			"'%.*s' is not a trace name; use up to %d letters, digits and -_:@+=",
			2 * MAX_TRACE_NAME, name, MAX_TRACE_NAME);
	return 0;
}

const char *name_option(const char *name)
{
	g_autofree char *option = g_strconcat(" -n ", name, NULL);

	return strcmp(name, DEFAULT_TRACE_NAME) ? g_intern_string(option) : "";
}

int no_such_trace(const char *name)
{
	return fail(ENOENT, "there is no trace named '%s'; 'bpfpersist attach%s' starts one", name,
		    name_option(name));
}

static int fail_access(const char *path)
{
	if (errno == EACCES || errno == EPERM)
		return fail_errno("run as root: cannot use %s", path);
	return fail_errno("cannot use %s", path);
}

/* Gives 1 for a bpffs, and 0 for the usual place with nothing mounted. */
static int check_bpffs(const char *bpffs)
{
	struct statfs status;

	if (statfs(bpffs, &status)) {
		(void)fail_access(bpffs);
		/* Not ENOENT, which would mean that the bpffs holds no such trace. */
		return -ENOTDIR;
	}
	if (status.f_type == BPF_FS_MAGIC)
		return 1;
	if (!strcmp(bpffs, USUAL_BPFFS))
		return 0;
	return fail(ENOTDIR, "%s is not a bpffs; mount one with 'mount -t bpf bpf %s'", bpffs,
		    bpffs);
}

static int mount_bpffs(void)
{
	/* A second mount would hide the first one's traces, so those who might mount take turns. */
	OWNED(fd) int turn = open("/sys/fs", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (turn < 0 || flock(turn, LOCK_EX))
		return fail_access("/sys/fs");
	if (check_bpffs(USUAL_BPFFS) == 0 &&
	    mount("bpf", USUAL_BPFFS, "bpf", MS_NOSUID | MS_NODEV | MS_NOEXEC, "mode=700"))
		return fail_errno("run as root: cannot mount a bpffs on " USUAL_BPFFS);
	return 0;
}

/* The last user removes the directory, perhaps while we wait for its lock. */
static int lock_parent(struct pins *pins, bool create)
{
	for (;;) {
		OWNED(fd) int fd = -1;
		struct stat status;

		if (create && mkdir(pins->parent, 0700) && errno != EEXIST)
			return fail_access(pins->parent);
		fd = open(pins->parent, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
		if (fd < 0 && errno == ENOENT && create)
			continue;
		if (fd < 0)
			return errno == ENOENT ? no_such_trace(pins->name)
					       : fail_access(pins->parent);
		if (fstat(fd, &status))
			return fail_access(pins->parent);
		if (status.st_uid != geteuid())
			return fail(EACCES,
				    "%s belongs to user %u; run as that user, or give --bpffs",
				    pins->parent, status.st_uid);
		if (flock(fd, LOCK_EX) || fstat(fd, &status))
			return fail_errno("cannot lock %s", pins->parent);
		if (status.st_nlink) {
			pins->parent_fd = take_fd(&fd);
			return 0;
		}
	}
}

int pins__check_directory(const struct pins *pins)
{
	struct stat status;

	if (!lstat(pins->path, &status) && !S_ISDIR(status.st_mode))
		return fail(ENOTDIR, "%s is not a trace; move it away", pins->path);
	return 0;
}

int pins__open(const char *bpffs, const char *name, bool create, struct pins **ret)
{
	OWNED(pins) struct pins *pins = NULL;
	int err = check_name(name);

	if (!err)
		err = check_bpffs(bpffs);
	if (!err)
		err = create ? mount_bpffs() : no_such_trace(name);
	if (err < 0)
		return err;

	pins = g_new0(struct pins, 1);
	pins->name = g_strdup(name);
	pins->parent = g_build_filename(bpffs, "bpfpersist", NULL);
	pins->path = g_build_filename(pins->parent, name, NULL);
	pins->parent_fd = -1;
	err = lock_parent(pins, create);
	if (err)
		return err;
	*ret = g_steal_pointer(&pins);
	return 0;
}

int pins__lock(struct pins *pins)
{
	return pins->parent_fd >= 0 ? 0 : lock_parent(pins, false);
}

void pins__unlock(struct pins *pins)
{
	if (pins->parent_fd >= 0)
		close(take_fd(&pins->parent_fd));
}

void pins__free(struct pins *pins)
{
	if (!pins)
		return;
	if (pins->parent_fd >= 0)
		rmdir(pins->parent);
	pins__unlock(pins);
	g_free(pins->name);
	g_free(pins->parent);
	g_free(pins->path);
	g_free(pins);
}

static char **list_directory(const char *path)
{
	g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
	GPtrArray *names = g_ptr_array_new();
	const char *name;

	while (directory && (name = g_dir_read_name(directory)))
		g_ptr_array_add(names, g_strdup(name));
	g_ptr_array_sort(names, compare_strings);
	g_ptr_array_add(names, NULL);
	return (char **)g_ptr_array_free(names, false);
}

char **pins__list(const struct pins *pins)
{
	return list_directory(pins->path);
}

int pins_list_traces(const char *bpffs, char ***ret_names)
{
	OWNED(pins) struct pins *pins = NULL;
	int err = pins__open(bpffs, DEFAULT_TRACE_NAME, false, &pins);

	if (err && err != -ENOENT)
		return err;
	*ret_names = err ? g_new0(char *, 1) : list_directory(pins->parent);
	return 0;
}

static char *path_of(const struct pins *pins, const char *pin)
{
	return g_build_filename(pins->path, pin, NULL);
}

int pins__get(const struct pins *pins, const char *pin)
{
	g_autofree char *path = path_of(pins, pin);
	int fd = bpf_obj_get(path);

	return fd < 0 ? fail_access(path) : fd;
}

int pins__add(const struct pins *pins, const char *pin, int fd)
{
	g_autofree char *path = path_of(pins, pin);

	return bpf_obj_pin(fd, path) ? fail_errno("cannot pin %s", path) : 0;
}

int pins__replace(const struct pins *pins, const char *pin, int fd)
{
	g_autofree char *from = path_of(pins, UNFINISHED_PIN);
	g_autofree char *to = path_of(pins, pin);
	int err = pins__unlink(pins, UNFINISHED_PIN) ?: pins__add(pins, UNFINISHED_PIN, fd);

	if (!err && rename(from, to))
		err = fail_errno("cannot pin %s", to);
	return err;
}

int pins__unlink(const struct pins *pins, const char *pin)
{
	g_autofree char *path = path_of(pins, pin);

	return unlink(path) && errno != ENOENT ? fail_errno("cannot remove %s", path) : 0;
}

int pins__release(const struct pins *pins, const char *pin)
{
	g_autofree char *path = path_of(pins, pin);
	/* Closing the last descriptor is synchronous; removing the last pin is not. */
	OWNED(fd) int fd = bpf_obj_get(path);

	return pins__unlink(pins, pin);
}
