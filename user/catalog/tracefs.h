/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's tracepoints. */
#pragma once

#include "base/base.h"

bool tracefs_is_mounted(void);

/* A file below tracefs, such as "events/header_page". Mounts tracefs if needed. */
int tracefs_read(const char *path, char **ret_text);
/* The format file of "system:event". */
int tracefs_read_format(const char *name, char **ret_text);
/* Sorted "system:event" names. Probes that users defined are left out: they take no such program.
 */
int tracefs_list(char ***ret_names);
