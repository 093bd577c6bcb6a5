/* SPDX-License-Identifier: GPL-2.0 */
/* What a print format gives to %s: strings, choices, __print_flags() and its relatives. */
#pragma once

#include "output/print_number.h"

struct string;

/* NULL if the record alone does not determine the term. */
const struct string *string__compile(struct compiler *compiler, const struct term *term);
/* `limit` is the precision, which applies to the record's own strings. */
void string__append(const struct string *string, const struct event *event, size_t limit,
		    GString *out);

/* Two hex digits for each byte. `separator` may be 0. */
void append_hex_bytes(GString *out, const char *bytes, size_t size, char separator);
