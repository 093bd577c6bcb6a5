// SPDX-License-Identifier: GPL-2.0
#include "output/print_term.h"

/* Parsing, compiling and evaluating all recurse, and the format may come from a damaged file. */
#define MAX_DEPTH 256
#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_ "

enum {
	CHOICE_PRECEDENCE = 1,
	UNARY_PRECEDENCE = 12
};

/* An operator comes before those that it begins with. */
static const struct infix {
	const char *text;
	int precedence;
} infixes[] = {
	{ "||", 2 },
	{ "&&", 3 },
	{ "==", 7 },
	{ "!=", 7 },
	{ "<=", 8 },
	{ ">=", 8 },
	{ "<<", 9 },
	{ ">>", 9 },
	{ "|", 4 },
	{ "^", 5 },
	{ "&", 6 },
	{ "<", 8 },
	{ ">", 8 },
	{ "+", 10 },
	{ "-", 10 },
	{ "*", 11 },
	{ "/", 11 },
	{ "%", 11 },
	{ "?", CHOICE_PRECEDENCE },
};

struct parser {
	const char *at;
	u32 depth;
	GPtrArray *memory;
};

const struct integer_type *integer_type__find(const char *name)
{
	static const struct integer_type types[] = {
		{ "u8", 8, false },
		{ "unsigned char", 8, false },
		{ "char", 8, false },
		{ "s8", 8, true },
		{ "u16", 16, false },
		{ "unsigned short", 16, false },
		{ "s16", 16, true },
		{ "short", 16, true },
		{ "u32", 32, false },
		{ "unsigned int", 32, false },
		{ "unsigned", 32, false },
		{ "s32", 32, true },
		{ "int", 32, true },
		{ "s64", 64, true },
		{ "long", 64, true },
		{ "long long", 64, true },
		{ "u64", 64, false },
		{ "unsigned long", 64, false },
		{ "unsigned long long", 64, false },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
		if (!strcmp(name + strspn(name, "_"), types[i].name))
			return &types[i];
	return NULL;
}

static void *own(struct parser *parser, void *memory)
{
	g_ptr_array_add(parser->memory, memory);
	return memory;
}

/* NULL if an operand is. */
static const struct term *make(struct parser *parser, enum term_kind kind, const char *text,
			       u32 count, const struct term *const *operands)
{
	struct term *term = own(parser, g_malloc(sizeof(*term) + count * sizeof(void *)));

	*term = (struct term){ kind, text, .count = count };
	for (u32 i = 0; i < count; i++) {
		if (!operands[i] || operands[i]->height == MAX_DEPTH)
			return NULL;
		term->operands[i] = operands[i];
		term->height = MAX(term->height, operands[i]->height + 1);
	}
	return term;
}

static char peek(struct parser *parser)
{
	while (g_ascii_isspace(*parser->at))
		parser->at++;
	return *parser->at;
}

static bool take(struct parser *parser, const char *token)
{
	if (!peek(parser) || !g_str_has_prefix(parser->at, token))
		return false;
	parser->at += strlen(token);
	return true;
}

/* The name of a type has several words. */
static char *take_words(struct parser *parser, const char *characters)
{
	size_t length = strspn(parser->at, characters);
	char *words = own(parser, g_strndup(parser->at, length));

	parser->at += length;
	return g_strstrip(words);
}

/* Joins neighbouring literals. An event takes one line, so line ends become spaces. */
static char *take_literal(struct parser *parser, char quote)
{
	g_autoptr(GString) text = g_string_new(NULL);

	while (peek(parser) == quote) {
		for (parser->at++; *parser->at != quote; parser->at++) {
			if (*parser->at == '\\')
				g_string_append_c(text, *parser->at++);
			if (!*parser->at)
				return NULL;
			g_string_append_c(text, *parser->at);
		}
		parser->at++;
	}
	return g_strdelimit(own(parser, g_strcompress(text->str)), "\n\t\r", ' ');
}

static const struct term *parse_literal(struct parser *parser, char quote)
{
	const char *text = take_literal(parser, quote);

	if (text && quote == '\'')
		return make(parser, TERM_WORD, own(parser, g_strdup_printf("%d", *text)), 0, NULL);
	return text ? make(parser, TERM_STRING, text, 0, NULL) : NULL;
}

static const struct term *parse_expression(struct parser *parser, int least_precedence);

static const struct term *parse_up_to(struct parser *parser, const char *closer)
{
	const struct term *term = parse_expression(parser, CHOICE_PRECEDENCE);

	return take(parser, closer) ? term : NULL;
}

/* `closer` is 0 for the end of the text. */
static const struct term *parse_list(struct parser *parser, const char *name, char closer)
{
	g_autoptr(GPtrArray) items = g_ptr_array_new();

	while (peek(parser) != closer) {
		const struct term *item = parse_expression(parser, CHOICE_PRECEDENCE);

		if (!item || (!take(parser, ",") && peek(parser) != closer))
			return NULL;
		g_ptr_array_add(items, (void *)item);
	}
	parser->at += closer != 0;
	return make(parser, TERM_CALL, name, items->len, (const struct term **)items->pdata);
}

/* After an opening parenthesis. Only what follows tells a type's name from a variable's. */
static const char *take_cast(struct parser *parser)
{
	struct parser ahead = *parser;
	const char *type = take_words(&ahead, WORD_CHARACTERS "*");
	char next;

	if (!*type || g_ascii_isdigit(*type) || !take(&ahead, ")"))
		return NULL;
	next = peek(&ahead);
	if (!next ||
	    !(strchr(WORD_CHARACTERS "(\"'~", next) || (next == '!' && ahead.at[1] != '=') ||
	      (next == '-' && integer_type__find(type))))
		return NULL;
	*parser = ahead;
	return type;
}

static const struct term *parse_primary(struct parser *parser)
{
	const char *word;

	if (peek(parser) == '"' || peek(parser) == '\'')
		return parse_literal(parser, peek(parser));
	if (take(parser, "{"))
		return parse_list(parser, "{", '}');
	word = take_words(parser, WORD_CHARACTERS);
	if (!*word)
		return NULL;
	return take(parser, "(") ? parse_list(parser, word, ')')
				 : make(parser, TERM_WORD, word, 0, NULL);
}

static const struct term *parse_suffixes(struct parser *parser, const struct term *term)
{
	if (term__is(term, TERM_WORD, "REC") && take(parser, "->"))
		term = make(parser, TERM_FIELD, take_words(parser, WORD_CHARACTERS), 0, NULL);
	if (!term || !take(parser, "["))
		return term;
	return make(parser, TERM_OPERATOR, "[", 2,
		    (const struct term *[]){ term, parse_up_to(parser, "]") });
}

static const struct term *parse_prefixed(struct parser *parser, enum term_kind kind,
					 const char *prefix)
{
	const struct term *operand = parse_expression(parser, UNARY_PRECEDENCE);

	return make(parser, kind, prefix, 1, &operand);
}

static const struct term *parse_unary(struct parser *parser)
{
	static const char *const prefixes[] = { "!", "~", "-", "+" };
	const char *type;

	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
		if (take(parser, prefixes[i]))
			return parse_prefixed(parser, TERM_OPERATOR, prefixes[i]);
	if (!take(parser, "("))
		return parse_suffixes(parser, parse_primary(parser));
	type = take_cast(parser);
	return type ? parse_prefixed(parser, TERM_CAST, type)
		    : parse_suffixes(parser, parse_up_to(parser, ")"));
}

static const struct infix *take_infix(struct parser *parser, int least_precedence)
{
	struct parser ahead = *parser;

	for (const struct infix *infix = infixes; infix < infixes + G_N_ELEMENTS(infixes);
	     infix++) {
		if (!take(&ahead, infix->text))
			continue;
		if (infix->precedence < least_precedence)
			break;
		*parser = ahead;
		return infix;
	}
	return NULL;
}

static const struct term *parse_expression(struct parser *parser, int least_precedence)
{
	const struct term *term = ++parser->depth < MAX_DEPTH ? parse_unary(parser) : NULL;
	const struct infix *infix;

	while (term && (infix = take_infix(parser, least_precedence))) {
		bool is_choice = infix->precedence == CHOICE_PRECEDENCE;
		const struct term *operands[3] = { term };
		u32 count = 1;

		if (is_choice)
			operands[count++] = parse_up_to(parser, ":");
		operands[count++] = parse_expression(parser, infix->precedence + !is_choice);
		term = make(parser, TERM_OPERATOR, infix->text, count, operands);
	}
	parser->depth--;
	return term;
}

const struct term *term__parse_print_format(const char *format_text, GPtrArray *memory)
{
	static const char label[] = "\nprint fmt:";
	struct parser parser = { strstr(format_text, label), .memory = memory };
	const struct term *call;

	if (!parser.at)
		return NULL;
	parser.at += strlen(label);
	call = parse_list(&parser, "printk", 0);
	return call && call->count && call->operands[0]->kind == TERM_STRING ? call : NULL;
}
