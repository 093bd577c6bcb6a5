/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the numbers of bpf/record.h. Each function may look at eight bytes more than it takes. */
#pragma once

#include "base/base.h"
#include "bpf/record.h"

static inline u64 load_word(const u8 *at)
{
	u64 word;

	memcpy(&word, at, sizeof(word));
	return word;
}

/* At most seven. */
static inline u64 take_bytes(const u8 **at, u32 width)
{
	u64 word = load_word(*at);

	*at += width;
	return word & ((1ULL << width * 8) - 1);
}

static inline u64 take_number(const u8 **at)
{
	u32 tag = **at & NUMBER_TAG_PLAIN;

	if (G_UNLIKELY(tag == NUMBER_TAG_PLAIN)) {
		*at += MAX_NUMBER_SIZE;
		return load_word(*at - sizeof(u64));
	}
	return take_bytes(at, tag + 1) >> NUMBER_TAG_BITS;
}
