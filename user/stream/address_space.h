/* SPDX-License-Identifier: GPL-2.0 */
/* The executable mappings of one process at one moment. */
#pragma once

#include "base/base.h"

struct binary;

struct region {
	u64 start;
	u64 end;
	u64 file_offset;
	u64 mapped_at; /* ns on the trace's clock */
	struct binary *binary;
};

struct address_space;

struct address_space *address_space__new(void);
/* For a fork: the two stay one until either maps something. */
struct address_space *address_space__share(struct address_space *space);
void address_space__release(struct address_space *space);

/* Replaces whatever lay in that range, as mmap() does. */
void address_space__map(struct address_space **shared, const struct region *region);
/* NULL if nothing is mapped there. Valid until the next change. */
const struct region *address_space__find(const struct address_space *space, u64 address);
