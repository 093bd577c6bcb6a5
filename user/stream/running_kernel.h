/* SPDX-License-Identifier: GPL-2.0 */
/* Where the running kernel's code lies, from /proc and /sys. */
#pragma once

#include "stream/event.h"
#include "stream/symtab.h"

/*
 * Adds the symbols, sorted, and the maps (struct mapping): the kernel's, then each module's under
 * the path "[name]". The paths belong to `symtab`. Adds nothing where addresses are hidden.
 */
void running_kernel_read(struct symtab *symtab, GArray *maps);
