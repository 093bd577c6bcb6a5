/* SPDX-License-Identifier: GPL-2.0 */
/* What nearly every file needs: integer types, errors and clean-up attributes. */
#pragma once

#include <glib.h>
#include <linux/types.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s16 s16;
typedef __s32 s32;
typedef __s64 s64;

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL
#define KIB 1024ULL
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

#define round_up(value, step) (((value) + (step) - 1) / (step) * (step))

/* "OWNED(trace) struct trace *trace = NULL;" calls trace__free() when the scope ends. */
#define OWNED(type) __attribute__((cleanup(type##__cleanup)))
#define DEFINE_OWNED(type)                                      \
	static inline void type##__cleanup(struct type **owned) \
	{                                                       \
		type##__free(*owned);                           \
	}

static inline void fd__cleanup(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

/* Declares `item`, a pointer of the given type, for each element of a GPtrArray. */
#define for_each_item(type, item, array)                                         \
	for (type **item##_at = (type **)(array)->pdata, *item;                  \
	     item##_at && item##_at != (type **)(array)->pdata + (array)->len && \
	     ((item) = *item##_at, 1);                                           \
	     item##_at++)
