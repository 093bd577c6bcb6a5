/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's extensions of %p. */
#pragma once

#include "stream/info.h"

enum pointer_kind {
	POINTER_NONE,
	/* Of a number. */
	POINTER_PLAIN,
	POINTER_SYMBOL,
	POINTER_SYMBOL_OFFSET,
	/* Of bytes in the record. */
	POINTER_IPV4,
	POINTER_IPV6,
	POINTER_SOCKET,
	POINTER_MAC,
	POINTER_UUID,
	POINTER_HEX,
};

/* Takes the letters after %p off the text. POINTER_NONE for an extension that we lack. */
enum pointer_kind pointer_kind__parse(const char **text);

static inline bool pointer_kind__reads_bytes(enum pointer_kind kind)
{
	return kind >= POINTER_IPV4;
}

void append_pointer(GString *out, enum pointer_kind kind, const struct trace_info *info, u64 value);
void append_pointed_bytes(GString *out, enum pointer_kind kind, const char *bytes, size_t size);
