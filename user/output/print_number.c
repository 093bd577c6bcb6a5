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

struct tep_format_field *compiler__field(const struct compiler *compiler,
					 const struct tep_print_arg *arg)
{
	while (arg && arg->type == TEP_PRINT_TYPE)
		arg = arg->typecast.item;
	switch (arg ? arg->type : TEP_PRINT_NULL) {
	case TEP_PRINT_FIELD:
		return tep_find_any_field(compiler->format, arg->field.name);
	case TEP_PRINT_STRING:
		return tep_find_any_field(compiler->format, arg->string.string);
	case TEP_PRINT_BITMASK:
	case TEP_PRINT_CPUMASK:
		return tep_find_any_field(compiler->format, arg->bitmask.bitmask);
	case TEP_PRINT_DYNAMIC_ARRAY:
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		return arg->dynarray.field;
	default:
		return NULL;
	}
}

bool parse_constant(const char *text, u64 *ret)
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

static const struct number *compile_cast(struct compiler *compiler,
					 const struct tep_print_arg_typecast *cast)
{
	static const struct {
		const char *name;
		u8 bits;
		bool is_signed;
	} types[] = {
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
	const struct number *operand = number__compile(compiler, cast->item);
	const char *name = cast->type + strspn(cast->type, "_");

	for (size_t i = 0; operand && i < G_N_ELEMENTS(types); i++)
		if (!strcmp(name, types[i].name))
			return keep(compiler, (struct number){ .operation = CAST,
							       .is_signed = types[i].is_signed,
							       .value = 64 - types[i].bits,
							       .right = operand });
	return operand;
}

static const struct number *compile_element(struct compiler *compiler,
					    const struct tep_print_arg_op *op)
{
	const struct tep_format_field *array = compiler__field(compiler, op->left);
	const struct number *index = number__compile(compiler, op->right);
	struct field element = field__from_format(array);

	if (!array || op->left->type != TEP_PRINT_FIELD || !index || !is_constant(index) ||
	    index->value >= array->arraylen)
		return NULL;
	element.size = array->elementsize;
	element.offset += index->value * element.size;
	return compile_field(compiler, element);
}

/* libtraceevent forgets the parentheses of "REC->flags & (A | B)" and gives (flags & A) | B. */
static void restore_mask(struct compiler *compiler, struct number *number)
{
	const struct number *masked = number->left;

	if (number->operation != BIT_OR || !is_constant(number->right) ||
	    masked->operation != BIT_AND || !is_constant(masked->right))
		return;
	number->left = masked->right;
	number->right = keep(compiler, *number);
	number->left = masked->left;
	number->operation = BIT_AND;
}

static const struct number *compile_operator(struct compiler *compiler,
					     const struct tep_print_arg_op *op)
{
	struct number number = { .operation = NOT };

	if (!op->op || !op->left || !op->right)
		return NULL;
	if (!strcmp(op->op, "["))
		return compile_element(compiler, op);
	if (!strcmp(op->op, "?")) {
		number.operation = CHOICE;
		number.condition = number__compile(compiler, op->left);
		if (!number.condition || op->right->type != TEP_PRINT_OP)
			return NULL;
		op = &op->right->op;
	} else {
		while (strcmp(op->op, operators[number.operation]) != 0)
			if (++number.operation == OPERATION_COUNT)
				return NULL;
	}
	number.left = number__compile(compiler, op->left);
	number.right = number__compile(compiler, op->right);
	if (!number.left || !number.right)
		return NULL;
	number.is_signed = number.left->is_signed && number.right->is_signed;
	restore_mask(compiler, &number);
	return keep(compiler, number);
}

const struct number *number__compile(struct compiler *compiler, const struct tep_print_arg *arg)
{
	const struct tep_format_field *field = compiler__field(compiler, arg);
	struct number number = { .operation = CONSTANT, .is_signed = true };

	if (!arg)
		return NULL;
	switch (arg->type) {
	case TEP_PRINT_NULL: /* the left side of a unary operator */
		return keep(compiler, number);
	case TEP_PRINT_ATOM:
		if (!parse_constant(arg->atom.atom, &number.value))
			return NULL;
		number.is_signed = number.value <= G_MAXINT64;
		return keep(compiler, number);
	case TEP_PRINT_FIELD:
		return field ? compile_field(compiler, field__from_format(field)) : NULL;
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		return keep(compiler, (struct number){ .operation = FIELD_SIZE,
						       .field = field__from_format(field) });
	case TEP_PRINT_TYPE:
		return compile_cast(compiler, &arg->typecast);
	case TEP_PRINT_OP:
		return compile_operator(compiler, &arg->op);
	default:
		return NULL;
	}
}
