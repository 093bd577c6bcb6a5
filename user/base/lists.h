/* SPDX-License-Identifier: GPL-2.0 */
/* Options that may be repeated and may hold commas: --pid 1,2 --pid 3. */
#pragma once

#include "base/base.h"

char **split_option(char **values);
int parse_pid(const char *text, s32 *ret);
/* "0,4-7". Sets those of `count` flags. */
int parse_cpus(char **values, u32 count, bool *cpus);
