// SPDX-License-Identifier: GPL-2.0
#include "output/print_pointer.h"

#include <arpa/inet.h>

#include "output/append.h"
#include "output/print_string.h"
#include "stream/kallsyms.h"

enum pointer_kind pointer_kind__parse(const char **text)
{
	static const struct {
		const char *letters;
		enum pointer_kind kind;
	} extensions[] = {
		{ "", POINTER_PLAIN },		{ "x", POINTER_PLAIN },
		{ "K", POINTER_PLAIN },		{ "s", POINTER_SYMBOL },
		{ "f", POINTER_SYMBOL },	{ "S", POINTER_SYMBOL_OFFSET },
		{ "F", POINTER_SYMBOL_OFFSET }, { "I4", POINTER_IPV4 },
		{ "I6", POINTER_IPV6 },		{ "I6c", POINTER_IPV6 },
		{ "ISpc", POINTER_SOCKET },	{ "M", POINTER_MAC },
		{ "U", POINTER_UUID },		{ "Ub", POINTER_UUID },
		{ "h", POINTER_HEX },
	};
	const char *letters = *text;
	size_t length = 0;

	while (g_ascii_isalnum(letters[length]))
		length++;
	*text += length;
	for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++)
		if (strlen(extensions[i].letters) == length &&
		    !memcmp(extensions[i].letters, letters, length))
			return extensions[i].kind;
	return POINTER_NONE;
}

void append_pointer(GString *out, enum pointer_kind kind, const struct trace_info *info, u64 value)
{
	/* Page faults give user addresses to %ps, which are no reason to load the kernel's symbols.
	 */
	bool wants_symbol = kind != POINTER_PLAIN && (s64)value < 0;
	const struct kernel_symbol *symbol =
		wants_symbol ? kallsyms__find(info->kallsyms, value) : NULL;

	if (!symbol) {
		append_address(out, value);
		return;
	}
	append_printable(out, symbol->name, strlen(symbol->name));
	if (kind == POINTER_SYMBOL_OFFSET) {
		append_char(out, '+');
		append_address(out, value - symbol->start);
	}
}

static void append_ip(GString *out, int family, const void *address)
{
	char text[INET6_ADDRSTRLEN];

	append_string(out, inet_ntop(family, address, text, sizeof(text)) ?: "?");
}

union address {
	char bytes[sizeof(struct sockaddr_in6)];
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

static void append_socket(GString *out, const union address *address)
{
	if (address->v4.sin_family == AF_INET) {
		append_ip(out, AF_INET, &address->v4.sin_addr);
	} else if (address->v6.sin6_family == AF_INET6) {
		append_char(out, '[');
		append_ip(out, AF_INET6, &address->v6.sin6_addr);
		append_char(out, ']');
	} else {
		return;
	}
	append_char(out, ':');
	append_unsigned(out, ntohs(address->v4.sin_port));
}

static void append_uuid(GString *out, const char *bytes)
{
	static const u8 group_sizes[] = { 4, 2, 2, 2, 6 };

	for (size_t i = 0; i < sizeof(group_sizes); bytes += group_sizes[i++]) {
		if (i)
			append_char(out, '-');
		append_hex_bytes(out, bytes, group_sizes[i], 0);
	}
}

void append_pointed_bytes(GString *out, enum pointer_kind kind, const char *bytes, size_t size)
{
	union address address = {};

	memcpy(&address, bytes, MIN(size, sizeof(address)));
	if (kind == POINTER_IPV4 || kind == POINTER_IPV6)
		append_ip(out, kind == POINTER_IPV4 ? AF_INET : AF_INET6, &address);
	else if (kind == POINTER_SOCKET)
		append_socket(out, &address);
	else if (kind == POINTER_MAC)
		append_hex_bytes(out, address.bytes, 6, ':');
	else if (kind == POINTER_UUID)
		append_uuid(out, address.bytes);
	else
		append_hex_bytes(out, bytes, size, ' ');
}
