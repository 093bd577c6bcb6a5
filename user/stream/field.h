/* SPDX-License-Identifier: GPL-2.0 */
/* Fields of a tracepoint's record: found by name once, then read per event within bounds. */
#pragma once

#include "stream/event.h"

struct tep_format_field;

/* All zeros for a field that the type lacks, which reads as 0 or as no bytes. */
struct field {
	u16 offset;
	u16 size;
	bool is_signed;
	bool is_dynamic;  /* __data_loc or __rel_loc */
	bool is_relative; /* __rel_loc */
};

struct field field__from_format(const struct tep_format_field *format);
/* `type` may be NULL. */
struct field field__find(const struct event_type *type, const char *name);

/* Sign-extended if the field is signed. */
static inline u64 field__number(const struct field *field, const struct event *event)
{
	const u8 *at;
	u64 wide;
	u32 word;
	u16 half;

	if ((u32)field->offset + field->size > event->raw_size)
		return 0;
	/* NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): with no `raw`, the size is 0 */
	at = event->raw + field->offset;
	switch (field->size) {
	case 8:
		memcpy(&wide, at, sizeof(wide));
		return wide;
	case 4:
		memcpy(&word, at, sizeof(word));
		return field->is_signed ? (u64)(s32)word : word;
	case 2:
		memcpy(&half, at, sizeof(half));
		return field->is_signed ? (u64)(s16)half : half;
	case 1:
		return field->is_signed ? (u64)(__s8)*at : *at;
	default:
		return 0;
	}
}

/* An array or string, fixed or dynamic. A string need not end in a NUL within `*ret_size`. */
static inline const char *field__bytes(const struct field *field, const struct event *event,
				       size_t *ret_size)
{
	u32 offset = field->offset, size = field->size;

	if (field->is_dynamic) {
		u32 location = field__number(field, event);

		offset = (location & 0xffff) + (field->is_relative ? offset + size : 0);
		size = location >> 16;
	}
	if (offset >= event->raw_size) {
		*ret_size = 0;
		return "";
	}
	*ret_size = MIN(size, event->raw_size - offset);
	return (const char *)event->raw + offset;
}
