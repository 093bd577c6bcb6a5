/* SPDX-License-Identifier: GPL-2.0 */
/* The compiled filters of a trace, which its events refer to by slot. */
#pragma once

#include "pinned/trace.h"

struct tep_event;
struct filter_slots;

/* Makes the map only when a first filter is stored. */
struct filter_slots *filter_slots__new(const struct trace *trace);
void filter_slots__free(struct filter_slots *slots);
DEFINE_OWNED(filter_slots)

/* Gives the slot plus one, or 0 if `text` is NULL. */
int filter_slots__store(struct filter_slots *slots, const char *text, struct tep_event *format,
			u16 *ret);

/* Compiles the filters of an event that is not attached yet, and points its config at them. */
int filter_slots__assign(struct filter_slots *slots, const struct manifest_event *event,
			 struct tep_event *format);

/* Whether the fast-path program that an event of this kind would get can run a filter. */
bool filters_run_in(const struct trace *trace, u32 kind);
