/* SPDX-License-Identifier: GPL-2.0 */
/* What views read out of a stack. */
#pragma once

#include "stream/symbols.h"
#include "views/table.h"

/* Whether a function, its leading underscores aside, matches a NULL-terminated list of globs. */
bool matches_any(const char *const *patterns, const char *name);

/* The first frame from `from` on that is not tracing, scheduler or locking code, or the depth. */
u32 stack__skip_plumbing(const struct stack *stack, u32 from);
/* The same, past the C library too. */
u32 stack__skip_library(const struct stack *stack, u32 from);
/* Equal for stacks of the same functions, wherever in them the calls were. */
u64 stack__signature(const struct stack *stack);
/* The function's name or, without one, its object in brackets. */
const char *symbol__label(const struct symbol *symbol);

/* Puts a CELL_STACK. `stack` may be NULL. */
void table__put_frames(struct table *table, const struct stack *stack);
/* Puts a CELL_TEXT: the first telling functions of the kernel and of the program. */
void table__put_place(struct table *table, const struct stack *stack);
