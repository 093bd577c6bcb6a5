/* SPDX-License-Identifier: GPL-2.0 */
/* --by, --sort and --limit, which report and top share. */
#pragma once

#include "cli/command.h"
#include "views/view.h"

extern const GOptionEntry view_option_entries[];

int view_options_read(const struct arguments *arguments, u32 default_limit,
		      struct view_options *ret);
