/* SPDX-License-Identifier: GPL-2.0 */
/* Reading bytes that may be anything, and putting records together. */
#pragma once

#include "perfdata/layout.h"

/* A read past the end gives zeros and sets `overrun`, so that callers check once. */
struct cursor {
	const u8 *at;
	const u8 *end;
	bool overrun;
};

static inline struct cursor cursor__over(const void *bytes, size_t size)
{
	return (struct cursor){ .at = bytes, .end = (const u8 *)bytes + size };
}

static inline struct cursor cursor__over_body(const struct perf_event_header *record)
{
	return cursor__over(record + 1, record->size - sizeof(*record));
}

static inline size_t cursor__left(const struct cursor *cursor)
{
	return cursor->end - cursor->at;
}

/* NULL if fewer than `count` items are left. */
static inline const void *cursor__take(struct cursor *cursor, u64 count, size_t item_size)
{
	const u8 *items = cursor->at;

	if (G_UNLIKELY(count > cursor__left(cursor) / item_size)) {
		cursor->at = cursor->end;
		cursor->overrun = true;
		return NULL;
	}
	cursor->at += count * item_size;
	return items;
}

static inline void cursor__copy(struct cursor *cursor, void *to, size_t size)
{
	const void *from = cursor__take(cursor, size, 1);

	if (from)
		memcpy(to, from, size);
	else
		memset(to, 0, size);
}

static inline u32 cursor__u32(struct cursor *cursor)
{
	u32 value;

	cursor__copy(cursor, &value, sizeof(value));
	return value;
}

static inline u64 cursor__u64(struct cursor *cursor)
{
	u64 value;

	cursor__copy(cursor, &value, sizeof(value));
	return value;
}

/* For a struct that grows between versions: takes `stored` bytes and fills `size`. */
void cursor__copy_resized(struct cursor *cursor, size_t stored, void *to, size_t size);
/* Up to and past the next NUL; "" if there is none. */
const char *cursor__string(struct cursor *cursor);
/* A copy of the next `size` bytes as a string. */
char *cursor__dup(struct cursor *cursor, u64 size);

/* Exactly `size` bytes at `offset`; `what` names them in the error. */
int read_exactly(int fd, u64 offset, void *to, size_t size, const char *what);

#define append_value(out, type, value) append_bytes(out, &(type){ value }, sizeof(type))

static inline void append_bytes(GString *out, const void *bytes, size_t size)
{
	g_string_append_len(out, bytes, (gssize)size);
}

/* Zeros until what was appended since `start` is a multiple of 8 bytes. */
void append_padding(GString *out, size_t start);

/* What a record is made of. Parts that are left out take no room. */
struct record_parts {
	u32 type;
	u16 misc;
	const void *body;
	size_t body_size;
	const char *text; /* cut if the record cannot hold it */
	const void *trailer;
	size_t trailer_size;
};

void append_record(GString *out, const struct record_parts *parts);
