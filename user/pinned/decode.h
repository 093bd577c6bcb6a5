/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the records of bpf/record.h. Safe on any bytes. */
#pragma once

#include "base/task.h"
#include "bpf/layout.h"
#include "bpf/record.h"
#include "pinned/frames.h"

/* Readable bytes that must follow the records: a record is checked only after it is read. */
#define DECODE_PADDING 128

#define UNKNOWN_TYPE TYPE_LIMIT

/* Which event type a record is of, where it does not say. */
struct type_table {
	u16 of_kind[RECORD_KINDS];
	u16 of_syscall[SYSCALL_PHASES][SYSCALL_SLOTS];
};

struct manifest;

/* Knows only the tracking types. */
void type_table__init(struct type_table *table);
/* Records of a type that is never added count as `unlisted`, not as damage. */
void type_table__init_lenient(struct type_table *table, u16 unlisted);
void type_table__add_manifest(struct type_table *table, const struct manifest *manifest);

/* Its pointers are valid until the next record is decoded. */
struct record {
	enum record_kind kind;
	u32 type; /* below TYPE_LIMIT */
	u64 time;
	u32 context; /* enum irq_context */
	const struct task *current;
	const struct task *other; /* the slot's, or NULL */
	const u64 *values;
	u64 number;
	const u8 *bytes;
	u32 size; /* of `bytes` */
	struct packed_stack stack;
};

struct decoder {
	const struct type_table *types;
	u64 cut;
	const u8 *at;
	const u8 *end;
	struct record record;
	const struct task *switched_to;
	struct task current;
	u64 rows_in_use;
	u64 rows[ROW_COUNT][MAX_VALUES];
	struct task tasks[MAX_TASK_SLOTS];
};

/* Records from the time `cut` on count as past the end; `types` need not know of them. */
struct decoder *decoder__new(const struct type_table *types, u64 cut);
void decoder__free(struct decoder *decoder);
DEFINE_OWNED(decoder)

void decoder__start(struct decoder *decoder, const u8 *records, size_t size);
/* Gives 1 with the next event in decoder->record, 0 at the end, or an error. */
int decoder__next(struct decoder *decoder);
