/* SPDX-License-Identifier: GPL-2.0 */
/* The weighted stacks of a table, merged into the tree that a flame graph draws. */
#pragma once

#include "views/table.h"

/* A JSON object. The table has a `weight`. */
void flame__append_json(const struct table *table, GString *out);
