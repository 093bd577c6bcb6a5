/* SPDX-License-Identifier: GPL-2.0 */
/* Names of the traced machine's block devices. A device is the kernel's dev_t, as in events. */
#pragma once

#include "base/units.h"
#include "stream/info.h"

void trace_info__add_device(struct trace_info *info, u32 device, const char *name);
/* Adds the devices of this machine: only for events of the running kernel. */
void trace_info__add_local_devices(struct trace_info *info);
/* "nvme0n1", safe to print, or NULL if unknown. */
const char *trace_info__device_name(const struct trace_info *info, u32 device);
/* The name, or else "259,0". */
struct short_text format_device(const struct trace_info *info, u32 device);
