// SPDX-License-Identifier: GPL-2.0
#include "base/device.h"
#include "stream/expand_profile.h"

#include "stream/binary_file.h"
#include "stream/kallsyms.h"
#include "stream/mapped_files.h"

/* perf's name for it. */
#define TOO_LONG_PATH "//toolong"

struct profile_expander {
	const struct trace_info *info;
	struct mapped_files *files;
	struct mapping mapping;
	char paths[MAX_BYTES + 2];
	u64 stack[MAX_STACK_SIZE];
	struct perf_branch_entry branches[MAX_BRANCHES];
};

struct profile_expander *profile_expander__new(const struct trace_info *info)
{
	struct profile_expander *expander = g_new0(struct profile_expander, 1);

	expander->info = info;
	expander->files = mapped_files__new();
	return expander;
}

void profile_expander__free(struct profile_expander *expander)
{
	if (!expander)
		return;
	mapped_files__free(expander->files);
	g_free(expander);
}

void profile_expander__sample(struct profile_expander *expander, const struct record *record,
			      struct event *event)
{
	event->ip = record->values[SAMPLE_IP];
	event->user_mode = !is_kernel_address(event->ip);
	event->period = record->values[SAMPLE_PERIOD];
	if (!record->values[SAMPLE_HAS_BRANCHES])
		return;
	event->branch_count = MIN(record->size / sizeof(*event->branches), MAX_BRANCHES);
	event->branches = memcpy(expander->branches, record->bytes,
				 event->branch_count * sizeof(*event->branches));
}

void profile_expander__stack(struct profile_expander *expander, const struct record *record,
			     struct event *event)
{
	event->stack = expander->stack;
	event->stack_size = packed_stack__unpack(&record->stack, event->ip, expander->stack);
	if (!event->ip && event->stack_size) {
		event->ip = event->stack[1];
		event->user_mode = !is_kernel_address(event->ip);
	}
}

void profile_expander__mapping(struct profile_expander *expander, const struct record *record,
			       struct event *event)
{
	struct mapping *mapping = &expander->mapping;
	const u64 *values = record->values;
	char *path, *device_path;
	u32 offset = MIN(MIN(record->number, MAX_BUILD_ID), record->size);

	*mapping = (struct mapping){
		.start = values[MAPPING_START] * MAPPING_UNIT,
		.length = values[MAPPING_LENGTH] * MAPPING_UNIT,
		.file_offset = values[MAPPING_OFFSET] * MAPPING_UNIT,
		.inode = values[MAPPING_INODE],
		.major = device_major(values[MAPPING_DEVICE]),
		.minor = device_minor(values[MAPPING_DEVICE]),
		.build_id_size = offset,
	};
	memcpy(mapping->build_id, record->bytes, offset);
	path = memcpy(expander->paths, record->bytes + offset, record->size - offset);
	memset(path + record->size - offset, 0, 2);
	device_path = path + strlen(path) + 1;
	mapping->path = *path ? path : mapping->inode ? TOO_LONG_PATH : ANONYMOUS_PATH;
	mapped_files__complete(expander->files, mapping, *device_path ? device_path : path,
			       (s64)(values[MAPPING_SINCE] ?: record->time) +
				       expander->info->wall_offset);
	event->kind = EVENT_MAPPING;
	event->mapping = mapping;
}
