/* SPDX-License-Identifier: GPL-2.0 */
/* Which fields hold a number that has a name. */
#pragma once

#include "base/names.h"
#include "stream/field.h"
#include "stream/info.h"

enum meaning_kind {
	MEANS_NOTHING,
	MEANS_SYSCALL,
	MEANS_ERRNO,
	MEANS_SIGNAL,
	MEANS_DEVICE,
	MEANING_KINDS,
};

struct meaning {
	enum meaning_kind kind;
	struct field field;
	const struct trace_info *info;
	const struct syscall_table *syscalls;
};

/* `field` may be NULL. */
struct meaning meaning__of(const struct trace_info *info, const struct tep_format_field *field);
/* NULL if this event's value has none. */
const char *meaning__name(const struct meaning *meaning, const struct event *event);
/* Appends " (NAME)", if there is one. */
void meaning__annotate(const struct meaning *meaning, const struct event *event, GString *out);
