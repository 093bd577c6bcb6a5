/* SPDX-License-Identifier: GPL-2.0 */
/* A perf.data as a source: one that drain wrote, or one from perf record. */
#pragma once

#include "stream/source.h"

/* "-" is standard input. */
int saved_source__open(const char *path, struct source **ret);
/*
 * Reads from the position of `fd` on, and leaves closing it to the caller, who may do so at once.
 * What cannot be read twice, such as a pipe, is first copied to a temporary file.
 */
int saved_source__open_fd(int fd, const char *name, struct source **ret);
