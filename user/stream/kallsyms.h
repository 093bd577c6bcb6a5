/* SPDX-License-Identifier: GPL-2.0 */
/* The symbols of the kernel that a trace was recorded on. */
#pragma once

#include "stream/event.h"

#define KERNEL_MAP_PATH "[kernel.kallsyms]"

struct kernel_symbol {
	u64 start;
	u64 size;
	const char *name;
	const char *module; /* NULL for the kernel proper */
};

/* The upper half, but for the markers in a stack. */
static inline bool is_kernel_address(u64 address)
{
	return address >> 63 && address < (u64)PERF_CONTEXT_MAX;
}

struct kallsyms;

/* Knows no symbol until one of the next three functions is called; none of them reads a file. */
struct kallsyms *kallsyms__new(void);
void kallsyms__free(struct kallsyms *kallsyms);
DEFINE_OWNED(kallsyms)

/* For a live trace. */
void kallsyms__use_running(struct kallsyms *kallsyms);
/* Text from kallsyms_usage__take(). May be called many times; damaged lines are left out. */
void kallsyms__add_saved(struct kallsyms *kallsyms, const char *text, size_t size);
/*
 * A kernel or module map of a saved trace, with its build id if the file has one. The kernel's
 * path starts with KERNEL_MAP_PATH and its file_offset is the address of _text. Where a file
 * brings no symbols, those of the running kernel serve for the maps whose build ids match.
 */
void kallsyms__add_map(struct kallsyms *kallsyms, const struct mapping *map);

/* The kernel's map and then the modules', of struct mapping. Empty if addresses are hidden. */
const GArray *kallsyms__maps(struct kallsyms *kallsyms);
/* NULL if unknown. Any thread may call it, once nothing more is added. */
const struct kernel_symbol *kallsyms__find(struct kallsyms *kallsyms, u64 address);
