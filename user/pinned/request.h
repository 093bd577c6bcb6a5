/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel's block tracepoints make of a request's flags and status. */
#pragma once

#include "pinned/manifest.h"

bool request_is_passthrough(u32 flags);
/* As blk_fill_rwbs(), for a kernel whose field has `field_size` bytes. Writes at most ten. */
void request_letters(const struct dialect *dialect, u32 flags, u32 field_size, char *letters);
/* As blk_status_to_errno(). */
int request_error(const struct dialect *dialect, u64 status);
