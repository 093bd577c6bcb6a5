/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Pinned array maps, used through mmap only: a look-up by bpf(2) would make the kernel skip every
 * classic program that fires on this CPU meanwhile.
 */
#pragma once

#include "pinned/pins.h"

struct mapped {
	void *base;
	size_t size;
	int fd;
};

int mapped__create(const char *name, u32 value_size, u32 entries, struct mapped **ret);
int mapped__create_pinned(const struct pins *pins, const char *pin, u32 value_size, u32 entries,
			  struct mapped **ret);
/* `size` is the least that the map must hold. */
int mapped__open(const struct pins *pins, const char *pin, size_t size, struct mapped **ret);
void mapped__free(struct mapped *mapped);
DEFINE_OWNED(mapped)

/* Replaces the pin with a new map that holds a copy of the bytes. */
int blob_store(const struct pins *pins, const char *pin, const void *bytes, size_t size);

/* Makes a BPF ringbuf. */
int ringbuf_pin(const struct pins *pins, const char *pin, u32 size);
