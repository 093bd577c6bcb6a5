/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's tracepoints. */
#pragma once

#include "base/base.h"

/* A file below tracefs, such as "events/header_page". Mounts tracefs if needed. */
int tracefs_read(const char *path, char **ret_text);
