/* SPDX-License-Identifier: GPL-2.0 */
/* Where this process stands in a machine with containers. */
#pragma once

#include "base/base.h"

/* Only there do the ids of /proc and getpid() equal those in a trace. */
bool in_initial_pid_namespace(void);

/* Whether the file system at `path` is known to stay mounted when our mount namespace ends. */
bool outlives_mount_namespace(const char *path);
