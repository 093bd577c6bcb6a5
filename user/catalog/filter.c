// SPDX-License-Identifier: GPL-2.0
#include "catalog/filter.h"

#include <event-parse.h>

#include "base/names.h"
#include "base/namespace.h"
#include "catalog/expression.h"
#include "catalog/nearest.h"

/* What the kernel keeps of a name; task_rename passes it uncut. */
#define COMM_SIZE 15

struct operand {
	struct filter_test test; /* where the value is found */
	bool is_string;
	const struct tep_format_field *field; /* NULL for one that every event has */
};

struct compiler {
	struct tep_event *format;
	const struct syscall_table *syscalls;
	struct filter filter;
	unsigned tests;
	unsigned tokens;
	unsigned classes;
};

static const struct {
	const char *name;
	enum filter_source source;
} common_fields[] = {
	{ "common_pid", FILTER_TID },	{ "comm", FILTER_COMM }, { "COMM", FILTER_COMM },
	{ "common_comm", FILTER_COMM }, { "cpu", FILTER_CPU },	 { "CPU", FILTER_CPU },
	{ "common_cpu", FILTER_CPU },
};

static bool is_syscall(const struct tep_event *format)
{
	return format && g_str_equal(format->system, "syscalls");
}

/* A syscall's argument comes as a whole unsigned register, of which a narrow one is only part. */
static void narrow_argument(const char *type, struct filter_test *test)
{
	static const char *const ints[] = { "int",     "__s32", "pid_t", "clockid_t",
					    "timer_t", "mqd_t", "key_t", "key_serial_t",
					    "rwf_t",   NULL };
	static const char *const unsigned_ints[] = { "unsigned int", "unsigned", "u32",	  "__u32",
						     "uid_t",	     "gid_t",	 "qid_t", NULL };

	type += g_str_has_prefix(type, "const ") ? strlen("const ") : 0;
	test->is_signed |= g_strv_contains(ints, type);
	if (g_strv_contains(ints, type) || g_strv_contains(unsigned_ints, type))
		test->size = sizeof(int);
}

static struct operand describe_field(const struct tep_format_field *field)
{
	struct operand operand = {
		.test = { .offset = field->offset, .size = field->size },
		.is_string = (field->flags & TEP_FIELD_IS_ARRAY) && strstr(field->type, "char"),
		.field = field,
	};

	operand.test.is_signed = !!(field->flags & TEP_FIELD_IS_SIGNED);
	if (field->flags & TEP_FIELD_IS_DYNAMIC)
		operand.test.source =
			field->flags & TEP_FIELD_IS_RELATIVE ? FILTER_REL_LOC : FILTER_DATA_LOC;
	if (is_syscall(field->event))
		narrow_argument(field->type, &operand.test);
	return operand;
}

/* An event's own field hides a common one of its name, as in the kernel. */
static bool find_operand(struct tep_event *format, const char *name, struct operand *ret)
{
	const struct tep_format_field *field = format ? tep_find_field(format, name) : NULL;

	/* Newer kernels list a syscall's user buffers as fields. They are never recorded. */
	if (field && !(is_syscall(format) && (field->flags & TEP_FIELD_IS_DYNAMIC))) {
		*ret = describe_field(field);
		return true;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(common_fields); i++) {
		if (!g_str_equal(name, common_fields[i].name))
			continue;
		*ret = (struct operand){ .test = { .source = common_fields[i].source } };
		ret->is_string = ret->test.source == FILTER_COMM;
		ret->test.size = ret->is_string ? COMM_SIZE : sizeof(s32);
		ret->test.is_signed = true;
		return true;
	}
	return false;
}

static bool applies(const struct expression *node, struct tep_event *format)
{
	struct operand operand;

	if (node->kind == EXPRESSION_COMPARISON)
		return find_operand(format, node->field, &operand);
	return applies(node->left, format) || applies(node->right, format);
}

static int add_token(struct compiler *compiler, u16 token)
{
	if (compiler->tokens == FILTER_TOKENS_MAX)
		return fail_usage("a filter's strings have at most %d characters in all",
				  FILTER_TOKENS_MAX - 1);
	compiler->filter.tokens[compiler->tokens++] = token;
	return 0;
}

/* The ']' that closes the class at `open`, or NULL if that is a plain '['. */
static const char *class_end(const char *open)
{
	const char *first = open + 1 + (open[1] == '!');

	return *first ? strchr(first + 1, ']') : NULL;
}

static int add_class(struct compiler *compiler, const u8 *at, const u8 *end)
{
	bool inverted = *at == '!';
	u8 *class;

	if (compiler->classes == FILTER_CLASSES_MAX)
		return fail_usage("a filter has at most %d [classes]", FILTER_CLASSES_MAX);
	class = compiler->filter.classes[compiler->classes];
	for (at += inverted; at < end; at++) {
		unsigned byte = *at;

		if (at[1] == '-' && at + 2 < end)
			at += 2;
		for (; byte <= *at; byte++)
			class[byte / 8] |= 1 << byte % 8;
	}
	for (size_t i = 0; inverted && i < sizeof(compiler->filter.classes[0]); i++)
		class[i] = ~class[i];
	return add_token(compiler, FILTER_FIRST_CLASS + compiler->classes++);
}

static int add_pattern(struct compiler *compiler, const char *at, bool is_glob)
{
	int err = 0;

	for (; *at && !err; at++) {
		const char *end = is_glob && *at == '[' ? class_end(at) : NULL;

		if (end) {
			err = add_class(compiler, (const u8 *)at + 1, (const u8 *)end);
			at = end;
		} else if (is_glob && (*at == '*' || *at == '?')) {
			err = add_token(compiler, *at == '*' ? FILTER_ANY_TEXT : FILTER_ANY_BYTE);
		} else {
			at += is_glob && *at == '\\' && at[1];
			err = add_token(compiler, (u8)*at);
		}
	}
	return err ?: add_token(compiler, 0);
}

static int compile_string(struct compiler *compiler, const struct expression *node,
			  struct filter_test *test)
{
	if (node->comparison != COMPARE_EQUAL && node->comparison != COMPARE_GLOB)
		return fail_usage("'%s' is a string; compare it by ==, != or ~", node->field);
	test->operation = FILTER_PATTERN;
	test->value = compiler->tokens;
	return add_pattern(compiler, node->value, node->comparison == COMPARE_GLOB);
}

/* Decimal, 0x hexadecimal or 0 octal. A bit pattern that fills the field takes the field's sign. */
static bool parse_number(const char *text, struct filter_test *test)
{
	bool negative = *text == '-';
	u64 mask = G_MAXUINT64 >> (64 - 8 * test->size), number;
	char *end;

	if (!g_ascii_isdigit(text[negative]))
		return false;
	errno = 0;
	number = g_ascii_strtoull(text + negative, &end, 0);
	if (errno || *end || (negative && number > (u64)G_MAXINT64 + 1))
		return false;
	if (negative)
		number = test->is_signed ? -number : -number & mask;
	else if (test->is_signed && *text == '0' && number > mask / 2 && number <= mask)
		number |= ~mask;
	test->value = number;
	return true;
}

static int compile_number(struct compiler *compiler, const struct expression *node,
			  struct operand *operand)
{
	static const u8 operations[] = {
		[COMPARE_EQUAL] = FILTER_EQUAL,
		[COMPARE_BELOW] = FILTER_BELOW,
		[COMPARE_ABOVE] = FILTER_ABOVE,
		[COMPARE_ANY_BIT] = FILTER_ANY_BIT,
	};
	const struct tep_format_field *field = operand->field;
	struct filter_test *test = &operand->test;
	int syscall;

	if (field && ((field->flags & TEP_FIELD_IS_DYNAMIC) || field->size < 1 ||
		      field->size > (int)sizeof(u64)))
		return fail_usage("'%s' is neither a number nor a string", node->field);
	if (node->comparison != COMPARE_GLOB) {
		test->operation = operations[node->comparison];
		if (parse_number(node->value, test))
			return 0;
	}
	if (field && (field->flags & TEP_FIELD_IS_POINTER))
		return fail_usage("'%s' is an address, and what it points to is not recorded",
				  node->field);
	if (node->comparison == COMPARE_GLOB)
		return fail_usage("'%s' is a number, and ~ is for strings", node->field);
	if (!field || !g_str_has_suffix(field->event->system, "syscalls") ||
	    (!g_str_equal(node->field, "id") && !g_str_equal(node->field, "__syscall_nr")))
		return fail_usage("'%s' is a number, and '%s' is not", node->field, node->value);
	syscall = syscall_table__number(compiler->syscalls, node->value);
	if (syscall < 0)
		return fail_usage("there is no syscall '%s'", node->value);
	test->value = syscall;
	return 0;
}

/* Gives the index of the first test. Tests are made last to first, so their targets are known. */
static int compile(struct compiler *compiler, const struct expression *node, int if_true,
		   int if_false)
{
	int yes = node->negated ? if_false : if_true, no = node->negated ? if_true : if_false;
	struct operand operand;
	int result;

	if (node->kind != EXPRESSION_COMPARISON) {
		if (!applies(node->right, compiler->format))
			return compile(compiler, node->left, yes, no);
		result = compile(compiler, node->right, yes, no);
		if (result < 0 || !applies(node->left, compiler->format))
			return result;
		return node->kind == EXPRESSION_AND ? compile(compiler, node->left, result, no)
						    : compile(compiler, node->left, yes, result);
	}
	if (!find_operand(compiler->format, node->field, &operand))
		return yes;
	result = operand.is_string ? compile_string(compiler, node, &operand.test)
				   : compile_number(compiler, node, &operand);
	if (result)
		return result;
	operand.test.if_true = yes;
	operand.test.if_false = no;
	compiler->filter.tests[compiler->tests] = operand.test;
	return (int)compiler->tests++;
}

static int compile_for(const struct expression *root, struct tep_event *format, const char *arch,
		       struct filter **ret)
{
	struct compiler compiler = { .format = format };
	int first;

	*ret = NULL;
	if (!applies(root, format))
		return 0;
	compiler.syscalls = arch ? syscall_table__of(arch) : syscall_table__native();
	first = compile(&compiler, root, FILTER_ACCEPT, FILTER_REJECT);
	if (first < 0)
		return format ? fail_within(first, "bad filter for %s:%s", format->system,
					    format->name)
			      : fail_within(first, "bad filter");
	compiler.filter.first = first;
	*ret = g_memdup2(&compiler.filter, sizeof(compiler.filter));
	return 0;
}

int filter_compile(const char *text, struct tep_event *format, const char *arch,
		   struct filter **ret)
{
	OWNED(expression) struct expression *root = NULL;

	return expression__parse(text, &root) ?: compile_for(root, format, arch, ret);
}

static int check_fields(const struct expression *node, struct tep_event *const *formats,
			size_t count)
{
	struct nearest nearest = { .typed = node->field };

	if (node->kind != EXPRESSION_COMPARISON)
		return check_fields(node->left, formats, count)
			       ?: check_fields(node->right, formats, count);
	for (size_t i = 0; i < count; i++)
		if (applies(node, formats[i]))
			return 0;
	for (size_t i = 0; i < count; i++)
		for (struct tep_format_field *field = formats[i] ? formats[i]->format.fields : NULL;
		     field; field = field->next)
			if (!g_str_equal(field->name, node->field))
				nearest__offer(&nearest, field->name);
	if (nearest.name)
		return fail_usage(
			"bad filter: no chosen event has a field '%s'; did you mean '%s'?",
			node->field, nearest.name);
	return fail_usage("bad filter: no chosen event has a field '%s'; 'bpfpersist list EVENT' "
			  "shows its fields, and all have common_pid, comm and cpu",
			  node->field);
}

int filters_compile(const char *text, struct tep_event *const *formats, size_t count,
		    const char *arch, GPtrArray **ret)
{
	g_autoptr(GPtrArray) filters = g_ptr_array_new_with_free_func(g_free);
	OWNED(expression) struct expression *root = NULL;
	int err = expression__parse(text, &root) ?: check_fields(root, formats, count);

	for (size_t i = 0; i < count && !err; i++) {
		struct filter *filter;

		err = compile_for(root, formats[i], arch, &filter);
		g_ptr_array_add(filters, filter);
	}
	if (!err)
		*ret = g_steal_pointer(&filters);
	return err;
}

static bool compares_tids(const struct expression *node, struct tep_event *format)
{
	struct operand operand;

	if (node->kind != EXPRESSION_COMPARISON)
		return compares_tids(node->left, format) || compares_tids(node->right, format);
	/* 0 is the idle task in any namespace. */
	if (!find_operand(format, node->field, &operand) || g_str_equal(node->value, "0"))
		return false;
	if (!operand.field)
		return operand.test.source == FILTER_TID;
	return !is_syscall(format) &&
	       (g_str_has_suffix(node->field, "pid") || g_str_has_suffix(node->field, "tgid"));
}

bool filter_compares_tids(const char *text, struct tep_event *format)
{
	OWNED(expression) struct expression *root = NULL;

	return expression__parse(text, &root) == 0 && compares_tids(root, format);
}

int filter_check_namespace(const char *text, struct tep_event *format)
{
	if (filter_compares_tids(text, format) && !in_initial_pid_namespace())
		return fail_usage("a filter sees the host's ids of tasks, not those of this PID "
				  "namespace; attach translates --pid");
	return 0;
}
