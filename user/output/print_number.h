/* SPDX-License-Identifier: GPL-2.0 */
/* The integer expressions of a print format, with fields looked up and constants folded. */
#pragma once

#include "output/print_term.h"
#include "stream/field.h"

struct tep_event;

struct compiler {
	struct tep_event *format;
	const char *printk_formats;
	GPtrArray *memory; /* owns all that is compiled */
};

void *compiler__alloc(struct compiler *compiler, size_t size);
/* The field that the term names, under any casts; or NULL. */
struct tep_format_field *compiler__field(const struct compiler *compiler, const struct term *term);

struct number;

/* NULL if the term is not an integer that the record alone determines. */
const struct number *number__compile(struct compiler *compiler, const struct term *term);
bool number__is_constant(const struct number *number, u64 *ret_value);
u64 number__value(const struct number *number, const struct event *event);
