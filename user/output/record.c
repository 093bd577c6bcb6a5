// SPDX-License-Identifier: GPL-2.0
#include "output/record.h"

#include <event-parse.h>

#include "output/append.h"
#include "output/meaning.h"
#include "output/print_format.h"
#include "output/print_string.h"

enum shape {
	NUMBER,
	TEXT,
	POINTED_BYTES,
	ARRAY,
	OPAQUE
};

struct member {
	const struct tep_format_field *format;
	GString *json_key;
	enum shape shape;
	struct field field;
	enum pointer_kind pointer; /* of the number, the elements or the bytes */
	struct meaning meaning;
};

struct record_printer {
	const struct trace_info *info;
	struct print_format *format; /* may be NULL */
	GPtrArray *members;
	struct meaning meanings[MEANING_KINDS]; /* the first field of each kind */
	/* System calls read better as calls than by their print formats. */
	bool is_call;
	const struct member *arguments;
};

static void free_member(void *item)
{
	struct member *member = item;

	g_string_free(member->json_key, true);
	g_free(member);
}

static bool is_integer_size(u32 size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static bool holds_address(const struct tep_format_field *field)
{
	static const char *const names[] = { "ip", "pc", "call_site", "caller_ip", "args", NULL };

	if (field->flags & TEP_FIELD_IS_POINTER)
		return true;
	return field->elementsize == sizeof(u64) &&
	       (g_strv_contains(names, field->name) || strstr(field->name, "addr"));
}

static enum shape shape_of(const struct tep_format_field *field, enum pointer_kind pointer)
{
	if (pointer_kind__reads_bytes(pointer))
		return POINTED_BYTES;
	if (!(field->flags & TEP_FIELD_IS_ARRAY))
		return is_integer_size(field->size) ? NUMBER : OPAQUE;
	/* libtraceevent takes arrays of u8 for strings too. A buffer from write() may hold NULs. */
	if (strstr(field->type, "char") && !strstr(field->type, "unsigned") &&
	    !(field->flags & TEP_FIELD_IS_POINTER))
		return strcmp(field->name, "__buf_val") ? TEXT : OPAQUE;
	return field->elementsize > 1 && is_integer_size(field->elementsize) ? ARRAY : OPAQUE;
}

static struct member *describe(const struct record_printer *printer,
			       const struct tep_format_field *field)
{
	struct member *member = g_new0(struct member, 1);

	member->format = field;
	member->field = field__from_format(field);
	if (!field->size)
		member->field.size = G_MAXUINT16;
	member->meaning = meaning__of(printer->info, field);
	if (printer->format)
		member->pointer = print_format__pointer_kind(printer->format, field);
	if (!member->pointer && holds_address(field))
		member->pointer = POINTER_PLAIN;
	member->shape = shape_of(field, member->pointer);
	member->json_key = g_string_new(printer->members->len ? "," : "");
	append_json_string(member->json_key, field->name, G_MAXUINT16);
	append_char(member->json_key, ':');
	return member;
}

struct record_printer *record_printer__new(const struct trace_info *info,
					   const struct event_type *type, bool with_names)
{
	struct record_printer *printer = g_new0(struct record_printer, 1);

	printer->info = info;
	printer->format = print_format__compile(info, type, with_names);
	printer->members = g_ptr_array_new_with_free_func(free_member);
	for (struct tep_format_field *field = type->format->format.fields; field;
	     field = field->next) {
		struct member *member = describe(printer, field);

		if (!printer->meanings[member->meaning.kind].kind)
			printer->meanings[member->meaning.kind] = member->meaning;
		if (member->shape == ARRAY && !strcmp(field->name, "args"))
			printer->arguments = member;
		g_ptr_array_add(printer->members, member);
	}
	printer->is_call = with_names && printer->meanings[MEANS_SYSCALL].kind &&
			   (printer->arguments || printer->meanings[MEANS_ERRNO].kind);
	return printer;
}

void record_printer__free(struct record_printer *printer)
{
	if (!printer)
		return;
	print_format__free(printer->format);
	g_ptr_array_unref(printer->members);
	g_free(printer);
}

static void append_quote(GString *out, bool is_json)
{
	if (is_json)
		append_char(out, '"');
}

static void append_number(const struct member *member, u64 value, bool is_json, GString *out)
{
	if (member->pointer) {
		append_quote(out, is_json);
		append_address(out, value);
		append_quote(out, is_json);
	} else if (member->field.is_signed) {
		append_signed(out, (s64)value);
	} else {
		append_unsigned(out, value);
	}
}

static void append_elements(const struct member *member, const struct event *event, bool is_json,
			    const char *separator, GString *out)
{
	struct field element = { .size = member->format->elementsize,
				 .is_signed = member->field.is_signed };
	struct event array;
	size_t size;

	array.raw = (const u8 *)field__bytes(&member->field, event, &size);
	array.raw_size = size;
	for (size_t offset = 0; offset + element.size <= size; offset += element.size) {
		if (offset)
			append_string(out, separator);
		element.offset = offset;
		append_number(member, field__number(&element, &array), is_json, out);
	}
}

static void append_value(const struct member *member, const struct event *event, bool is_json,
			 GString *out)
{
	size_t size;
	const char *bytes = field__bytes(&member->field, event, &size);

	if (member->shape == NUMBER) {
		append_number(member, field__number(&member->field, event), is_json, out);
	} else if (member->shape == TEXT) {
		(is_json ? append_json_string : append_printable)(out, bytes, size);
	} else if (member->shape == ARRAY) {
		append_char(out, '[');
		append_elements(member, event, is_json, ",", out);
		append_char(out, ']');
	} else {
		append_quote(out, is_json);
		if (member->shape == OPAQUE)
			append_hex_bytes(out, bytes, size, 0);
		else
			append_pointed_bytes(out, member->pointer, bytes, size);
		append_quote(out, is_json);
	}
}

static void append_pairs(const struct record_printer *printer, const struct event *event,
			 GString *out)
{
	const char *separator = "";

	for_each_item(struct member, member, printer->members) {
		append_string(out, separator);
		append_printable(out, member->format->name, strlen(member->format->name));
		append_char(out, '=');
		/* Masks are unreadable in decimal. */
		if (member->shape == NUMBER && g_str_has_suffix(member->format->name, "flags"))
			append_address(out, field__number(&member->field, event));
		else
			append_value(member, event, false, out);
		meaning__annotate(&member->meaning, event, out);
		separator = " ";
	}
}

static void append_call(const struct record_printer *printer, const struct event *event,
			GString *out)
{
	const struct meaning *call = &printer->meanings[MEANS_SYSCALL];
	const struct meaning *result = &printer->meanings[MEANS_ERRNO];
	const char *name = meaning__name(call, event);
	s64 value = (s64)field__number(&result->field, event);

	append_string(out, name ?: "syscall_");
	if (!name)
		append_signed(out, (s64)field__number(&call->field, event));
	if (printer->arguments) {
		append_char(out, '(');
		append_elements(printer->arguments, event, false, ", ", out);
		append_char(out, ')');
		return;
	}
	append_string(out, " = ");
	/* A result this large is an address, as from mmap() or brk(). */
	if (value > G_MAXUINT32 * 256LL)
		append_address(out, value);
	else
		append_signed(out, value);
	meaning__annotate(result, event, out);
}

void record_printer__text(const struct record_printer *printer, const struct event *event,
			  GString *out)
{
	if (printer->is_call)
		append_call(printer, event, out);
	else if (printer->format)
		print_format__append(printer->format, event, out);
	else
		append_pairs(printer, event, out);
}

void record_printer__json(const struct record_printer *printer, const struct event *event,
			  GString *out)
{
	static const char *const keys[MEANING_KINDS] = {
		[MEANS_SYSCALL] = ",\"syscall\":",
		[MEANS_ERRNO] = ",\"errno\":",
		[MEANS_SIGNAL] = ",\"signal\":",
		[MEANS_DEVICE] = ",\"device\":",
	};

	append_string(out, "\"fields\":{");
	for_each_item(struct member, member, printer->members) {
		append_bytes(out, member->json_key->str, member->json_key->len);
		append_value(member, event, true, out);
	}
	append_char(out, '}');
	for (int kind = MEANS_NOTHING + 1; kind < MEANING_KINDS; kind++) {
		const struct meaning *meaning = &printer->meanings[kind];
		const char *name = meaning->kind ? meaning__name(meaning, event) : NULL;

		if (name) {
			append_string(out, keys[kind]);
			append_json_string(out, name, G_MAXUINT16);
		}
	}
}
