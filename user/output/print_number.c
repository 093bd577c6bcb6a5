// SPDX-License-Identifier: GPL-2.0
#include "output/print_number.h"

#include <event-parse.h>

enum operation {
	CONSTANT,
	FIELD,
	FIELD_SIZE,
	CAST,
	CHOICE,
	NOT,
	COMPLEMENT,
	ADD,
	SUBTRACT,
	MULTIPLY,
	DIVIDE,
	REMAINDER,
	SHIFT_LEFT,
	SHIFT_RIGHT,
	BIT_AND,
	BIT_OR,
	BIT_XOR,
	AND,
	OR,
	EQUAL,
	UNEQUAL,
	LESS,
	GREATER,
	AT_MOST,
	AT_LEAST,
	OPERATION_COUNT
};

static const char *const operators[OPERATION_COUNT] = {
	[NOT] = "!",	      [COMPLEMENT] = "~", [ADD] = "+",	     [SUBTRACT] = "-",
	[MULTIPLY] = "*",     [DIVIDE] = "/",	  [REMAINDER] = "%", [SHIFT_LEFT] = "<<",
	[SHIFT_RIGHT] = ">>", [BIT_AND] = "&",	  [BIT_OR] = "|",    [BIT_XOR] = "^",
	[AND] = "&&",	      [OR] = "||",	  [EQUAL] = "==",    [UNEQUAL] = "!=",
	[LESS] = "<",	      [GREATER] = ">",	  [AT_MOST] = "<=",  [AT_LEAST] = ">=",
};

struct number {
	enum operation operation;
	bool is_signed;
	struct field field;
	u64 value; /* of a constant; for a cast, the number of bits that it drops */
	const struct number *condition, *left, *right;
};

void *compiler__alloc(struct compiler *compiler, size_t size)
{
	void *memory = g_malloc0(size);

	g_ptr_array_add(compiler->memory, memory);
	return memory;
}

/* __get_str(), __get_rel_bitmask() and all their kin take the name of a field. */
struct tep_format_field *compiler__field(const struct compiler *compiler, const struct term *term)
{
	term = term__without_casts(term);
	if (term && term->kind == TERM_CALL && term->count &&
	    g_str_has_prefix(term->text, "__get_"))
		return tep_find_any_field(compiler->format, term->operands[0]->text);
	return term && term->kind == TERM_FIELD ? tep_find_any_field(compiler->format, term->text)
						: NULL;
}

/* A number, or an enumerator that some kernels leave unresolved in their formats. */
static bool parse_constant(const char *text, u64 *ret)
{
	static const struct {
		const char *name;
		u64 value;
	} enumerators[] = {
		{ "IOPRIO_CLASS_NONE", 0 },
		{ "IOPRIO_CLASS_RT", 1 },
		{ "IOPRIO_CLASS_BE", 2 },
		{ "IOPRIO_CLASS_IDLE", 3 },
		{ "IOPRIO_CLASS_INVALID", 7 },
		{ "TCP_ESTABLISHED", 1 },
		{ "TCP_SYN_SENT", 2 },
		{ "TCP_SYN_RECV", 3 },
		{ "TCP_FIN_WAIT1", 4 },
		{ "TCP_FIN_WAIT2", 5 },
		{ "TCP_TIME_WAIT", 6 },
		{ "TCP_CLOSE", 7 },
		{ "TCP_CLOSE_WAIT", 8 },
		{ "TCP_LAST_ACK", 9 },
		{ "TCP_LISTEN", 10 },
		{ "TCP_CLOSING", 11 },
		{ "TCP_NEW_SYN_RECV", 12 },
		{ "HRTIMER_MODE_ABS", 0 },
		{ "HRTIMER_MODE_REL", 1 },
		{ "HRTIMER_MODE_ABS_PINNED", 2 },
		{ "HRTIMER_MODE_REL_PINNED", 3 },
		{ "HRTIMER_MODE_ABS_SOFT", 4 },
		{ "HRTIMER_MODE_REL_SOFT", 5 },
		{ "HRTIMER_MODE_ABS_PINNED_SOFT", 6 },
		{ "HRTIMER_MODE_REL_PINNED_SOFT", 7 },
		{ "HRTIMER_MODE_ABS_HARD", 8 },
		{ "HRTIMER_MODE_REL_HARD", 9 },
		{ "HRTIMER_MODE_ABS_PINNED_HARD", 10 },
		{ "HRTIMER_MODE_REL_PINNED_HARD", 11 },
		{ "VMSCAN_THROTTLE_WRITEBACK", 0 },
		{ "VMSCAN_THROTTLE_ISOLATED", 1 },
		{ "VMSCAN_THROTTLE_NOPROGRESS", 2 },
		{ "VMSCAN_THROTTLE_CONGESTED", 3 },
		{ "false", 0 },
		{ "true", 1 },
	};
	char *end;

	*ret = g_ascii_strtoull(text, &end, 0);
	if (end != text)
		return !end[strspn(end, "uUlL")];
	for (size_t i = 0; i < G_N_ELEMENTS(enumerators); i++) {
		if (!strcmp(text, enumerators[i].name)) {
			*ret = enumerators[i].value;
			return true;
		}
	}
	return false;
}

static bool is_less(u64 left, u64 right, bool is_signed)
{
	return is_signed ? (s64)left < (s64)right : left < right;
}

static u64 divide(u64 left, u64 right, bool is_signed)
{
	if (!right)
		return 0;
	if (!is_signed)
		return left / right;
	return (s64)right == -1 ? -left : (u64)((s64)left / (s64)right);
}

static u64 shift_right(u64 value, u64 bits, bool is_signed)
{
	return is_signed ? (u64)((s64)value >> (bits & 63)) : value >> (bits & 63);
}

static u64 apply(enum operation operation, u64 left, u64 right, bool is_signed)
{
	switch (operation) {
	case NOT:
		return !right;
	case COMPLEMENT:
		return ~right;
	case ADD:
		return left + right;
	case SUBTRACT:
		return left - right;
	case MULTIPLY:
		return left * right;
	case DIVIDE:
		return divide(left, right, is_signed);
	case REMAINDER:
		return left - divide(left, right, is_signed) * right;
	case SHIFT_LEFT:
		return left << (right & 63);
	case SHIFT_RIGHT:
		return shift_right(left, right, is_signed);
	case BIT_AND:
		return left & right;
	case BIT_OR:
		return left | right;
	case BIT_XOR:
		return left ^ right;
	case AND:
		return left && right;
	case OR:
		return left || right;
	case EQUAL:
		return left == right;
	case UNEQUAL:
		return left != right;
	case LESS:
		return is_less(left, right, is_signed);
	case GREATER:
		return is_less(right, left, is_signed);
	case AT_MOST:
		return !is_less(right, left, is_signed);
	default:
		return !is_less(left, right, is_signed);
	}
}

u64 number__value(const struct number *number, const struct event *event)
{
	size_t size;

	switch (number->operation) {
	case CONSTANT:
		return number->value;
	case FIELD:
		return field__number(&number->field, event);
	case FIELD_SIZE:
		field__bytes(&number->field, event, &size);
		return size;
	case CAST:
		return shift_right(number__value(number->right, event) << number->value,
				   number->value, number->is_signed);
	case CHOICE:
		return number__value(number__value(number->condition, event) ? number->left
									     : number->right,
				     event);
	default:
		return apply(number->operation, number__value(number->left, event),
			     number__value(number->right, event), number->is_signed);
	}
}

static bool is_constant(const struct number *operand)
{
	return !operand || operand->operation == CONSTANT;
}

bool number__is_constant(const struct number *number, u64 *ret_value)
{
	if (number && is_constant(number))
		*ret_value = number->value;
	return number && is_constant(number);
}

static const struct number *keep(struct compiler *compiler, struct number number)
{
	struct number *kept = compiler__alloc(compiler, sizeof(*kept));
	static const struct event no_event;

	if (number.right && is_constant(number.right) && is_constant(number.left) &&
	    is_constant(number.condition)) {
		number.value = number__value(&number, &no_event);
		number.operation = CONSTANT;
	}
	*kept = number;
	return kept;
}

static const struct number *compile_field(struct compiler *compiler, struct field field)
{
	/* C promotes what is narrower than an int to an int. */
	return keep(compiler, (struct number){ .operation = FIELD,
					       .field = field,
					       .is_signed = field.is_signed || field.size < 4 });
}

static const struct number *compile_constant(struct compiler *compiler, u64 value)
{
	return keep(compiler, (struct number){ CONSTANT, value <= G_MAXINT64, .value = value });
}

static const struct number *compile_cast(struct compiler *compiler, const struct term *cast)
{
	const struct number *operand = number__compile(compiler, cast->operands[0]);
	const struct integer_type *type = integer_type__find(cast->text);

	if (!operand || !type)
		return operand;
	return keep(compiler, (struct number){ CAST, type->is_signed, .value = 64 - type->bits,
					       .right = operand });
}

static const struct number *compile_element(struct compiler *compiler, const struct term *term)
{
	const struct tep_format_field *array = compiler__field(compiler, term->operands[0]);
	struct field element = field__from_format(array);
	u64 index;

	if (!array || term->operands[0]->kind != TERM_FIELD ||
	    !number__is_constant(number__compile(compiler, term->operands[1]), &index) ||
	    index >= array->arraylen)
		return NULL;
	element.size = array->elementsize;
	element.offset += index * element.size;
	return compile_field(compiler, element);
}

/* A unary operator has 0 on its left. */
static const struct number *compile_operator(struct compiler *compiler, const struct term *term)
{
	struct number number = { .operation = NOT };

	if (term->count == 3) {
		number.operation = CHOICE;
		number.condition = number__compile(compiler, term->operands[0]);
		if (!number.condition)
			return NULL;
	} else {
		while (strcmp(term->text, operators[number.operation]) != 0)
			if (++number.operation == OPERATION_COUNT)
				return compile_element(compiler, term);
	}
	number.left = term->count == 1 ? compile_constant(compiler, 0)
				       : number__compile(compiler, term->operands[term->count - 2]);
	number.right = number__compile(compiler, term->operands[term->count - 1]);
	if (!number.left || !number.right)
		return NULL;
	number.is_signed = number.left->is_signed && number.right->is_signed;
	return keep(compiler, number);
}

static const struct number *compile_size(struct compiler *compiler, const struct term *operand)
{
	const struct tep_format_field *field = compiler__field(compiler, operand);
	const struct integer_type *type = integer_type__find(operand->text);

	if (operand->kind == TERM_FIELD && field)
		return compile_constant(compiler, field->size);
	return type ? compile_constant(compiler, type->bits / 8) : NULL;
}

static const struct number *compile_call(struct compiler *compiler, const struct term *call)
{
	const struct tep_format_field *field = compiler__field(compiler, call);

	if (field && g_str_has_suffix(call->text, "_len"))
		return keep(compiler,
			    (struct number){ FIELD_SIZE, .field = field__from_format(field) });
	if (call->count && !strcmp(call->text, "sizeof"))
		return compile_size(compiler, call->operands[0]);
	if (!strcmp(call->text, "__builtin_expect"))
		return number__compile(compiler, term__operand(call, 0));
	return NULL;
}

const struct number *number__compile(struct compiler *compiler, const struct term *term)
{
	const struct tep_format_field *field = compiler__field(compiler, term);
	u64 value;

	if (!term)
		return NULL;
	switch (term->kind) {
	case TERM_WORD:
		return parse_constant(term->text, &value) ? compile_constant(compiler, value)
							  : NULL;
	case TERM_FIELD:
		return field ? compile_field(compiler, field__from_format(field)) : NULL;
	case TERM_CAST:
		return compile_cast(compiler, term);
	case TERM_OPERATOR:
		return compile_operator(compiler, term);
	case TERM_CALL:
		return compile_call(compiler, term);
	default:
		return NULL;
	}
}
