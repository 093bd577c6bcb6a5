/* SPDX-License-Identifier: GPL-2.0 */
/* A device number as the kernel packs it, which is not as makedev() does. */
#pragma once

#include <stdlib.h>

#include "base/base.h"

#define DEVICE_MINOR_BITS 20

static inline u32 device_major(u64 device)
{
	return device >> DEVICE_MINOR_BITS;
}

static inline u32 device_minor(u64 device)
{
	return device & ((1U << DEVICE_MINOR_BITS) - 1);
}

/* "259:0", as sysfs writes it. */
static inline u32 parse_device(const char *text)
{
	char *colon;
	u32 major = strtoul(text, &colon, 10);

	return major << DEVICE_MINOR_BITS | (*colon ? strtoul(colon + 1, NULL, 10) : 0);
}
