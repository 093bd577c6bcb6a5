/* SPDX-License-Identifier: GPL-2.0 */
/* Renderers of a report's tables. */
#pragma once

#include <stdio.h>

#include "views/view.h"

/* `width` is the terminal's, at which lines are cut, or 0. */
int report__write_text(const struct report *report, u32 width, FILE *out);
int report__write_json(const struct report *report, FILE *out);
/* The first table with weighted stacks, as FlameGraph and speedscope read them. */
int report__write_folded(const struct report *report, FILE *out);
