/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The C expressions of a print format, as trees. Those of libtraceevent cannot serve: it reads
 * "a - b + c" as a - (b + c), and drops the parentheses of "a * (b + c)" and "a & (b | c)".
 */
#pragma once

#include "base/base.h"

enum term_kind {
	TERM_WORD, /* a number, or a name */
	TERM_STRING,
	TERM_FIELD, /* REC->text */
	TERM_CAST,
	TERM_OPERATOR, /* also "?" and "[" */
	TERM_CALL,     /* also "{", for a list in braces */
};

struct integer_type {
	const char *name;
	u8 bits;
	bool is_signed;
};

struct term {
	enum term_kind kind;
	const char *text;
	u32 height;
	u32 count;
	const struct term *operands[];
};

/*
 * Gives the line "print fmt: ..." of a tracepoint's format as a call, whose first operand is the
 * string; or NULL. `memory` gets all that is allocated.
 */
const struct term *term__parse_print_format(const char *format_text, GPtrArray *memory);

/* NULL for any other type. */
const struct integer_type *integer_type__find(const char *name);

static inline const struct term *term__operand(const struct term *term, u32 index)
{
	return index < term->count ? term->operands[index] : NULL;
}

static inline bool term__is(const struct term *term, enum term_kind kind, const char *text)
{
	return term && term->kind == kind && !strcmp(term->text, text);
}

static inline const struct term *term__without_casts(const struct term *term)
{
	while (term && term->kind == TERM_CAST)
		term = term->operands[0];
	return term;
}
