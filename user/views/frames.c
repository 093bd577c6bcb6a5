// SPDX-License-Identifier: GPL-2.0
#include "views/frames.h"

#define PLACE_KERNEL_FRAMES 3
#define PLACE_USER_FRAMES 2

static const char *const tracing[] = {
	"perf_trace_*", "trace_event_raw_*", "traceiter_*", "bpf_prog_*", "bpf_trace_*", NULL,
};

/* Code that every wait goes through, and that so tells nothing of this one. */
static const char *const plumbing[] = {
	"schedule*",
	"io_schedule*",
	"preempt_schedule*",
	"cond_resched*",
	"*spin_lock*",
	"*read_lock*",
	"*write_lock*",
	"mutex_lock*",
	"rt_mutex_*",
	"rwsem_down_*",
	"down_read*",
	"down_write*",
	"down",
	"down_common",
	"percpu_down_*",
	"percpu_rwsem_wait",
	"wait_on_bit*",
	"bit_wait*",
	"out_of_line_wait*",
	"wait_for_completion*",
	"wait_for_common*",
	NULL,
};

static const char *const syscall_entry[] = {
	"do_syscall_*", "entry_SYSCALL_*", "*_sys_call", "invoke_syscall*", "*el0*", NULL,
};

static const char *const libraries[] = {
	"libc.so*", "libc-*", "libpthread*", "ld-linux*", "ld-musl*", "[vdso]", NULL,
};

bool matches_any(const char *const *patterns, const char *name)
{
	name += strspn(name, "_");
	for (; *patterns; patterns++)
		if (g_pattern_match_simple(*patterns, name))
			return true;
	return false;
}

static bool is_plumbing(const struct symbol *symbol)
{
	return symbol->object->is_kernel &&
	       (matches_any(tracing, symbol->name) || matches_any(plumbing, symbol->name));
}

u32 stack__skip_plumbing(const struct stack *stack, u32 from)
{
	while (from < stack->depth && is_plumbing(stack->frames[from].symbol))
		from++;
	return from;
}

u32 stack__skip_library(const struct stack *stack, u32 from)
{
	from = stack__skip_plumbing(stack, from);
	while (from < stack->depth &&
	       matches_any(libraries, stack->frames[from].symbol->object->name))
		from++;
	return from;
}

u64 stack__signature(const struct stack *stack)
{
	u64 signature = 0;

	for (u32 i = 0; stack && i < stack->depth; i++) {
		signature = (signature + (uintptr_t)stack->frames[i].symbol) * 0x9e3779b97f4a7c15;
		signature ^= signature >> 29;
	}
	return signature;
}

const char *symbol__label(const struct symbol *symbol)
{
	const char *object = symbol->object->name;
	g_autofree char *bracketed = NULL;

	if (symbol->is_known || object[0] == '[')
		return symbol->is_known ? symbol->name : object;
	bracketed = g_strdup_printf("[%s]", object);
	return g_intern_string(bracketed);
}

void table__put_frames(struct table *table, const struct stack *stack)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	if (!stack) {
		table__put_nothing(table);
		return;
	}
	for (u32 i = 0; i < stack->depth; i++)
		g_ptr_array_add(names, (char *)symbol__label(stack->frames[i].symbol));
	table__put_stack(table, (const char *const *)names->pdata, names->len);
}

static void append_frames(GString *out, const struct stack *stack, u32 from, u32 end)
{
	for (u32 i = from; i < end; i++)
		g_string_append_printf(out, "%s%s",
				       !out->len   ? ""
				       : i == from ? " < ... < "
						   : " < ",
				       symbol__label(stack->frames[i].symbol));
}

void table__put_place(struct table *table, const struct stack *stack)
{
	g_autoptr(GString) place = g_string_new(NULL);

	if (stack) {
		u32 kernel = stack__skip_plumbing(stack, 0);
		u32 user = stack__skip_library(stack, stack->kernel_depth);
		u32 end = kernel;

		while (end < MIN(kernel + PLACE_KERNEL_FRAMES, stack->kernel_depth) &&
		       !matches_any(syscall_entry, stack->frames[end].symbol->name))
			end++;
		if (user == stack->depth)
			user = stack->kernel_depth;
		append_frames(place, stack, kernel, end);
		append_frames(place, stack, user, MIN(user + PLACE_USER_FRAMES, stack->depth));
	}
	table__put_text(table, place->len ? place->str : NULL);
}
