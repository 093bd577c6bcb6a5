// SPDX-License-Identifier: GPL-2.0
#include "base/device.h"
#include "stream/devices.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

#define SYSFS_DEVICES "/sys/dev/block"

void trace_info__add_device(struct trace_info *info, u32 device, const char *name)
{
	g_hash_table_insert(info->devices, GUINT_TO_POINTER(device), text_printable(name));
}

void trace_info__add_local_devices(struct trace_info *info)
{
	g_autoptr(GDir) directory = g_dir_open(SYSFS_DEVICES, 0, NULL);
	const char *numbers;

	while (directory && (numbers = g_dir_read_name(directory))) {
		g_autofree char *link = g_build_filename(SYSFS_DEVICES, numbers, NULL);
		g_autofree char *target = g_file_read_link(link, NULL);
		g_autofree char *name = target ? g_path_get_basename(target) : NULL;

		if (name)
			trace_info__add_device(info, parse_device(numbers), name);
	}
}

const char *trace_info__device_name(const struct trace_info *info, u32 device)
{
	return g_hash_table_lookup(info->devices, GUINT_TO_POINTER(device));
}

struct short_text format_device(const struct trace_info *info, u32 device)
{
	const char *name = trace_info__device_name(info, device);
	struct short_text out;

	if (name && strlen(name) < sizeof(out.text))
		g_strlcpy(out.text, name, sizeof(out.text));
	else
		snprintf(out.text, sizeof(out.text), "%u,%u", device_major(device),
			 device_minor(device));
	return out;
}
