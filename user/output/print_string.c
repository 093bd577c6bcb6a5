// SPDX-License-Identifier: GPL-2.0
#include "output/print_string.h"

#include <event-parse.h>

#include "base/text.h"
#include "output/append.h"

enum string_kind {
	LITERAL,
	BYTES,
	CHOICE,
	FLAGS,
	SYMBOLIC,
	KERNEL_STRING,
	HEX,
	ARRAY,
	BITMASK
};

struct label {
	u64 value;
	const char *text;
};

struct string {
	enum string_kind kind;
	struct field field;
	const char *text;	     /* the literal, or what separates the parts */
	const struct number *number; /* the condition, the value or the count */
	const struct number *element_size;
	const struct string *if_true, *if_false;
	struct label *labels;
	size_t label_count;
};

static const char *keep_printable(struct compiler *compiler, const char *text)
{
	char *printable = text_printable(text);

	g_ptr_array_add(compiler->memory, printable);
	return printable;
}

/* The call's operands from `first` on are like { 1, "READ" }. */
static void compile_labels(struct compiler *compiler, struct string *string,
			   const struct term *call, u32 first)
{
	string->labels = compiler__alloc(compiler, call->count * sizeof(struct label));
	for (u32 i = first; i < call->count; i++) {
		const struct term *value = term__operand(call->operands[i], 0);
		const struct term *name = term__operand(call->operands[i], 1);
		struct label *label = &string->labels[string->label_count];

		if (!name || name->kind != TERM_STRING)
			continue;
		label->text = keep_printable(compiler, name->text);
		string->label_count +=
			number__is_constant(number__compile(compiler, value), &label->value);
	}
}

/* A record may hold only the address of a constant string, which printk_formats lists. */
static void compile_kernel_strings(struct compiler *compiler, struct string *string)
{
	g_auto(GStrv) lines = g_strsplit(compiler->printk_formats ?: "", "\n", -1);

	string->labels = compiler__alloc(compiler, g_strv_length(lines) * sizeof(struct label));
	for (char **line = lines; *line; line++) {
		char *open = strchr(*line, '"'), *close = strrchr(*line, '"');

		if (open == close)
			continue;
		*close = '\0';
		string->labels[string->label_count++] =
			(struct label){ g_ascii_strtoull(*line, NULL, 16),
					keep_printable(compiler, open + 1) };
	}
}

static bool compile_bytes(struct compiler *compiler, struct string *string, enum string_kind kind,
			  const struct term *term)
{
	const struct tep_format_field *field = compiler__field(compiler, term);

	string->kind = kind;
	string->field = field__from_format(field);
	/* An array of no size takes the rest of the record. */
	if (field && !field->size)
		string->field.size = G_MAXUINT16;
	return field;
}

static bool compile_number(struct compiler *compiler, struct string *string,
			   const struct term *term)
{
	string->number = number__compile(compiler, term);
	return string->number;
}

static bool compile_choice(struct compiler *compiler, struct string *string,
			   const struct term *choice)
{
	string->kind = CHOICE;
	string->if_true = string__compile(compiler, choice->operands[1]);
	string->if_false = string__compile(compiler, choice->operands[2]);
	return string->if_true && string->if_false &&
	       compile_number(compiler, string, choice->operands[0]);
}

static bool compile_call(struct compiler *compiler, struct string *string, const struct term *call)
{
	const struct term *first = term__operand(call, 0), *second = term__operand(call, 1);
	const char *name = call->text;

	if (g_str_has_prefix(name, "__print_flags") && second) {
		string->kind = FLAGS;
		string->text = keep_printable(compiler, second->text);
		compile_labels(compiler, string, call, 2);
		return compile_number(compiler, string, first);
	}
	if (g_str_has_prefix(name, "__print_symbolic")) {
		string->kind = SYMBOLIC;
		compile_labels(compiler, string, call, 1);
		return compile_number(compiler, string, first);
	}
	if (!strcmp(name, "__print_hex") || !strcmp(name, "__print_hex_str")) {
		string->text = g_str_has_suffix(name, "_str") ? "" : " ";
		return compile_bytes(compiler, string, HEX, first) &&
		       compile_number(compiler, string, second);
	}
	if (!strcmp(name, "__print_array")) {
		string->element_size = number__compile(compiler, term__operand(call, 2));
		return string->element_size && compile_bytes(compiler, string, ARRAY, first) &&
		       compile_number(compiler, string, second);
	}
	return compile_bytes(compiler, string, g_str_has_suffix(name, "mask") ? BITMASK : BYTES,
			     call);
}

static bool compile(struct compiler *compiler, struct string *string, const struct term *term)
{
	const struct tep_format_field *field = compiler__field(compiler, term);

	switch (term->kind) {
	case TERM_STRING:
		string->text = keep_printable(compiler, term->text);
		return true;
	case TERM_WORD:
		string->text = "";
		return !strcmp(term->text, "0"); /* NULL */
	case TERM_FIELD:
		if (!field || field->flags & TEP_FIELD_IS_ARRAY)
			return compile_bytes(compiler, string, BYTES, term);
		string->kind = KERNEL_STRING;
		compile_kernel_strings(compiler, string);
		return field->size > 1 && compile_number(compiler, string, term);
	case TERM_CALL:
		return compile_call(compiler, string, term);
	default:
		return term__is(term, TERM_OPERATOR, "?") && compile_choice(compiler, string, term);
	}
}

const struct string *string__compile(struct compiler *compiler, const struct term *term)
{
	struct string *string = compiler__alloc(compiler, sizeof(*string));

	return term && compile(compiler, string, term__without_casts(term)) ? string : NULL;
}

static void append_flags(const struct string *string, u64 value, GString *out)
{
	const char *separator = "";

	for (size_t i = 0; value && i < string->label_count; i++) {
		const struct label *label = &string->labels[i];

		if (!label->value || (value & label->value) != label->value)
			continue;
		append_string(out, separator);
		append_string(out, label->text);
		separator = string->text;
		value &= ~label->value;
	}
	if (value) {
		append_string(out, separator);
		append_address(out, value);
	}
}

static void append_label(const struct string *string, u64 value, GString *out)
{
	for (size_t i = 0; i < string->label_count; i++) {
		if (string->labels[i].value == value) {
			append_string(out, string->labels[i].text);
			return;
		}
	}
	(string->kind == SYMBOLIC ? append_address : append_hex)(out, value);
}

void append_hex_bytes(GString *out, const char *bytes, size_t size, char separator)
{
	for (size_t i = 0; i < size; i++) {
		if (i && separator)
			append_char(out, separator);
		append_hex(out, (u8)bytes[i] >> 4);
		append_hex(out, bytes[i] & 15);
	}
}

static void append_array(const char *bytes, size_t size, u64 count, u64 element_size, GString *out)
{
	if (!element_size || element_size > sizeof(u64))
		return;
	append_char(out, '{');
	for (u64 i = 0; i < MIN(count, size / element_size); i++) {
		u64 element = 0;

		memcpy(&element, bytes + i * element_size, element_size);
		if (i)
			append_char(out, ',');
		append_address(out, element);
	}
	append_char(out, '}');
}

static void append_bitmask(const char *bytes, size_t size, GString *out)
{
	while (size--) {
		append_hex_bytes(out, bytes + size, 1, 0);
		if (size && size % 4 == 0)
			append_char(out, ',');
	}
}

void string__append(const struct string *string, const struct event *event, size_t limit,
		    GString *out)
{
	u64 value = string->number ? number__value(string->number, event) : 0;
	size_t size;
	const char *bytes = field__bytes(&string->field, event, &size);

	switch (string->kind) {
	case LITERAL:
		append_string(out, string->text);
		break;
	case BYTES:
		append_printable(out, bytes, MIN(size, limit));
		break;
	case CHOICE:
		string__append(value ? string->if_true : string->if_false, event, limit, out);
		break;
	case FLAGS:
		append_flags(string, value, out);
		break;
	case SYMBOLIC:
	case KERNEL_STRING:
		append_label(string, value, out);
		break;
	case HEX:
		append_hex_bytes(out, bytes, MIN(size, value), *string->text);
		break;
	case ARRAY:
		append_array(bytes, size, value, number__value(string->element_size, event), out);
		break;
	case BITMASK:
		append_bitmask(bytes, size, out);
		break;
	}
}
