/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Appending to a GString millions of times a second, where printf and GLib's own calls would take
 * most of the time. These do not keep the string terminated: use its length.
 */
#pragma once

#include "base/base.h"

void append_grow(GString *out, size_t size);

/* Where up to `size` more bytes may be written. */
static inline char *append_room(GString *out, size_t size)
{
	if (G_UNLIKELY(out->len + size >= out->allocated_len))
		append_grow(out, size);
	return out->str + out->len;
}

static inline void append_bytes(GString *out, const char *bytes, size_t size)
{
	memcpy(append_room(out, size), bytes, size);
	out->len += size;
}

static inline void append_string(GString *out, const char *string)
{
	append_bytes(out, string, strlen(string));
}

static inline void append_char(GString *out, char character)
{
	append_bytes(out, &character, 1);
}

void append_unsigned(GString *out, u64 value);
void append_signed(GString *out, s64 value);
void append_hex(GString *out, u64 value);
void append_address(GString *out, u64 value); /* with 0x */
/* Exactly `digits` decimal digits, which is not 0. */
void append_digits(GString *out, u64 value, u32 digits);

/* These widen what was appended since the length was `start`. */
void pad_before(GString *out, size_t start, size_t width, char filler);
void pad_after(GString *out, size_t start, size_t width);

/* As text_append_printable(). */
void append_printable(GString *out, const char *bytes, size_t limit);
/*
 * A quoted JSON string of the bytes up to the first NUL or `limit`, which is also safe on a
 * terminal and inside <script>. A byte that is not UTF-8 becomes the four characters \xNN.
 */
void append_json_string(GString *out, const char *bytes, size_t limit);
