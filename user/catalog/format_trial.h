/* SPDX-License-Identifier: GPL-2.0 */
/* libtraceevent trusts formats, and crashes on some damaged ones. */
#pragma once

#include "base/base.h"

/* Parses a NULL-terminated list of formats in a child process, and fails if that does not survive.
 */
int formats_try(char *const *texts);
