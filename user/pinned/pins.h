/* SPDX-License-Identifier: GPL-2.0 */
/* A trace's directory in bpffs, the lock that guards it, and the pins in it. */
#pragma once

#include "base/base.h"

#define DEFAULT_TRACE_NAME "default"
#define MAX_TRACE_NAME 64

struct pins {
	char *name;
	char *parent; /* BPFFS/bpfpersist */
	char *path;
	int parent_fd;
};

/*
 * Takes the lock that all traces of a bpffs share. With `create` it mounts the usual bpffs and
 * makes the parent directory if need be; without, a missing one is -ENOENT.
 */
int pins__open(const char *bpffs, const char *name, bool create, struct pins **ret);
/* Also removes the parent directory if the lock is held and no trace is left. */
void pins__free(struct pins *pins);
DEFINE_OWNED(pins)

/* Fails for a link in the trace's place, which might lead to another tool's pins. */
int pins__check_directory(const struct pins *pins);

int pins__lock(struct pins *pins);
void pins__unlock(struct pins *pins);

/* The names in the trace's directory, sorted; none if it does not exist. */
char **pins__list(const struct pins *pins);
/* The directories of all traces, whole or not. */
int pins_list_traces(const char *bpffs, char ***ret_names);

/* Gives a descriptor, or -ENOENT. */
int pins__get(const struct pins *pins, const char *pin);
int pins__add(const struct pins *pins, const char *pin, int fd);
/* In one step: a reader finds the old object or the new one. */
int pins__replace(const struct pins *pins, const char *pin, int fd);
/* The kernel releases the object some time later. A missing pin is no error. */
int pins__unlink(const struct pins *pins, const char *pin);
/* If this was the object's last pin, it is gone on return. For a classic link that is slow. */
int pins__release(const struct pins *pins, const char *pin);

/* A pin that pins__replace() was killed before renaming. */
#define UNFINISHED_PIN "unfinished"

/* For a command that a message suggests: " -n NAME", or "" for the default trace. */
const char *name_option(const char *name);

/* Gives -ENOENT, with its message. */
int no_such_trace(const char *name);
