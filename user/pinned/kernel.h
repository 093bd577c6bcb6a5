/* SPDX-License-Identifier: GPL-2.0 */
/* The ways in which kernels differ that CO-RE cannot see, found in the running one's BTF. */
#pragma once

#include "bpf/settings.h"
#include "pinned/manifest.h"

/* Fails, naming what is missing, on a kernel that cannot run the programs. */
int kernel_probe(struct settings *settings, struct dialect *dialect);

/* Whether this process can hope to attach anything, before it mounts or allocates. */
int kernel_check_access(void);
