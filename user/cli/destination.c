// SPDX-License-Identifier: GPL-2.0
#include "cli/destination.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#define PIPE_CHECK_MS 5

/* A file with no name vanishes if we are killed. NFS and FAT, among others, have no such thing. */
static int open_unfinished(struct destination *destination)
{
	g_autofree char *parent = g_path_get_dirname(destination->path);
	int fd = open(parent, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);

	if (fd >= 0 || errno != EOPNOTSUPP)
		return fd;
	destination->temporary = g_strconcat(destination->path, ".part-XXXXXX", NULL);
	return mkostemp(destination->temporary, O_CLOEXEC);
}

static int open_path(struct destination *destination, const char *path)
{
	struct stat status;

	if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
		destination->fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
	} else {
		/* Renaming must replace the file that a link names, as /dev/stdout may, not the
		 * link. */
		destination->path = realpath(path, NULL) ?: g_strdup(path);
		destination->fd = open_unfinished(destination);
	}
	return destination->fd < 0 ? fail_errno("cannot write %s", path) : 0;
}

int destination__open(const char *path, struct destination **ret)
{
	OWNED(destination) struct destination *destination = g_new0(struct destination, 1);
	int err = 0;

	if (path && strcmp(path, "-") != 0) {
		destination->name = path;
		err = open_path(destination, path);
	} else {
		destination->name = "standard output";
		destination->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	}
	if (err)
		return err;
	if (destination->fd < 0)
		return fail_errno("cannot write %s", destination->name);
	if (isatty(destination->fd))
		return fail_usage(
			"a perf.data is not for a terminal; add '> perf.data' or '-o perf.data', "
			"or use 'bpfpersist show'");
	*ret = g_steal_pointer(&destination);
	return 0;
}

void destination__free(struct destination *destination)
{
	if (!destination)
		return;
	if (destination->temporary && destination->fd >= 0)
		unlink(destination->temporary);
	fd__cleanup(&destination->fd);
	g_free(destination->temporary);
	g_free(destination->path);
	g_free(destination);
}

/* A write to a pipe succeeds even if the reader then goes away without looking. */
static int wait_for_reader(const struct destination *destination)
{
	struct pollfd pipe = { .fd = destination->fd };
	int unread;

	while (!ioctl(destination->fd, FIONREAD, &unread) && unread) {
		if (pipe.revents & POLLERR)
			return fail(EPIPE, "the reader of %s left before the end",
				    destination->name);
		poll(&pipe, 1, PIPE_CHECK_MS);
	}
	return 0;
}

static int take_name(struct destination *destination)
{
	g_autofree char *old = g_strconcat(destination->path, ".old", NULL);
	g_autofree char *nameless = g_strdup_printf("/proc/self/fd/%d", destination->fd);

	if (rename(destination->path, old) && errno != ENOENT)
		return fail_errno("cannot keep %s as %s", destination->path, old);
	if (destination->temporary
		    ? rename(destination->temporary, destination->path)
		    : linkat(AT_FDCWD, nameless, AT_FDCWD, destination->path, AT_SYMLINK_FOLLOW))
		return fail_errno("cannot write %s", destination->path);
	g_clear_pointer(&destination->temporary, g_free);
	return 0;
}

static int sync_fd(int fd, const char *name)
{
	/* EINVAL is for what has nothing to sync, such as a socket. */
	return fsync(fd) && errno != EINVAL ? fail_errno("cannot sync %s", name) : 0;
}

static int sync_parent(const char *path)
{
	g_autofree char *parent = g_path_get_dirname(path);
	OWNED(fd) int fd = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 ? fail_errno("cannot sync %s", parent) : sync_fd(fd, parent);
}

int destination__complete(struct destination *destination, bool sync)
{
	struct stat status;
	int err;

	if (sync && !fstat(destination->fd, &status) && S_ISFIFO(status.st_mode))
		return wait_for_reader(destination);
	err = sync ? sync_fd(destination->fd, destination->name) : 0;
	if (err || !destination->path)
		return err;
	err = take_name(destination);
	if (err || !sync)
		return err;
	/* The link count is the file's own, and a file system without a journal needs it synced. */
	return sync_fd(destination->fd, destination->name) ?: sync_parent(destination->path);
}
