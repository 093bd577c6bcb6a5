// SPDX-License-Identifier: GPL-2.0
#include "output/meaning.h"

#include <event-parse.h>

#include "output/append.h"
#include "stream/devices.h"

static enum meaning_kind kind_of(const struct tep_format_field *field)
{
	static const char *const results[] = { "ret", "err", "error", "retval", NULL };
	const char *system = field->event->system;

	if (!strcmp(field->type, "dev_t"))
		return MEANS_DEVICE;
	if (!strcmp(field->name, "__syscall_nr") ||
	    (!g_strcmp0(system, "raw_syscalls") && !strcmp(field->name, "id")))
		return MEANS_SYSCALL;
	if (!strcmp(field->name, "sig"))
		return MEANS_SIGNAL;
	if (field->flags & TEP_FIELD_IS_SIGNED && g_strv_contains(results, field->name))
		return MEANS_ERRNO;
	return MEANS_NOTHING;
}

struct meaning meaning__of(const struct trace_info *info, const struct tep_format_field *field)
{
	struct meaning meaning = { .field = field__from_format(field), .info = info };

	if (field)
		meaning.kind = kind_of(field);
	if (meaning.kind == MEANS_SYSCALL)
		meaning.syscalls = syscall_table__of(info->arch);
	return meaning;
}

const char *meaning__name(const struct meaning *meaning, const struct event *event)
{
	u64 value = field__number(&meaning->field, event);

	switch (meaning->kind) {
	case MEANS_SYSCALL:
		return syscall_table__name(
			meaning->syscalls,
			syscall_of_record(event->raw, event->raw_size, (s64)value));
	case MEANS_ERRNO:
		return errno_name((s64)-value);
	case MEANS_SIGNAL:
		return signal_name((s64)value);
	case MEANS_DEVICE:
		return trace_info__device_name(meaning->info, value);
	default:
		return NULL;
	}
}

void meaning__annotate(const struct meaning *meaning, const struct event *event, GString *out)
{
	const char *name = meaning__name(meaning, event);

	if (!name)
		return;
	append_string(out, " (");
	append_string(out, name);
	append_char(out, ')');
}
