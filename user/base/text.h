/* SPDX-License-Identifier: GPL-2.0 */
/* Task names, paths and marks are bytes that anyone may have chosen. */
#pragma once

#include "base/base.h"

/*
 * Appends the bytes up to the first NUL or `limit` as valid UTF-8 that cannot steer a terminal:
 * invalid bytes, control characters and direction overrides become \xNN.
 */
void text_append_printable(GString *out, const char *bytes, size_t limit);
char *text_printable(const char *string);
