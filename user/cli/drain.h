/* SPDX-License-Identifier: GPL-2.0 */
/* A drain, as `drain` and `detach -o` do it. */
#pragma once

#include "cli/command.h"

struct drain_request {
	char *output; /* NULL for stdout */
	gboolean all;
	gboolean keep;
};

int drain(const struct arguments *arguments, const struct drain_request *request);
