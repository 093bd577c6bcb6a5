/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "base/base.h"

/* One more than the highest number that a CPU of this machine can have, or an error. */
int cpu_number_limit(void);
