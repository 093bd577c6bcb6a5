// SPDX-License-Identifier: GPL-2.0
#include "output/print_format.h"

#include "output/append.h"
#include "output/meaning.h"
#include "output/print_string.h"

/* A damaged format or record must not ask for gigabytes of padding. */
#define MAX_WIDTH 256
#define NO_PRECISION G_MAXUINT16
#define SHORT_TEXT 32

/* Literal text, and the conversion that follows it. */
struct step {
	const char *text; /* has at least SHORT_TEXT readable bytes */
	u32 text_size;
	char letter; /* 0 after the last text */
	u8 dropped_bits;
	bool pads_after, pads_with_zeros, has_prefix, has_sign;
	bool is_bare; /* no flag, width or precision */
	u16 width, precision;
	const struct number *given_width, *given_precision;

	const struct number *number;
	const struct string *string;
	enum pointer_kind pointer;
	const struct tep_format_field *source; /* if the argument is just a field */
	struct field field;
	/* A device's name stands for this step and the next, which print its major and minor. */
	struct meaning meaning;
};

struct print_format {
	const struct trace_info *info;
	GArray *steps;
	GPtrArray *memory;
};

struct parser {
	struct compiler compiler;
	const char *at;
	const struct term *call;
	u32 next_arg;
};

static const struct term *peek_arg(const struct parser *parser)
{
	return term__operand(parser->call, parser->next_arg);
}

static const struct term *take_arg(struct parser *parser)
{
	return term__operand(parser->call, parser->next_arg++);
}

static void parse_text(struct parser *parser, struct step *step)
{
	g_autoptr(GString) raw = g_string_new(NULL), text = g_string_new(NULL);
	const char *at = parser->at;
	char *kept;

	for (; *at && (*at != '%' || at[1] == '%'); at++) {
		at += *at == '%';
		g_string_append_c(raw, *at);
	}
	parser->at = at;
	append_printable(text, raw->str, raw->len);
	kept = compiler__alloc(&parser->compiler, text->len + SHORT_TEXT);
	step->text = memcpy(kept, text->str, text->len);
	step->text_size = text->len;
}

static bool parse_amount(struct parser *parser, u16 *ret_fixed, const struct number **ret_given)
{
	if (*parser->at == '*') {
		parser->at++;
		*ret_given = number__compile(&parser->compiler, take_arg(parser));
		return *ret_given;
	}
	for (*ret_fixed = 0; g_ascii_isdigit(*parser->at); parser->at++)
		*ret_fixed = MIN(*ret_fixed * 10 + *parser->at - '0', MAX_WIDTH);
	return true;
}

static bool parse_modifiers(struct parser *parser, struct step *step)
{
	const char *first = ++parser->at;

	for (; *parser->at && strchr("-0#+", *parser->at); parser->at++) {
		step->pads_after |= *parser->at == '-';
		step->pads_with_zeros |= *parser->at == '0';
		step->has_prefix |= *parser->at == '#';
		step->has_sign |= *parser->at == '+';
	}
	if (!parse_amount(parser, &step->width, &step->given_width))
		return false;
	step->precision = NO_PRECISION;
	if (*parser->at == '.') {
		parser->at++;
		if (!parse_amount(parser, &step->precision, &step->given_precision))
			return false;
	}
	step->is_bare = parser->at == first;
	for (step->dropped_bits = 32; *parser->at && strchr("hlLzZtj", *parser->at); parser->at++)
		step->dropped_bits = *parser->at != 'h' ? 0 : step->dropped_bits == 32 ? 48 : 56;
	return *parser->at;
}

static bool parse_conversion(struct parser *parser, struct step *step)
{
	struct compiler *compiler = &parser->compiler;
	const struct term *arg;

	if (!parse_modifiers(parser, step))
		return false;
	step->letter = *parser->at++;
	arg = take_arg(parser);
	step->source = compiler__field(compiler, arg);
	step->field = field__from_format(step->source);
	if (step->letter == 'p') {
		step->pointer = pointer_kind__parse(&parser->at);
		if (step->pointer == POINTER_NONE)
			return false;
		if (pointer_kind__reads_bytes(step->pointer))
			return step->source;
	}
	if (step->letter == 's')
		step->string = string__compile(compiler, arg);
	else if (strchr("diuxXocp", step->letter))
		step->number = number__compile(compiler, arg);
	return step->string || step->number;
}

/* The field that an argument such as "(unsigned int)(REC->dev >> 20)" takes a part of. */
static const struct tep_format_field *operand_of(const struct compiler *compiler,
						 const struct term *arg, const char *operator)
{
	arg = term__without_casts(arg);
	return term__is(arg, TERM_OPERATOR, operator) ? compiler__field(compiler, arg->operands[0])
						      : NULL;
}

static struct meaning find_meaning(const struct trace_info *info, const struct parser *parser,
				   const struct step *step, const struct term *arg)
{
	const struct tep_format_field *major = operand_of(&parser->compiler, arg, ">>");
	bool is_pair = major && major == operand_of(&parser->compiler, peek_arg(parser), "&") &&
		       *parser->at && strchr(",:", *parser->at) && parser->at[1] == '%';
	struct meaning meaning = meaning__of(info, is_pair ? major : step->source);

	return step->number && is_pair == (meaning.kind == MEANS_DEVICE) ? meaning
									 : (struct meaning){ 0 };
}

struct print_format *print_format__compile(const struct trace_info *info,
					   const struct event_type *type, bool with_names)
{
	OWNED(print_format) struct print_format *format = g_new0(struct print_format, 1);
	struct parser parser = { .next_arg = 1 };
	struct step step;

	format->info = info;
	format->steps = g_array_new(false, false, sizeof(struct step));
	format->memory = g_ptr_array_new_with_free_func(g_free);
	parser.compiler = (struct compiler){ type->format, info->printk_formats, format->memory };
	parser.call = term__parse_print_format(type->format_text, format->memory);
	if (!parser.call)
		return NULL;
	parser.at = parser.call->operands[0]->text;
	do {
		const struct term *arg = peek_arg(&parser);

		step = (struct step){ 0 };
		parse_text(&parser, &step);
		if (*parser.at && !parse_conversion(&parser, &step))
			return NULL;
		if (with_names)
			step.meaning = find_meaning(info, &parser, &step, arg);
		g_array_append_val(format->steps, step);
	} while (step.letter);
	return g_steal_pointer(&format);
}

void print_format__free(struct print_format *format)
{
	if (!format)
		return;
	g_array_unref(format->steps);
	g_ptr_array_unref(format->memory);
	g_free(format);
}

enum pointer_kind print_format__pointer_kind(const struct print_format *format,
					     const struct tep_format_field *field)
{
	for (u32 i = 0; i < format->steps->len; i++) {
		const struct step *step = &g_array_index(format->steps, struct step, i);

		if (step->source == field && step->pointer)
			return step->pointer;
	}
	return POINTER_NONE;
}

static void append_magnitude(GString *out, char letter, u64 value)
{
	if (letter == 'x')
		append_hex(out, value);
	else if (letter == 'X')
		g_string_append_printf(out, "%llX", value);
	else if (letter == 'o')
		g_string_append_printf(out, "%llo", value);
	else
		append_unsigned(out, value);
}

static void append_integer(const struct step *step, u64 value, size_t width, size_t precision,
			   GString *out)
{
	bool is_signed = step->letter == 'd' || step->letter == 'i';
	size_t start = out->len, digits;

	value <<= step->dropped_bits;
	if (is_signed && (s64)value < 0) {
		append_char(out, '-');
		value = -value;
	} else if (is_signed && step->has_sign) {
		append_char(out, '+');
	} else if (step->has_prefix && (value || step->letter != 'o')) {
		/* Unlike the C library, the kernel prints 0x0. */
		append_string(out, step->letter == 'o' ? "0" : "0x");
	}
	digits = out->len;
	append_magnitude(out, step->letter, value >> step->dropped_bits);
	if (step->is_bare)
		return;
	if (precision != NO_PRECISION)
		pad_before(out, digits, MIN(precision, MAX_WIDTH), '0');
	else if (step->pads_with_zeros && !step->pads_after && width > digits - start)
		pad_before(out, digits, width - (digits - start), '0');
}

static size_t amount(const struct number *given, size_t fixed, const struct event *event)
{
	return given ? (u32)number__value(given, event) : fixed;
}

static void append_conversion(const struct print_format *format, const struct step *step,
			      const struct event *event, GString *out)
{
	size_t width = MIN(amount(step->given_width, step->width, event), MAX_WIDTH);
	size_t precision = amount(step->given_precision, step->precision, event);
	u64 value = step->number ? number__value(step->number, event) : 0;
	size_t start = out->len, size;

	if (step->string) {
		string__append(step->string, event, precision, out);
	} else if (pointer_kind__reads_bytes(step->pointer)) {
		const char *bytes = field__bytes(&step->field, event, &size);

		/* %*ph takes its length where others take a width. */
		append_pointed_bytes(out, step->pointer, bytes,
				     step->pointer == POINTER_HEX ? MIN(size, width) : size);
		return;
	} else if (step->pointer) {
		append_pointer(out, step->pointer, format->info, value);
	} else if (step->letter == 'c') {
		append_printable(out, &(char){ (char)value }, 1);
	} else {
		append_integer(step, value, width, precision, out);
	}
	if (width && step->pads_after)
		pad_after(out, start, width);
	else if (width)
		pad_before(out, start, width, ' ');
}

void print_format__append(const struct print_format *format, const struct event *event,
			  GString *out)
{
	for (const struct step *step = (const struct step *)format->steps->data;; step++) {
		const char *device;

		/* A copy of a fixed size needs no call. */
		if (step->text_size <= SHORT_TEXT) {
			memcpy(append_room(out, SHORT_TEXT), step->text, SHORT_TEXT);
			out->len += step->text_size;
		} else {
			append_bytes(out, step->text, step->text_size);
		}
		if (!step->letter)
			return;
		if (step->meaning.kind == MEANS_DEVICE && step[1].letter &&
		    (device = meaning__name(&step->meaning, event))) {
			append_string(out, device);
			step++;
			continue;
		}
		append_conversion(format, step, event, out);
		if (step->meaning.kind)
			meaning__annotate(&step->meaning, event, out);
	}
}
