/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What ran on each CPU, in a bounded number of slices. When a trace has too many, neighbouring
 * short ones merge; a long one always stays exact.
 */
#pragma once

#include "views/pass.h"

struct timeline;

/* Listens to the pass, which owns the result. */
struct timeline *timeline__new(struct pass *pass);
/* A JSON object, with times counted from the start of the span. */
void timeline__append_json(const struct timeline *timeline, GString *out);
