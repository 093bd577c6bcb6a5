// SPDX-License-Identifier: GPL-2.0
#include "catalog/expression.h"

#include "bpf/filter.h"

#define SPACES " \t\r\n"
#define WORD G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

struct parser {
	const char *at;
	unsigned depth;
	unsigned comparisons;
};

/* A sign comes before those that it begins with. */
static const struct {
	const char *sign;
	enum comparison comparison;
	bool negated;
} operators[] = {
	{ "==", COMPARE_EQUAL, false },	 { "!=", COMPARE_EQUAL, true },
	{ "<=", COMPARE_ABOVE, true },	 { ">=", COMPARE_BELOW, true },
	{ "<", COMPARE_BELOW, false },	 { ">", COMPARE_ABOVE, false },
	{ "~", COMPARE_GLOB, false },	 { "!~", COMPARE_GLOB, true },
	{ "&", COMPARE_ANY_BIT, false },
};

void expression__free(struct expression *expression)
{
	if (!expression)
		return;
	expression__free(expression->left);
	expression__free(expression->right);
	g_free(expression->field);
	g_free(expression->value);
	g_free(expression);
}

static bool is_next(struct parser *parser, const char *sign)
{
	parser->at += strspn(parser->at, SPACES);
	return strncmp(parser->at, sign, strlen(sign)) == 0;
}

static bool take(struct parser *parser, const char *sign)
{
	if (!is_next(parser, sign))
		return false;
	parser->at += strlen(sign);
	return true;
}

static char *take_text(struct parser *parser, size_t length)
{
	parser->at += length;
	return g_strndup(parser->at - length, length);
}

#define fail_expected(parser, what)                                               \
	(*(parser)->at ? fail_usage("expected " what " at '%.24s'", (parser)->at) \
		       : fail_usage("expected " what " at its end"))

static int parse_value(struct parser *parser, struct expression *node)
{
	size_t length;

	if (take(parser, "\"") || take(parser, "'")) {
		const char *end = strchr(parser->at, parser->at[-1]);

		if (!end)
			return fail_usage("a closing quote is missing");
		node->value = take_text(parser, end - parser->at);
		parser->at++;
	} else {
		/* The shell has often taken the quotes. */
		length = strcspn(parser->at, SPACES "()&|=<>~!\"'");
		if (!length)
			return fail_expected(parser, "a number or a string");
		node->value = take_text(parser, length);
	}
	if (node->comparison == COMPARE_GLOB && *node->value == '!') {
		node->negated = !node->negated;
		memmove(node->value, node->value + 1, strlen(node->value));
	}
	return 0;
}

static int parse_comparison(struct parser *parser, struct expression **ret)
{
	size_t length = strspn(parser->at, WORD);
	struct expression *node;

	if (!length)
		return fail_expected(parser, "a field");
	if (++parser->comparisons > FILTER_TESTS_MAX)
		return fail_usage("it may have at most %d comparisons", FILTER_TESTS_MAX);
	node = *ret = g_new0(struct expression, 1);
	node->kind = EXPRESSION_COMPARISON;
	node->field = take_text(parser, length);
	for (size_t i = 0; i < G_N_ELEMENTS(operators) && !is_next(parser, "&&"); i++) {
		if (!take(parser, operators[i].sign))
			continue;
		node->comparison = operators[i].comparison;
		node->negated = operators[i].negated;
		return parse_value(parser, node);
	}
	return fail_expected(parser, "==, !=, <, <=, >, >=, & or ~");
}

static int parse_chain(struct parser *parser, enum expression_kind kind, struct expression **ret);

/* Like the other parsers here, it leaves what it has built in `*ret` even if it fails. */
static int parse_operand(struct parser *parser, struct expression **ret)
{
	bool negated = false;
	int err;

	while (take(parser, "!"))
		negated = !negated;
	if (take(parser, "(")) {
		if (++parser->depth > FILTER_DEPTH_MAX)
			return fail_usage("parentheses nest at most %d deep", FILTER_DEPTH_MAX);
		err = parse_chain(parser, EXPRESSION_OR, ret);
		if (!err && !take(parser, ")"))
			return fail_expected(parser, "&&, || or ')'");
		parser->depth--;
	} else {
		err = parse_comparison(parser, ret);
	}
	if (!err)
		(*ret)->negated ^= negated;
	return err;
}

static int parse_chain(struct parser *parser, enum expression_kind kind, struct expression **ret)
{
	bool is_or = kind == EXPRESSION_OR;
	int err = is_or ? parse_chain(parser, EXPRESSION_AND, ret) : parse_operand(parser, ret);
	struct expression *node;

	if (err || !take(parser, is_or ? "||" : "&&"))
		return err;
	node = g_new0(struct expression, 1);
	node->kind = kind;
	node->left = *ret;
	*ret = node;
	return parse_chain(parser, kind, &node->right);
}

int expression__parse(const char *text, struct expression **ret)
{
	OWNED(expression) struct expression *root = NULL;
	struct parser parser = { .at = text };
	int err;

	if (strlen(text) > FILTER_TEXT_MAX)
		return fail_usage("a filter has at most %d characters", FILTER_TEXT_MAX);
	err = parse_chain(&parser, EXPRESSION_OR, &root);
	if (!err && *parser.at)
		err = fail_expected(&parser, "&& or ||");
	if (err)
		return fail_within(err, "bad filter");
	*ret = g_steal_pointer(&root);
	return 0;
}
