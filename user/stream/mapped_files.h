/* SPDX-License-Identifier: GPL-2.0 */
/* Completes a live trace's mappings with what only this machine can tell, before they leave it. */
#pragma once

#include "stream/event.h"

struct mapped_files;

struct mapped_files *mapped_files__new(void);
void mapped_files__free(struct mapped_files *files);

/*
 * If the path means another file to us than to the process, as in a container, replaces it with
 * our own path of `device_path`, which counts from the root of the mapping's file system. Adds the
 * build id if that is missing and the file has not changed since `mapped_at`, in ns since 1970.
 * The path then lasts as long as `files`.
 */
void mapped_files__complete(struct mapped_files *files, struct mapping *mapping,
			    const char *device_path, s64 mapped_at);
