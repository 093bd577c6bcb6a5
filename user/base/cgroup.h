/* SPDX-License-Identifier: GPL-2.0 */
/* Finding cgroups. `controller` names a version 1 hierarchy, and NULL the version 2 one. */
#pragma once

#include "base/base.h"

/* NULL if it is not mounted. */
char *cgroup_mount_point(const char *controller);
/* The path below the mount point, or NULL. A `pid` of 0 is the caller. */
char *cgroup_of_process(int pid, const char *controller);

/* Visits each version 2 cgroup. */
void cgroups_walk(void (*visit)(void *context, u64 id, const char *path), void *context);
