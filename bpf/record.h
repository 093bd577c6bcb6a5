/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The records in a chunk. Each starts with one byte: its kind in the low five bits, and in the
 * high three the width of the time delta that follows. The parts of a record are:
 *
 *   number  the low three bits of its first byte are its length less one, and the remaining bits
 *           its value; a 7 there is followed by eight plain bytes instead
 *   slot    two bytes, with the low ten bits of a tid: the task that RECORD_TASK last defined for
 *           them. If values follow, their first byte is in the other six bits
 *   values  a byte with a bit for each value that differs from the previous one of its row, then
 *           a number for each bit: the two values XORed
 *   bytes   a number, and that many bytes
 */
#pragma once

#define RECORD_KIND_BITS 5
#define RECORD_KINDS (1 << RECORD_KIND_BITS)
#define NUMBER_TAG_BITS 3
#define NUMBER_TAG_PLAIN 7
#define MAX_NUMBER_SIZE 9
#define SLOT_BITS 10
#define MAX_TASK_SLOTS (1 << SLOT_BITS)
#define RESTART_SIZE 9
/* PERF_MAX_TRACE_SIZE: the kernel drops a longer record before any program sees it. */
#define MAX_BYTES 8192
/* A program gets a pointer to registers in place of a tracepoint's common fields. */
#define COMMON_FIELDS_SIZE 8

enum record_kind {
	/* These four have no time delta: they set the decoder's state. */
	RECORD_RESTART, /* eight bytes of time; all rows, tasks and the context become 0 */
	RECORD_TASK,	/* values: enum task_value */
	RECORD_CURRENT, /* the low byte of a slot, whose rest is in the high bits of the head */
	RECORD_CONTEXT, /* the high three bits are enum irq_context */

	RECORD_GENERIC, /* number (the type), bytes (the kernel's record after its common fields) */

	RECORD_FORK,   /* slot (the child) */
	RECORD_EXEC,   /* bytes (the path) */
	RECORD_EXIT,   /* number (the wait status) */
	RECORD_CGROUP, /* number (the id), bytes (the path) */

	RECORD_SAMPLE = 11, /* values: enum sample_value; then any branch records as bytes */
	/*
	 * Values: enum mapping_value; names. Names start with a number. If that is not 0, they are
	 * those that start so many bytes earlier. Else there follow a number (the size of the build
	 * id) and bytes: the build id, the path as the process saw it, a NUL, and the path within
	 * its file system if that may differ.
	 */
	RECORD_MAPPING,
	RECORD_STACK, /* no time delta: the high three bits are enum stack_record */

	/* Slot, values. The task switched to becomes the current one. */
	RECORD_SWITCH = 14,
	RECORD_WAKING,
	RECORD_WAKEUP,
	RECORD_MIGRATE,
	RECORD_RUNTIME,

	/* Values: enum block_value. */
	RECORD_IO_START,
	RECORD_IO_DONE,
	RECORD_RQ_INSERT,
	RECORD_RQ_ISSUE,
	RECORD_RQ_REQUEUE,
	RECORD_RQ_COMPLETE,
	RECORD_RQ_ERROR,

	/* Number (the call, which also becomes EXIT_CALL of ROW_EXIT), values (its arguments). */
	RECORD_RAW_ENTER,
	RECORD_SYSCALL_ENTER,
	/* Values: enum exit_value. */
	RECORD_RAW_EXIT,
	RECORD_SYSCALL_EXIT,
};

enum stack_record {
	/* Number (a count), and a number for each frame: the step from the last, its sign in bit 0.
	 */
	STACK_FRAMES,
	/*
	 * The next event's stack: twice two bytes, which say how far before this record the
	 * kernel's and the process's STACK_FRAMES start, or 0.
	 */
	STACK_WHOLE,
	STACK_FROM_IP, /* the same, but the first frame is left out: it is the sample's ip */
};

#define STACK_USE_SIZE 5
/* In each half of a stack. The kernel's default limit, and a mask. */
#define MAX_FRAMES 127
#define MAX_BRANCHES 64
#define MAX_BUILD_ID 20
/* A mapping's start, length and offset count in these. */
#define MAPPING_UNIT 4096

enum irq_context {
	IN_SOFTIRQ = 1,
	IN_HARDIRQ = 2,
	IN_NMI = 4,
};

enum row_id {
	ROW_TASK,
	ROW_SWITCH,
	ROW_WAKE,
	ROW_MIGRATE,
	ROW_RUNTIME,
	ROW_BLOCK,
	ROW_EXIT,
	ROW_SAMPLE = 14,
	ROW_MAPPING,
	/* A call's arguments resemble those of its own last use more than those of its neighbour.
	 */
	ROW_FIRST_SYSCALL = 16,
};

/* A call is its 32-bit number, shifted left by one, with bit 0 set if it is of the 32-bit ABI. */
#define SYSCALL_CALL(number, is_compat) ((__u64)(__u32)(number) << 1 | (is_compat))
#define SYSCALL_ROW(call) (ROW_FIRST_SYSCALL + (((call) >> 1 ^ (call) >> 5) & 31))

enum task_value {
	TASK_TID,
	TASK_PID,
	TASK_COMM_0,
	TASK_COMM_1,
	TASK_CGROUP,
	TASK_VALUES
};
/* SWITCH_STATE is the position of the bit in prev_state, counted from 1, or 0 for none. */
enum switch_value {
	SWITCH_STATE,
	SWITCH_PREV_PRIO,
	SWITCH_NEXT_PRIO,
	SWITCH_VALUES
};
enum wake_value {
	WAKE_PRIO,
	WAKE_TARGET_CPU,
	WAKE_VALUES
};
enum migrate_value {
	MIGRATE_PRIO,
	MIGRATE_ORIG_CPU,
	MIGRATE_DEST_CPU,
	MIGRATE_VALUES
};
enum runtime_value {
	RUNTIME_RUNTIME,
	RUNTIME_VRUNTIME,
	RUNTIME_VALUES
};
enum block_value {
	BLOCK_DEV,
	BLOCK_SECTOR,
	BLOCK_BYTES,
	BLOCK_FLAGS,
	BLOCK_IOPRIO,
	BLOCK_STATUS,
	BLOCK_VALUES,
};
enum sample_value {
	SAMPLE_TYPE,
	SAMPLE_IP,
	SAMPLE_PERIOD,
	SAMPLE_HAS_BRANCHES,
	SAMPLE_VALUES,
};
/* MAPPING_SINCE is 0, or the time of the first record if this one repeats it. */
enum mapping_value {
	MAPPING_START,
	MAPPING_LENGTH,
	MAPPING_OFFSET,
	MAPPING_DEVICE,
	MAPPING_INODE,
	MAPPING_SINCE,
	MAPPING_VALUES,
};
/* EXIT_RESULT has its sign in bit 0, so that errors are small numbers too. */
enum exit_value {
	EXIT_CALL,
	EXIT_RESULT,
	EXIT_VALUES
};
