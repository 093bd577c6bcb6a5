// SPDX-License-Identifier: GPL-2.0
#include "perfdata/bytes.h"

void cursor__copy_resized(struct cursor *cursor, size_t stored, void *to, size_t size)
{
	const void *from = cursor__take(cursor, stored, 1);

	memset(to, 0, size);
	if (from)
		memcpy(to, from, MIN(stored, size));
}

const char *cursor__string(struct cursor *cursor)
{
	size_t length = strnlen((const char *)cursor->at, cursor__left(cursor));

	return cursor__take(cursor, length + 1, 1) ?: "";
}

char *cursor__dup(struct cursor *cursor, u64 size)
{
	const char *text = cursor__take(cursor, size, 1);

	return text ? g_strndup(text, size) : g_strdup("");
}

int read_exactly(int fd, u64 offset, void *to, size_t size, const char *what)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = TEMP_FAILURE_RETRY(
			pread(fd, (u8 *)to + done, size - done, (off_t)(offset + done)));

		if (got < 0)
			return fail_errno("cannot read %s", what);
		if (!got)
			return fail(EBADMSG, "the file is cut short: it ends within %s", what);
		done += got;
	}
	return 0;
}

void append_padding(GString *out, size_t start)
{
	static const u8 zeros[sizeof(u64)];

	append_bytes(out, zeros, -(out->len - start) % sizeof(u64));
}

void append_record(GString *out, const struct record_parts *parts)
{
	struct perf_event_header header = { .type = parts->type, .misc = parts->misc };
	size_t start = out->len;

	append_bytes(out, &header, sizeof(header));
	append_bytes(out, parts->body, parts->body_size);
	if (parts->text) {
		size_t room = PERF_RECORD_MAX_SIZE - (out->len - start) - parts->trailer_size;

		append_bytes(out, parts->text, strnlen(parts->text, room - 1));
		g_string_append_c(out, 0);
	}
	append_padding(out, start);
	append_bytes(out, parts->trailer, parts->trailer_size);
	header.size = out->len - start;
	memcpy(out->str + start, &header, sizeof(header));
}
