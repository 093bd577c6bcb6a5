/* SPDX-License-Identifier: GPL-2.0 */
/* Completes a live trace's mappings with what only this machine can tell, before they leave it. */
#pragma once

#include "stream/expand_profile.h"

struct mapped_files;

struct mapped_files *mapped_files__new(void);
void mapped_files__free(struct mapped_files *files);

/*
 * If the path means another file to us than to the process, as in a container, replaces it with
 * our own path of that file. Adds the build id if that is missing and the file has not changed
 * since it was mapped. The path lasts as long as `files`.
 */
struct mapping mapped_files__complete(struct mapped_files *files,
				      const struct recorded_mapping *recorded, s64 wall_offset);
