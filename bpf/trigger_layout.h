/* SPDX-License-Identifier: GPL-2.0 */
/* Triggers, as the programs and user space share them. This is part of a trace's format. */
#pragma once

#include <linux/types.h>

/* A power of two. A trigger on several events takes one for each. */
#define MAX_CONDITIONS 64
/* In place of a condition: the command `trigger`. */
#define CONDITION_BY_HAND MAX_CONDITIONS
#define MAX_TRIGGER_TEXT 1024

enum trigger_kind {
	TRIGGER_RUNQ,
	TRIGGER_BLOCKED,
	TRIGGER_IO,
	TRIGGER_SYSCALL,
	WAIT_KINDS,
	TRIGGER_ON_EVENT = WAIT_KINDS,
};

#define ANY_SELECTOR 0xffffffff

struct condition {
	__u64 threshold; /* ns */
	__u32 kind;
	__u32 selector;	   /* a disk's dev_t, a syscall's number or an event's type */
	__u32 filter_slot; /* as in struct event_config */
	__u32 reserved;
};

/* Constants of the trigger programs, which are loaded once, with the trace. */
struct trigger_settings {
	__u64 post_trigger;
	__u64 least_threshold[WAIT_KINDS];
	__u32 wait_kinds;   /* a bit for each that has a condition */
	__u32 wait_buckets; /* a power of two, or 0 */
	__u32 count;
	__u32 reserved;
	__u64 syscalls[8]; /* a bit for each number that has a condition */
	struct condition conditions[MAX_CONDITIONS];
};

enum trigger_phase {
	PHASE_ARMED,
	PHASE_FIRING, /* one CPU is filling in the state */
	PHASE_FIRED,
};

/* What makes a trigger fire. */
struct cause {
	__u64 value; /* the length of the wait in ns, or 0 */
	__u64 ids;   /* tgid << 32 | tid */
	__u64 comm[2];
	__u32 condition;
	__u32 is_unfinished;
};

/* Times are on the trace's clock. */
struct trigger_state {
	__u32 phase;
	__u32 is_cut_short; /* the aftermath was about to overwrite the cause */
	__u64 fired_at;
	__u64 frozen_at;
	__u64 ticket_limit[2]; /* of the aftermath, by pool */
	struct cause cause;

	__u64 deadline; /* of --duration, or 0 */
	__u32 has_expired;
	__u32 has_rung;
	__u64 firings;	 /* since the trace was made */
	__u64 unwatched; /* waits that found their bucket full */
	__u32 fired_on;	 /* the CPU */
	__u32 reserved[15];
	char text[MAX_TRIGGER_TEXT + 8]; /* of CONDITION_BY_HAND */
};

/* The waits in progress, hashed by the address of their task or request. */
#define WAITS_PER_BUCKET 8

struct wait {
	__u64 stamp; /* tells this wait from a later one of the same task or request */
	__u64 ids;
	__u64 comm[2];
	__u32 selector;
	__u32 is_issued;
};

/* A look-up reads one cache line of a bucket, and a scan another. */
struct wait_bucket {
	__u64 keys[WAITS_PER_BUCKET];  /* the address plus the kind, or 0 */
	__u64 since[WAITS_PER_BUCKET]; /* CLOCK_MONOTONIC, so that a suspend is no stall; or 0 */
	struct wait waits[WAITS_PER_BUCKET];
};

/* With its header, a record of the ringbuf that wakes `wait`. */
#define BELL_RECORD_SIZE 16
