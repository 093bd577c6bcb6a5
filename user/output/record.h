/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the records of one tracepoint. Once made, any thread may use it. */
#pragma once

#include "stream/info.h"

struct record_printer;

/* `with_names` prints system calls, errors, signals and devices by name in text. */
struct record_printer *record_printer__new(const struct trace_info *info,
					   const struct event_type *type, bool with_names);
void record_printer__free(struct record_printer *printer);
DEFINE_OWNED(record_printer)

/* By the print format; where that cannot be used, as name=value pairs. */
void record_printer__text(const struct record_printer *printer, const struct event *event,
			  GString *out);
/* The member "fields", then "syscall", "errno", "signal" and "device" where they apply. */
void record_printer__json(const struct record_printer *printer, const struct event *event,
			  GString *out);
