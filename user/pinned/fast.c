// SPDX-License-Identifier: GPL-2.0
#include "pinned/fast.h"

#include <event-parse.h>

#include "base/names.h"
#include "pinned/request.h"

static inline void set_number(struct expansion *expansion, int field, u64 value)
{
	const struct place *place = &expansion->places[field];
	u8 *at = expansion->raw + place->offset;

	/* Constant sizes, so that each is one store. */
	if (place->size == 4)
		memcpy(at, &value, 4);
	else if (place->size == 8)
		memcpy(at, &value, 8);
	else if (place->size == 2)
		memcpy(at, &value, 2);
}

/* `text` is padded with NULs to TASK_COMM_LEN. Dynamic strings are set in the fields' order. */
static inline void set_text(struct expansion *expansion, int field, const char *text)
{
	const struct place *place = &expansion->places[field];

	if (place->is_dynamic) {
		u32 size = strlen(text) + 1;

		memcpy(expansion->raw + expansion->size, text, TASK_COMM_LEN);
		set_number(expansion, field, size << 16 | expansion->size);
		expansion->size += size;
	} else if (place->size >= TASK_COMM_LEN) {
		memcpy(expansion->raw + place->offset, text, TASK_COMM_LEN);
	} else {
		memcpy(expansion->raw + place->offset, text, place->size);
	}
}

/* A name and a tid, as two fields in a row. */
static inline void set_task(struct expansion *expansion, int field, const struct task *task)
{
	set_text(expansion, field, task->comm);
	set_number(expansion, field + 1, task->tid);
}

#define SWITCH_FIELDS \
	{ "prev_comm", "prev_pid", "prev_prio", "prev_state", "next_comm", "next_pid", "next_prio" }

static void expand_switch(struct expansion *expansion)
{
	const struct record *record = expansion->record;

	set_task(expansion, 0, record->current);
	set_number(expansion, 2, record->values[SWITCH_PREV_PRIO]);
	set_number(expansion, 3, 1ULL << record->values[SWITCH_STATE] % 64 >> 1);
	set_task(expansion, 4, record->other);
	set_number(expansion, 6, record->values[SWITCH_NEXT_PRIO]);
}

/* After the task come its values, in the order of their enum. */
#define WAKE_FIELDS { "comm", "pid", "prio", "target_cpu" }
#define MIGRATE_FIELDS { "comm", "pid", "prio", "orig_cpu", "dest_cpu" }
#define RUNTIME_FIELDS { "comm", "pid", "runtime", "vruntime" }

static void expand_task_and_values(struct expansion *expansion)
{
	set_task(expansion, 0, expansion->record->other);
	for (int i = 0; i < MIGRATE_VALUES; i++)
		set_number(expansion, 2 + i, expansion->record->values[i]);
}

#define REQUEST_FIELDS \
	{ "dev", "sector", "nr_sector", "bytes", "error", "ioprio", "rwbs", "comm", "cmd" }

static void expand_request(struct expansion *expansion)
{
	static const char no_command[TASK_COMM_LEN];
	const struct record *record = expansion->record;
	const u64 *values = record->values;
	bool is_completion = record->kind == RECORD_RQ_COMPLETE || record->kind == RECORD_RQ_ERROR;
	bool has_extent = is_completion || !request_is_passthrough(values[BLOCK_FLAGS]);
	bool has_sector = is_completion || (has_extent && values[BLOCK_SECTOR] != G_MAXUINT64);
	char rwbs[TASK_COMM_LEN] = "";

	request_letters(expansion->dialect, values[BLOCK_FLAGS], expansion->places[6].size, rwbs);
	set_number(expansion, 0, values[BLOCK_DEV]);
	set_number(expansion, 1, has_sector ? values[BLOCK_SECTOR] : 0);
	set_number(expansion, 2, has_extent ? values[BLOCK_BYTES] >> 9 : 0);
	set_number(expansion, 3, values[BLOCK_BYTES]);
	set_number(expansion, 4, request_error(expansion->dialect, values[BLOCK_STATUS]));
	set_number(expansion, 5, values[BLOCK_IOPRIO]);
	set_text(expansion, 6, rwbs);
	set_text(expansion, 7, record->current->comm);
	set_text(expansion, 8, no_command);
}

static void set_syscall_number(struct expansion *expansion)
{
	set_number(expansion, 0, (s32)(expansion->record->number >> 1));
	if (expansion->record->number & 1)
		expansion->raw[3] = COMPAT_SYSCALL_MARKER;
}

static void expand_enter(struct expansion *expansion)
{
	const struct place *args = &expansion->places[1];

	set_syscall_number(expansion);
	memcpy(expansion->raw + args->offset, expansion->record->values,
	       MIN(args->size, MAX_VALUES * sizeof(u64)));
}

static void expand_exit(struct expansion *expansion)
{
	u64 folded = expansion->record->values[EXIT_RESULT];

	set_syscall_number(expansion);
	set_number(expansion, 1, folded >> 1 ^ -(folded & 1));
}

#define SCHED(event, kind, expand, ...) { "sched:" #event, kind, #event, __VA_ARGS__, expand }
#define BLOCK(event, kind) { "block:" #event, kind, #event, REQUEST_FIELDS, expand_request }

static const struct fast_event fast_events[] = {
	SCHED(sched_switch, RECORD_SWITCH, expand_switch, SWITCH_FIELDS),
	SCHED(sched_waking, RECORD_WAKING, expand_task_and_values, WAKE_FIELDS),
	SCHED(sched_wakeup, RECORD_WAKEUP, expand_task_and_values, WAKE_FIELDS),
	SCHED(sched_migrate_task, RECORD_MIGRATE, expand_task_and_values, MIGRATE_FIELDS),
	SCHED(sched_stat_runtime, RECORD_RUNTIME, expand_task_and_values, RUNTIME_FIELDS),
	BLOCK(block_io_start, RECORD_IO_START),
	BLOCK(block_io_done, RECORD_IO_DONE),
	BLOCK(block_rq_insert, RECORD_RQ_INSERT),
	BLOCK(block_rq_issue, RECORD_RQ_ISSUE),
	BLOCK(block_rq_requeue, RECORD_RQ_REQUEUE),
	BLOCK(block_rq_complete, RECORD_RQ_COMPLETE),
	BLOCK(block_rq_error, RECORD_RQ_ERROR),
	{ "raw_syscalls:sys_enter", RECORD_RAW_ENTER, "sys_enter", { "id", "args" }, expand_enter },
	{ "raw_syscalls:sys_exit", RECORD_RAW_EXIT, "sys_exit", { "id", "ret" }, expand_exit },
	{ "syscalls:sys_enter_*",
	  RECORD_SYSCALL_ENTER,
	  "syscalls_enter",
	  { "__syscall_nr" },
	  expand_enter },
	{ "syscalls:sys_exit_*",
	  RECORD_SYSCALL_EXIT,
	  "syscalls_exit",
	  { "__syscall_nr", "ret" },
	  expand_exit },
};

const struct fast_event *fast_event__of_kind(enum record_kind kind)
{
	for (size_t i = 0; i < G_N_ELEMENTS(fast_events); i++)
		if (fast_events[i].kind == kind)
			return &fast_events[i];
	return NULL;
}

static bool serves_many(const struct fast_event *fast)
{
	return g_str_has_suffix(fast->name, "*");
}

int fast_event__syscall_number(const struct fast_event *fast, const struct tep_event *format)
{
	size_t prefix = strlen(fast->name) - strlen("syscalls:*");

	return serves_many(fast)
		       ? syscall_table__number(syscall_table__native(), format->name + prefix)
		       : -1;
}

/* A call's arguments have names of their own, and follow each other like an array's members. */
static bool locate_argument(const struct tep_format_field *field, struct place *args)
{
	/* Copies of user memory, which stay empty. */
	if (field->flags & TEP_FIELD_IS_DYNAMIC)
		return true;
	args->offset = args->offset ?: field->offset;
	args->size += field->size;
	return field->size == sizeof(u64) &&
	       field->offset + field->size == args->offset + args->size;
}

static bool locate_field(const struct fast_event *fast, const struct tep_format_field *field,
			 struct place *places)
{
	if (field->offset < COMMON_FIELDS_SIZE || field->offset > MAX_FAST_FIXED_SIZE ||
	    field->size < 2 || field->size > MAX_FAST_FIXED_SIZE - field->offset ||
	    field->flags & TEP_FIELD_IS_RELATIVE)
		return false;
	for (int i = 0; i < MAX_FAST_FIELDS && fast->fields[i]; i++) {
		if (!strcmp(field->name, fast->fields[i])) {
			places[i] = (struct place){ field->offset, field->size,
						    field->flags & TEP_FIELD_IS_DYNAMIC };
			return true;
		}
	}
	return fast->kind == RECORD_SYSCALL_ENTER && locate_argument(field, &places[1]);
}

bool fast_event__locate(const struct fast_event *fast, const struct tep_event *format,
			struct place places[MAX_FAST_FIELDS])
{
	memset(places, 0, MAX_FAST_FIELDS * sizeof(*places));
	for (const struct tep_format_field *field = format->format.fields; field;
	     field = field->next)
		if (!locate_field(fast, field, places))
			return false;
	return true;
}

const struct fast_event *fast_event__find(const struct tep_event *format)
{
	g_autofree char *name = g_strconcat(format->system, ":", format->name, NULL);
	struct place places[MAX_FAST_FIELDS];

	for (size_t i = 0; i < G_N_ELEMENTS(fast_events); i++) {
		const struct fast_event *fast = &fast_events[i];

		if (g_pattern_match_simple(fast->name, name) &&
		    fast_event__locate(fast, format, places) &&
		    (!serves_many(fast) || fast_event__syscall_number(fast, format) >= 0))
			return fast;
	}
	return NULL;
}
