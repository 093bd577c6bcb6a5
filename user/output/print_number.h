/* SPDX-License-Identifier: GPL-2.0 */
/* The integer expressions of a print format, with fields looked up and constants folded. */
#pragma once

#include "stream/field.h"

struct tep_event;
struct tep_print_arg;

struct compiler {
	struct tep_event *format;
	const char *printk_formats;
	GPtrArray *memory; /* owns all that is compiled */
};

void *compiler__alloc(struct compiler *compiler, size_t size);
/* The field that the argument names, under any casts; or NULL. */
struct tep_format_field *compiler__field(const struct compiler *compiler,
					 const struct tep_print_arg *arg);
/* A number, or an enumerator that some kernels leave unresolved in their formats. */
bool parse_constant(const char *text, u64 *ret);

struct number;

/* NULL if the argument is not an integer that the record alone determines. */
const struct number *number__compile(struct compiler *compiler, const struct tep_print_arg *arg);
u64 number__value(const struct number *number, const struct event *event);
