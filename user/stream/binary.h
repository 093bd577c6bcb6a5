/* SPDX-License-Identifier: GPL-2.0 */
/* The code behind mappings, each file once, with its symbols read when an address needs them. */
#pragma once

#include "stream/address_space.h"
#include "stream/symbols.h"

/* Owns every object and symbol that it gives out. */
struct binaries;

struct binaries *binaries__new(const struct trace_info *info);
void binaries__free(struct binaries *binaries);
void binaries__set_symfs(struct binaries *binaries, const char *directory);

/* Takes an EVENT_MAPPING. `started_at` is when the process began to run its program, or 0 if that
 * is unknown. */
struct binary *binaries__add(struct binaries *binaries, const struct event *event, u64 started_at);

/* `region` is the one that holds the address, or NULL. */
struct frame binaries__user_frame(struct binaries *binaries, const struct region *region,
				  u64 address);
struct frame binaries__kernel_frame(struct binaries *binaries, u64 address);
bool binaries__is_unmapped(const struct binaries *binaries, const struct frame *frame);
