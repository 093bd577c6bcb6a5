// SPDX-License-Identifier: GPL-2.0
#include "base/text.h"

void text_append_printable(GString *out, const char *bytes, size_t limit)
{
	const char *end = bytes + strnlen(bytes, limit);

	while (bytes < end) {
		const char *plain = bytes;
		gunichar character;

		while (bytes < end && g_ascii_isprint(*bytes))
			bytes++;
		g_string_append_len(out, plain, bytes - plain);
		if (bytes == end)
			break;
		character = g_utf8_get_char_validated(bytes, end - bytes);
		if (g_unichar_validate(character) && g_unichar_isprint(character)) {
			g_string_append_unichar(out, character);
			bytes = g_utf8_next_char(bytes);
		} else {
			g_string_append_printf(out, "\\x%02x", (u8)*bytes++);
		}
	}
}

char *text_printable(const char *string)
{
	GString *out = g_string_new(NULL);

	text_append_printable(out, string, strlen(string));
	return g_string_free(out, false);
}
