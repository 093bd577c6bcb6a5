/* SPDX-License-Identifier: GPL-2.0 */
/* The text of one event, in each of the formats of `show`. */
#pragma once

#include "stream/clock.h"
#include "stream/symbols.h"

/* The name under which a gap is shown. */
#define GAP_EVENT "bpfpersist:gap"

enum line_format {
	LINE_TEXT,
	LINE_COLOURED_TEXT,
	LINE_JSON,
	LINE_FTRACE,
};

struct line_printer;
struct line_type;

/* All that a line needs of a sample or a gap, in one piece that outlasts the event. */
struct line {
	const struct line_type *type; /* NULL for a gap */
	const struct stack *stack;
	struct task task;
	u64 time;
	u64 ip;
	u64 addr;
	u64 count; /* a sample's period, or the events that a gap lost */
	u32 cpu;
	u32 raw_size;
	bool has_call_chain; /* or else `stack` is the ip alone */
	u8 raw[];
};

/* Spares a thread the calendar for all but the first line of each second. Starts as zeros. */
struct line_clock {
	u64 second;
	size_t size; /* up to the decimal point */
	struct time_text text;
};

struct line_printer *line_printer__new(const struct trace_info *info, enum line_format format);
void line_printer__free(struct line_printer *printer);
DEFINE_OWNED(line_printer)

/* For one thread. The result lasts as long as the printer. */
const struct line_type *line_printer__type(struct line_printer *printer,
					   const struct event_type *type);
/* For any thread. */
void line_printer__append(const struct line_printer *printer, const struct line *line,
			  struct line_clock *clock, GString *out);

/* What comes before the first line. */
const char *line_format__header(enum line_format format);
