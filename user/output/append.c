// SPDX-License-Identifier: GPL-2.0
#include "output/append.h"

#include "base/text.h"

#define WORD_DIGITS 8
#define WORD_LIMIT 100000000

void append_grow(GString *out, size_t size)
{
	size_t length = out->len;

	g_string_set_size(out, length + size);
	out->len = length;
}

/*
 * A digit in each byte, the first in the lowest. Each step halves all groups of digits at once, by
 * a multiplication that stands for a division by 100 or 10. A loop would be mispredicted.
 */
static u64 spread_digits(u32 value)
{
	u64 fours = value / 10000 | (u64)(value % 10000) << 32;
	u64 hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
	u64 twos = hundreds | (fours - hundreds * 100) << 16;
	u64 tens = twos * 103 >> 10 & 0x000f000f000f000f;

	return tens | (twos - tens * 10) << 8;
}

static void append_spread(GString *out, u64 spread, u32 left_out)
{
	u64 text = (spread | 0x3030303030303030) >> left_out * 8;

	memcpy(append_room(out, sizeof(text)), &text, sizeof(text));
	out->len += WORD_DIGITS - left_out;
}

void append_digits(GString *out, u64 value, u32 digits)
{
	if (digits > WORD_DIGITS)
		append_digits(out, value / WORD_LIMIT, digits - WORD_DIGITS);
	append_spread(out, spread_digits(value % WORD_LIMIT),
		      WORD_DIGITS - MIN(digits, WORD_DIGITS));
}

void append_unsigned(GString *out, u64 value)
{
	const u64 last_digit = 1ULL << 56;
	u64 spread = spread_digits(value % WORD_LIMIT);

	if (value >= WORD_LIMIT)
		append_unsigned(out, value / WORD_LIMIT);
	append_spread(out, spread,
		      value >= WORD_LIMIT ? 0 : __builtin_ctzll(spread | last_digit) / 8);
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
