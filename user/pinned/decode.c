// SPDX-License-Identifier: GPL-2.0
#include "pinned/decode.h"

#include "base/threads.h"
#include "pinned/manifest.h"
#include "pinned/number.h"

void type_table__init_lenient(struct type_table *table, u16 unlisted)
{
	for (int kind = 0; kind < RECORD_KINDS; kind++)
		table->of_kind[kind] = unlisted;
	for (int number = 0; number < SYSCALL_SLOTS; number++)
		table->of_syscall[SYSCALL_ENTER][number] = table->of_syscall[SYSCALL_EXIT][number] =
			unlisted;
	table->of_kind[RECORD_FORK] = TYPE_TASKS;
	table->of_kind[RECORD_EXEC] = TYPE_TASKS;
	table->of_kind[RECORD_EXIT] = TYPE_TASKS;
	table->of_kind[RECORD_CGROUP] = TYPE_CGROUPS;
	table->of_kind[RECORD_MAPPING] = TYPE_MAPPINGS;
}

void type_table__init(struct type_table *table)
{
	type_table__init_lenient(table, UNKNOWN_TYPE);
}

void type_table__add_manifest(struct type_table *table, const struct manifest *manifest)
{
	for_each_item(struct manifest_event, event, manifest->events) {
		if (event->fast_kind == RECORD_SYSCALL_ENTER)
			table->of_syscall[SYSCALL_ENTER][event->syscall] = event->type;
		else if (event->fast_kind == RECORD_SYSCALL_EXIT)
			table->of_syscall[SYSCALL_EXIT][event->syscall] = event->type;
		else if (event->fast_kind >= RECORD_SWITCH)
			table->of_kind[event->fast_kind] = event->type;
	}
}

struct decoder *decoder__new(const struct type_table *types, u64 cut)
{
	struct decoder *decoder = alloc_apart(sizeof(*decoder));

	decoder->types = types;
	decoder->cut = cut;
	decoder->record.current = &decoder->current;
	return decoder;
}

void decoder__free(struct decoder *decoder)
{
	g_aligned_free(decoder);
}

void decoder__start(struct decoder *decoder, const u8 *records, size_t size)
{
	decoder->at = decoder->record.stack.chunk_start = records;
	decoder->end = records + size;
}

static inline u64 *row_of(struct decoder *decoder, u32 id)
{
	if (G_UNLIKELY(!(decoder->rows_in_use >> id & 1))) {
		memset(decoder->rows[id], 0, sizeof(decoder->rows[id]));
		decoder->rows_in_use |= 1ULL << id;
	}
	return decoder->rows[id];
}

static inline u64 *take_changes(struct decoder *decoder, const u8 **at, u32 id, u32 changed)
{
	u64 *row = row_of(decoder, id);

	for (; changed; changed &= changed - 1)
		row[__builtin_ctz(changed)] ^= take_number(at);
	return row;
}

static inline u64 *take_values(struct decoder *decoder, const u8 **at, u32 id)
{
	return take_changes(decoder, at, id, take_bytes(at, 1) % (1 << MAX_VALUES));
}

/* A size that cannot be right leads past the end, which the caller notices. */
static inline void take_blob(struct decoder *decoder, const u8 **at)
{
	u64 size = take_number(at);

	decoder->record.bytes = *at;
	decoder->record.size = size;
	*at = size <= MAX_BYTES && (s64)size <= decoder->end - *at ? *at + size : decoder->end + 1;
}

static void take_names(struct decoder *decoder, const u8 **at)
{
	const u8 *start = *at, *earlier;
	u64 distance = take_number(at);

	if (!distance) {
		decoder->record.number = take_number(at);
		take_blob(decoder, at);
		return;
	}
	if (*at > decoder->end || distance > (u64)(start - decoder->record.stack.chunk_start)) {
		*at = decoder->end + 1;
		return;
	}
	earlier = start - distance + 1;
	decoder->record.number = take_number(&earlier);
	take_blob(decoder, &earlier);
	if (earlier > start)
		*at = decoder->end + 1;
}

static void take_task(struct decoder *decoder, const u8 **at)
{
	const u64 *values = take_values(decoder, at, ROW_TASK);
	struct task *task = &decoder->tasks[values[TASK_TID] % MAX_TASK_SLOTS];
	size_t length;

	task->tid = (s32)values[TASK_TID];
	task->pid = (s32)values[TASK_PID];
	task->cgroup = values[TASK_CGROUP];
	/* A task that is being renamed may show leftovers after the terminator, or none. */
	memcpy(task->comm, &values[TASK_COMM_0], TASK_COMM_LEN);
	length = strnlen(task->comm, TASK_COMM_LEN - 1);
	memset(task->comm + length, 0, TASK_COMM_LEN - length);
}

static inline void take_state(struct decoder *decoder, const u8 **at, u32 head)
{
	switch (head % RECORD_KINDS) {
	case RECORD_RESTART:
		decoder->record.time = load_word(*at);
		decoder->record.context = 0;
		decoder->rows_in_use = 0;
		*at += sizeof(u64);
		break;
	case RECORD_TASK:
		take_task(decoder, at);
		break;
	case RECORD_CURRENT:
		decoder->current =
			decoder->tasks[(head >> RECORD_KIND_BITS << 8 | *(*at)++) % MAX_TASK_SLOTS];
		break;
	default:
		decoder->record.context = head >> RECORD_KIND_BITS;
	}
}

static inline u32 type_of_syscall(const struct decoder *decoder, enum syscall_phase phase, u64 call)
{
	return call >> 1 < SYSCALL_SLOTS ? decoder->types->of_syscall[phase][call >> 1]
					 : UNKNOWN_TYPE;
}

static inline void take_sched(struct decoder *decoder, const u8 **at, u32 row)
{
	u32 slot = take_bytes(at, 2);

	decoder->record.other = &decoder->tasks[slot % MAX_TASK_SLOTS];
	decoder->record.values = take_changes(decoder, at, row, slot >> SLOT_BITS);
}

static inline void take_event(struct decoder *decoder, const u8 **at, struct record *record)
{
	switch (record->kind) {
	case RECORD_GENERIC:
		record->number = take_number(at);
		record->type = record->number < MAX_EVENTS ? record->number : UNKNOWN_TYPE;
		take_blob(decoder, at);
		break;
	case RECORD_FORK:
		record->other = &decoder->tasks[take_bytes(at, 2) % MAX_TASK_SLOTS];
		break;
	case RECORD_EXEC:
		take_blob(decoder, at);
		break;
	case RECORD_EXIT:
		record->number = take_number(at);
		break;
	case RECORD_CGROUP:
		record->number = take_number(at);
		take_blob(decoder, at);
		break;
	case RECORD_SAMPLE:
		record->values = take_values(decoder, at, ROW_SAMPLE);
		record->number = record->values[SAMPLE_TYPE];
		record->type = record->number < MAX_EVENTS ? record->number : UNKNOWN_TYPE;
		if (record->values[SAMPLE_HAS_BRANCHES])
			take_blob(decoder, at);
		break;
	case RECORD_MAPPING:
		record->values = take_values(decoder, at, ROW_MAPPING);
		take_names(decoder, at);
		break;
	case RECORD_SWITCH:
		take_sched(decoder, at, ROW_SWITCH);
		decoder->switched_to = record->other;
		break;
	case RECORD_WAKING:
	case RECORD_WAKEUP:
		take_sched(decoder, at, ROW_WAKE);
		break;
	case RECORD_MIGRATE:
		take_sched(decoder, at, ROW_MIGRATE);
		break;
	case RECORD_RUNTIME:
		take_sched(decoder, at, ROW_RUNTIME);
		break;
	case RECORD_IO_START ... RECORD_RQ_ERROR:
		record->values = take_values(decoder, at, ROW_BLOCK);
		break;
	case RECORD_RAW_ENTER:
	case RECORD_SYSCALL_ENTER:
		record->number = take_number(at);
		record->values = take_values(decoder, at, SYSCALL_ROW(record->number));
		row_of(decoder, ROW_EXIT)[EXIT_CALL] = record->number;
		if (record->kind == RECORD_SYSCALL_ENTER)
			record->type = type_of_syscall(decoder, SYSCALL_ENTER, record->number);
		break;
	case RECORD_RAW_EXIT:
	case RECORD_SYSCALL_EXIT:
		record->values = take_values(decoder, at, ROW_EXIT);
		record->number = record->values[EXIT_CALL];
		if (record->kind == RECORD_SYSCALL_EXIT)
			record->type = type_of_syscall(decoder, SYSCALL_EXIT, record->number);
		break;
	default:
		record->type = UNKNOWN_TYPE;
	}
}

int decoder__next(struct decoder *decoder)
{
	struct record *record = &decoder->record;
	const u8 *at = decoder->at;

	if (decoder->switched_to) {
		decoder->current = *decoder->switched_to;
		decoder->switched_to = NULL;
	}
	record->stack.use = NULL;
	while (at < decoder->end) {
		u32 head = *at++;

		if (head % RECORD_KINDS < RECORD_GENERIC) {
			take_state(decoder, &at, head);
			continue;
		}
		if (G_UNLIKELY(head % RECORD_KINDS == RECORD_STACK)) {
			record->stack.use =
				head >> RECORD_KIND_BITS == STACK_FRAMES ? NULL : at - 1;
			at = stack_record_skip(at - 1, decoder->end);
			continue;
		}
		record->kind = head % RECORD_KINDS;
		record->type = decoder->types->of_kind[record->kind];
		record->time += take_bytes(&at, head >> RECORD_KIND_BITS);
		if (G_UNLIKELY(record->time >= decoder->cut)) {
			decoder->at = decoder->end;
			return 0;
		}
		record->other = NULL;
		take_event(decoder, &at, record);
		if (G_UNLIKELY(at > decoder->end || record->type == UNKNOWN_TYPE))
			return fail(EBADMSG, "the buffer holds a damaged record of kind %u",
				    record->kind);
		decoder->at = at;
		return 1;
	}
	decoder->at = at;
	return at == decoder->end ? 0 : fail(EBADMSG, "a chunk of the buffer ends within a record");
}
