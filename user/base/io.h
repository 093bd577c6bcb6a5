/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "base/base.h"

/* Like write(), but all or nothing, and it waits on a non-blocking `fd`. Gives 0, or -1 and errno.
 */
int write_all(int fd, const void *bytes, size_t size);
