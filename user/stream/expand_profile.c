// SPDX-License-Identifier: GPL-2.0
#include "stream/expand_profile.h"

#include "base/device.h"
#include "stream/binary_file.h"
#include "stream/kallsyms.h"

/* perf's name for it. */
#define TOO_LONG_PATH "//toolong"

u8 *expand_sample(const struct record *record, struct event *event, u8 *room)
{
	event->ip = record->values[SAMPLE_IP];
	event->user_mode = !is_kernel_address(event->ip);
	event->period = record->values[SAMPLE_PERIOD];
	if (!record->values[SAMPLE_HAS_BRANCHES])
		return room;
	event->branch_count = MIN(record->size / sizeof(*event->branches), MAX_BRANCHES);
	event->branches = (const void *)room;
	return mempcpy(room, record->bytes, event->branch_count * sizeof(*event->branches));
}

u8 *expand_stack(const struct record *record, struct event *event, u8 *room)
{
	event->stack = (const u64 *)room;
	event->stack_size = packed_stack__unpack(&record->stack, event->ip, (u64 *)room);
	if (!event->ip && event->stack_size) {
		event->ip = event->stack[1];
		event->user_mode = !is_kernel_address(event->ip);
	}
	return room + event->stack_size * sizeof(u64);
}

u8 *expand_mapping(const struct record *record, struct event *event, u8 *room)
{
	struct recorded_mapping *recorded = (void *)room;
	struct mapping *mapping = &recorded->mapping;
	const u64 *values = record->values;
	u32 offset = MIN(MIN(record->number, MAX_BUILD_ID), record->size);
	char *path = recorded->paths, *device_path;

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
	room = mempcpy(mempcpy(path, record->bytes + offset, record->size - offset), "\0", 2);
	device_path = path + strlen(path) + 1;
	mapping->path = *path ? path : mapping->inode ? TOO_LONG_PATH : ANONYMOUS_PATH;
	recorded->device_path = *device_path ? device_path : path;
	recorded->since = values[MAPPING_SINCE] ?: record->time;
	event->kind = EVENT_MAPPING;
	event->mapping = mapping;
	return room;
}
