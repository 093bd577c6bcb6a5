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
	char *printable = text_printable(text ?: "");

	g_ptr_array_add(compiler->memory, printable);
	return printable;
}

static void compile_labels(struct compiler *compiler, struct string *string,
			   const struct tep_print_flag_sym *first)
{
	size_t count = 0;

	for (const struct tep_print_flag_sym *entry = first; entry; entry = entry->next)
		count++;
	string->labels = compiler__alloc(compiler, count * sizeof(struct label));
	for (const struct tep_print_flag_sym *entry = first; entry; entry = entry->next) {
		struct label *label = &string->labels[string->label_count];

		label->text = keep_printable(compiler, entry->str);
		string->label_count += parse_constant(entry->value, &label->value);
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
			  const struct tep_print_arg *arg)
{
	const struct tep_format_field *field = compiler__field(compiler, arg);

	string->kind = kind;
	string->field = field__from_format(field);
	/* An array of no size takes the rest of the record. */
	if (field && !field->size)
		string->field.size = G_MAXUINT16;
	return field;
}

static bool compile_number(struct compiler *compiler, struct string *string,
			   const struct tep_print_arg *arg)
{
	string->number = number__compile(compiler, arg);
	return string->number;
}

static bool compile_choice(struct compiler *compiler, struct string *string,
			   const struct tep_print_arg_op *op)
{
	if (g_strcmp0(op->op, "?") || !op->right || op->right->type != TEP_PRINT_OP)
		return false;
	string->kind = CHOICE;
	string->if_true = string__compile(compiler, op->right->op.left);
	string->if_false = string__compile(compiler, op->right->op.right);
	return string->if_true && string->if_false && compile_number(compiler, string, op->left);
}

static bool compile(struct compiler *compiler, struct string *string,
		    const struct tep_print_arg *arg)
{
	const struct tep_format_field *field = compiler__field(compiler, arg);

	switch (arg ? arg->type : TEP_PRINT_NULL) {
	case TEP_PRINT_ATOM:
		string->text = keep_printable(compiler, arg->atom.atom);
		return true;
	case TEP_PRINT_TYPE:
		if (!arg->typecast.item || arg->typecast.item->type != TEP_PRINT_ATOM)
			return compile(compiler, string, arg->typecast.item);
		string->text = ""; /* NULL */
		return true;
	case TEP_PRINT_FIELD:
		if (!field || field->flags & TEP_FIELD_IS_ARRAY)
			return compile_bytes(compiler, string, BYTES, arg);
		string->kind = KERNEL_STRING;
		compile_kernel_strings(compiler, string);
		return field->size > 1 && compile_number(compiler, string, arg);
	case TEP_PRINT_STRING:
	case TEP_PRINT_DYNAMIC_ARRAY:
		return compile_bytes(compiler, string, BYTES, arg);
	case TEP_PRINT_BITMASK:
	case TEP_PRINT_CPUMASK:
		return compile_bytes(compiler, string, BITMASK, arg);
	case TEP_PRINT_OP:
		return compile_choice(compiler, string, &arg->op);
	case TEP_PRINT_FLAGS:
		string->kind = FLAGS;
		string->text = keep_printable(compiler, arg->flags.delim);
		compile_labels(compiler, string, arg->flags.flags);
		return compile_number(compiler, string, arg->flags.field);
	case TEP_PRINT_SYMBOL:
		string->kind = SYMBOLIC;
		compile_labels(compiler, string, arg->symbol.symbols);
		return compile_number(compiler, string, arg->symbol.field);
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		string->text = arg->type == TEP_PRINT_HEX ? " " : "";
		return compile_bytes(compiler, string, HEX, arg->hex.field) &&
		       compile_number(compiler, string, arg->hex.size);
	case TEP_PRINT_INT_ARRAY:
		string->element_size = number__compile(compiler, arg->int_array.el_size);
		return string->element_size &&
		       compile_bytes(compiler, string, ARRAY, arg->int_array.field) &&
		       compile_number(compiler, string, arg->int_array.count);
	default:
		return false;
	}
}

const struct string *string__compile(struct compiler *compiler, const struct tep_print_arg *arg)
{
	struct string *string = compiler__alloc(compiler, sizeof(*string));

	return compile(compiler, string, arg) ? string : NULL;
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
	for (u64 i = 0; i < MIN(count, size / element_size); i++) {
		u64 element = 0;

		memcpy(&element, bytes + i * element_size, element_size);
		if (i)
			append_char(out, ' ');
		append_unsigned(out, element);
	}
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
