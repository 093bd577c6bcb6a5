// SPDX-License-Identifier: GPL-2.0
#include "output/append.h"

#include "base/text.h"

#define MAX_DIGITS 20

void append_grow(GString *out, size_t size)
{
	size_t length = out->len;

	g_string_set_size(out, length + size);
	out->len = length;
}

void append_digits(GString *out, u64 value, u32 digits)
{
	char *first = append_room(out, digits), *at = first + digits;

	for (; at - first >= 2; value /= 100) {
		u32 pair = value % 100;

		*--at = (char)('0' + pair % 10);
		*--at = (char)('0' + pair / 10);
	}
	if (at > first)
		*first = (char)('0' + value % 10);
	out->len += digits;
}

void append_unsigned(GString *out, u64 value)
{
	u32 digits = 1;

	for (u64 next = 10; digits < MAX_DIGITS && value >= next; next *= 10)
		digits++;
	append_digits(out, value, digits);
}

void append_signed(GString *out, s64 value)
{
	if (value < 0)
		append_char(out, '-');
	append_unsigned(out, value < 0 ? -(u64)value : (u64)value);
}

void append_hex(GString *out, u64 value)
{
	u32 digits = (67 - __builtin_clzll(value | 1)) / 4;
	char *at = append_room(out, digits);

	for (u32 i = digits; i--; value >>= 4)
		at[i] = "0123456789abcdef"[value & 15];
	out->len += digits;
}

void append_address(GString *out, u64 value)
{
	append_string(out, "0x");
	append_hex(out, value);
}

void pad_before(GString *out, size_t start, size_t width, char filler)
{
	size_t length = out->len - start;

	if (length >= width)
		return;
	append_room(out, width - length);
	memmove(out->str + start + width - length, out->str + start, length);
	memset(out->str + start, filler, width - length);
	out->len = start + width;
}

void pad_after(GString *out, size_t start, size_t width)
{
	size_t length = out->len - start;

	if (length >= width)
		return;
	memset(append_room(out, width - length), ' ', width - length);
	out->len = start + width;
}

static bool is_plain(char byte)
{
	return byte >= ' ' && byte <= '~';
}

void append_printable(GString *out, const char *bytes, size_t limit)
{
	char *to = append_room(out, limit);
	size_t plain = 0;

	for (; plain < limit && is_plain(bytes[plain]); plain++)
		to[plain] = bytes[plain];
	out->len += plain;
	if (plain < limit && bytes[plain])
		text_append_printable(out, bytes + plain, limit - plain);
}

/* Gives the number of bytes that it took. */
static size_t append_json_character(GString *out, const char *bytes, size_t limit)
{
	gunichar character = g_utf8_get_char_validated(bytes, (gssize)limit);
	size_t size = g_utf8_next_char(bytes) - bytes;

	if (!g_unichar_validate(character)) {
		g_string_append_printf(out, "\\\\x%02x", (u8)*bytes);
		return 1;
	}
	if (character == '"' || character == '\\')
		g_string_append_printf(out, "\\%c", *bytes);
	else if (character != '<' && g_unichar_isprint(character) && character != 0x2028 &&
		 character != 0x2029)
		append_bytes(out, bytes, size);
	else if (character < 0x10000)
		g_string_append_printf(out, "\\u%04x", character);
	else
		g_string_append_printf(out, "\\u%04x\\u%04x", 0xd7c0 + (character >> 10),
				       0xdc00 + (character & 0x3ff));
	return size;
}

void append_json_string(GString *out, const char *bytes, size_t limit)
{
	const char *end = bytes + strnlen(bytes, limit);

	append_char(out, '"');
	while (bytes < end) {
		char *to = append_room(out, end - bytes);

		while (bytes < end && is_plain(*bytes) && *bytes != '"' && *bytes != '\\' &&
		       *bytes != '<')
			*to++ = *bytes++;
		out->len = to - out->str;
		if (bytes < end)
			bytes += append_json_character(out, bytes, end - bytes);
	}
	append_char(out, '"');
}
