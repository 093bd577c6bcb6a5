/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names for code addresses. Nothing is read from disk or /proc before an address needs it.
 * Objects, symbols and stacks are unique and never change or move until symbols__free(), so their
 * pointers serve as keys and any thread may read them. The functions are for one thread.
 */
#pragma once

#include "stream/info.h"

/* Names and paths below are already printable (base/text.h). */
struct object {
	const char *path; /* or "[kernel]", "[ext4]", "[vdso]", "[jit]", "[unknown]" */
	const char *name; /* the last part of the path */
	bool is_kernel;
};

struct symbol {
	const char *name; /* demangled; each object has one "[unknown]" for all that has no name */
	const struct object *object;
	bool is_known;
};

struct frame {
	const struct symbol *symbol; /* never NULL */
	/* From the symbol's start; if unknown, from the file's start; with no file, the address. */
	u64 offset;
};

/* Frame i is the i-th address of event->stack that is not a PERF_CONTEXT marker. */
struct stack {
	u32 index; /* counts from 0 in order of first use, for callers that keep arrays */
	u32 depth;
	u32 kernel_depth; /* the first frames are the kernel's, the rest are the process's */
	/* The user part stops short of the thread's entry, as it does without frame pointers. */
	bool is_broken;
	struct frame frames[]; /* leaf first */
};

struct symbols;

/* `info` must outlive the result. */
struct symbols *symbols__new(const struct trace_info *info);
void symbols__free(struct symbols *symbols);
DEFINE_OWNED(symbols)

/* Look for the processes' files under this directory only. NULL changes nothing. */
void symbols__set_symfs(struct symbols *symbols, const char *directory);

/* Takes every fork, exec, exit and mapping in time order, and ignores other events. */
void symbols__update(struct symbols *symbols, const struct event *event);

/* As of the last update. */
struct frame symbols__user_frame(struct symbols *symbols, const struct task *task, u64 address);
/* The sample's stack; if it has none, its ip alone; NULL if it has neither. */
const struct stack *symbols__stack(struct symbols *symbols, const struct event *event);
