/* SPDX-License-Identifier: GPL-2.0 */
/* For each kind of latency: counts by time and length, and the longest intervals one by one. */
#pragma once

#include "views/pass.h"

struct heat_maps;

/* Listens to the pass, which owns the result. */
struct heat_maps *heat_maps__new(struct pass *pass);
/* A JSON list of the maps that counted anything. */
void heat_maps__append_json(const struct heat_maps *maps, GString *out);
