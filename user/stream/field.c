// SPDX-License-Identifier: GPL-2.0
#include "stream/field.h"

#include <event-parse.h>

struct field field__from_format(const struct tep_format_field *format)
{
	if (!format)
		return (struct field){ 0 };
	return (struct field){
		.offset = format->offset,
		.size = format->size,
		.is_signed = format->flags & TEP_FIELD_IS_SIGNED,
		.is_dynamic = format->flags & TEP_FIELD_IS_DYNAMIC,
		.is_relative = format->flags & TEP_FIELD_IS_RELATIVE,
	};
}

struct field field__find(const struct event_type *type, const char *name)
{
	return field__from_format(type && type->format ? tep_find_any_field(type->format, name)
						       : NULL);
}
