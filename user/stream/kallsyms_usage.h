/* SPDX-License-Identifier: GPL-2.0 */
/* Which of the kernel's symbols a saved trace has to carry. */
#pragma once

#include "stream/kallsyms.h"

/* If not, its samples need no symbols. */
bool event_type__refers_to_code(const struct event_type *type);

/* Collects the symbols that events refer to: by ip, stack, branches, and %ps and %pS fields. */
struct kallsyms_usage;

struct kallsyms_usage *kallsyms_usage__new(struct kallsyms *kallsyms);
void kallsyms_usage__free(struct kallsyms_usage *usage);
DEFINE_OWNED(kallsyms_usage)

void kallsyms_usage__add(struct kallsyms_usage *usage, const struct event *sample);
/* Appends a line of text for each symbol added since the last call. */
void kallsyms_usage__take(struct kallsyms_usage *usage, GString *out);
