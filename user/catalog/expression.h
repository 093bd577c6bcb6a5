/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A filter in the syntax of perf and ftrace, before it meets any event. libtraceevent's parser
 * speaks another dialect: it gives && and || one precedence, reads "ret == -2" as a subtraction,
 * and has no ~.
 */
#pragma once

#include "base/base.h"

#define FILTER_TEXT_MAX 8192
#define FILTER_DEPTH_MAX 32

enum expression_kind {
	EXPRESSION_OR,
	EXPRESSION_AND,
	EXPRESSION_COMPARISON,
};

enum comparison {
	COMPARE_EQUAL,
	COMPARE_BELOW,
	COMPARE_ABOVE,
	COMPARE_ANY_BIT,
	COMPARE_GLOB,
};

struct expression {
	enum expression_kind kind;
	bool negated;
	struct expression *left;
	struct expression *right;

	char *field;
	enum comparison comparison;
	char *value; /* without its quotes */
};

int expression__parse(const char *text, struct expression **ret);
void expression__free(struct expression *expression);
DEFINE_OWNED(expression)
