// SPDX-License-Identifier: GPL-2.0
#include "stream/symbols.h"

#include <stdint.h>

#include "stream/binary.h"
#include "stream/kallsyms.h"

#define CACHE_BITS 15
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL
#define KERNEL_SPACE 1 /* the version under which kernel addresses are cached */

struct process {
	struct address_space *space;
	u64 version; /* two processes with the same version have the same mappings */
	u64 started_at;
};

struct cached_frame {
	u64 version;
	u64 address;
	struct frame frame;
};

struct symbols {
	struct binaries *binaries;
	GHashTable *processes; /* by pid; one that exited stays until its pid is used again */
	u64 last_version;
	struct cached_frame *cache;
	GHashTable *stacks;
	struct stack *scratch;
	u32 scratch_depth;
};

static size_t stack_bytes(u32 depth)
{
	return sizeof(struct stack) + depth * sizeof(struct frame);
}

static guint hash_stack(const void *key)
{
	const struct stack *stack = key;
	u64 hash = 0;

	for (u32 i = 0; i < stack->depth; i++)
		hash = (hash << 7 | hash >> 57) +
		       ((uintptr_t)stack->frames[i].symbol ^ stack->frames[i].offset << 20) *
			       GOLDEN_RATIO;
	return hash ^ hash >> 32;
}

static gboolean equal_stacks(const void *left, const void *right)
{
	const struct stack *a = left, *b = right;

	return a->depth == b->depth &&
	       memcmp(a->frames, b->frames, a->depth * sizeof(struct frame)) == 0;
}

static void free_process(void *item)
{
	struct process *process = item;

	address_space__release(process->space);
	g_free(process);
}

struct symbols *symbols__new(const struct trace_info *info)
{
	struct symbols *symbols = g_new0(struct symbols, 1);

	symbols->binaries = binaries__new(info);
	symbols->processes = g_hash_table_new_full(NULL, NULL, NULL, free_process);
	symbols->last_version = KERNEL_SPACE;
	symbols->cache = g_new0(struct cached_frame, 1 << CACHE_BITS);
	symbols->stacks = g_hash_table_new_full(hash_stack, equal_stacks, g_free, NULL);
	return symbols;
}

void symbols__free(struct symbols *symbols)
{
	if (!symbols)
		return;
	binaries__free(symbols->binaries);
	g_hash_table_unref(symbols->processes);
	g_free(symbols->cache);
	g_hash_table_unref(symbols->stacks);
	g_free(symbols->scratch);
	g_free(symbols);
}

void symbols__set_symfs(struct symbols *symbols, const char *directory)
{
	if (directory)
		binaries__set_symfs(symbols->binaries, directory);
}

static struct process *find_process(const struct symbols *symbols, const struct task *task)
{
	return task ? g_hash_table_lookup(symbols->processes, GINT_TO_POINTER(task->pid)) : NULL;
}

/* `parent` may be NULL. */
static struct process *start_process(struct symbols *symbols, s32 pid, u64 time,
				     const struct process *parent)
{
	struct process *process = g_new(struct process, 1);

	process->space = parent ? address_space__share(parent->space) : address_space__new();
	process->version = parent ? parent->version : ++symbols->last_version;
	process->started_at = time;
	g_hash_table_insert(symbols->processes, GINT_TO_POINTER(pid), process);
	return process;
}

static void add_mapping(struct symbols *symbols, const struct event *event)
{
	const struct mapping *mapping = event->mapping;
	struct process *process = find_process(symbols, event->task);
	struct region region = {
		.start = mapping->start,
		.end = mapping->start + mapping->length,
		.file_offset = mapping->file_offset,
		.mapped_at = event->time,
	};

	if (region.end <= region.start)
		return;
	if (!process)
		process = start_process(symbols, event->task->pid, 0, NULL);
	region.binary = binaries__add(symbols->binaries, event, process->started_at);
	address_space__map(&process->space, &region);
	process->version = ++symbols->last_version;
}

void symbols__update(struct symbols *symbols, const struct event *event)
{
	if (event->kind == EVENT_MAPPING)
		add_mapping(symbols, event);
	else if (event->kind == EVENT_EXEC)
		start_process(symbols, event->task->pid, event->time, NULL);
	else if (event->kind == EVENT_FORK && event->other && event->other->pid != event->task->pid)
		start_process(symbols, event->other->pid, event->time,
			      find_process(symbols, event->task));
}

static struct cached_frame *cache_slot(struct symbols *symbols, u64 version, u64 address)
{
	return &symbols->cache[(address + (version << 40)) * GOLDEN_RATIO >> (64 - CACHE_BITS)];
}

static struct frame kernel_frame(struct symbols *symbols, u64 address)
{
	struct cached_frame *slot = cache_slot(symbols, KERNEL_SPACE, address);

	if (slot->version != KERNEL_SPACE || slot->address != address)
		*slot = (struct cached_frame){ KERNEL_SPACE, address,
					       binaries__kernel_frame(symbols->binaries, address) };
	return slot->frame;
}

static struct frame process_frame(struct symbols *symbols, const struct process *process,
				  u64 address)
{
	struct cached_frame *slot;

	if (!process)
		return binaries__user_frame(symbols->binaries, NULL, address);
	slot = cache_slot(symbols, process->version, address);
	if (slot->version != process->version || slot->address != address) {
		const struct region *region = address_space__find(process->space, address);

		*slot = (struct cached_frame){ process->version, address,
					       binaries__user_frame(symbols->binaries, region,
								    address) };
	}
	return slot->frame;
}

struct frame symbols__user_frame(struct symbols *symbols, const struct task *task, u64 address)
{
	return process_frame(symbols, find_process(symbols, task), address);
}

static bool is_c_library(const struct symbol *symbol)
{
	return g_str_has_prefix(symbol->object->name, "libc.so") ||
	       g_str_has_prefix(symbol->object->name, "libc-") ||
	       g_str_has_prefix(symbol->object->name, "libpthread") ||
	       g_str_has_prefix(symbol->object->name, "ld-");
}

static bool reaches_entry(const struct stack *stack)
{
	static const char *const entries[] = { "_start",
					       "main",
					       "__libc_start_main",
					       "__libc_start_call_main",
					       "start_thread",
					       "clone",
					       "__clone",
					       "clone3",
					       "__clone3",
					       "thread_start",
					       "runtime.goexit.abi0",
					       "runtime.goexit",
					       NULL };
	const struct frame *last = &stack->frames[stack->depth - 1];

	if (last->symbol->is_known)
		return g_strv_contains(entries, last->symbol->name);
	/* The functions that call main() and a thread's routine are not exported. */
	return stack->depth - stack->kernel_depth > 1 && is_c_library(last->symbol) &&
	       !is_c_library(last[-1].symbol);
}

static void resolve_stack(struct symbols *symbols, const struct task *task, const u64 *addresses,
			  u32 count, struct stack *stack)
{
	const struct process *process = NULL;

	stack->depth = stack->kernel_depth = 0;
	for (u32 i = 0; i < count; i++) {
		struct frame *frame = &stack->frames[stack->depth];
		bool in_user_part = stack->depth > stack->kernel_depth;

		if (addresses[i] >= (u64)PERF_CONTEXT_MAX)
			continue;
		stack->depth++;
		if (in_user_part) {
			/* A call that never returns can be the last instruction of its function. */
			*frame = process_frame(symbols, process, addresses[i] - 1);
			frame->offset++;
		} else if (is_kernel_address(addresses[i])) {
			*frame = kernel_frame(symbols, addresses[i]);
			stack->kernel_depth++;
		} else {
			process = find_process(symbols, task);
			*frame = process_frame(symbols, process, addresses[i]);
		}
	}
	/* perf follows a broken chain of frames into the process's data. */
	while (stack->depth > stack->kernel_depth + 1 &&
	       binaries__is_unmapped(symbols->binaries, &stack->frames[stack->depth - 1]))
		stack->depth--;
}

const struct stack *symbols__stack(struct symbols *symbols, const struct event *event)
{
	struct stack *stack;

	if (symbols->scratch_depth <= event->stack_size) {
		symbols->scratch_depth = event->stack_size + 1;
		symbols->scratch = g_realloc(symbols->scratch, stack_bytes(symbols->scratch_depth));
	}
	resolve_stack(symbols, event->task, event->stack, event->stack_size, symbols->scratch);
	if (!symbols->scratch->depth && event->ip)
		resolve_stack(symbols, event->task, &event->ip, 1, symbols->scratch);
	if (!symbols->scratch->depth)
		return NULL;

	stack = g_hash_table_lookup(symbols->stacks, symbols->scratch);
	if (stack)
		return stack;
	stack = g_memdup2(symbols->scratch, stack_bytes(symbols->scratch->depth));
	stack->index = g_hash_table_size(symbols->stacks);
	stack->is_broken = stack->depth > stack->kernel_depth && !reaches_entry(stack);
	g_hash_table_add(symbols->stacks, stack);
	return stack;
}
