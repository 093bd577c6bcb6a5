/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A tracepoint's print format, compiled once into steps. Unlike libtraceevent's printer these are
 * quick, stay within a damaged record, and run on any thread.
 */
#pragma once

#include "output/print_pointer.h"
#include "stream/field.h"

struct print_format;

/*
 * NULL if the format cannot be parsed, or needs more than the record. `with_names` adds the names
 * of devices, errors and signals to the kernel's text.
 */
struct print_format *print_format__compile(const struct trace_info *info,
					   const struct event_type *type, bool with_names);
void print_format__free(struct print_format *format);
DEFINE_OWNED(print_format)

void print_format__append(const struct print_format *format, const struct event *event,
			  GString *out);
/* The %p that prints the field, if any. */
enum pointer_kind print_format__pointer_kind(const struct print_format *format,
					     const struct tep_format_field *field);
