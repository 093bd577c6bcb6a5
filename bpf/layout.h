/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The pinned maps, as the programs and user space share them. A released trace must stay
 * readable, so a change here needs a new FORMAT_VERSION; docs/pinned-format.md describes it.
 */
#pragma once

#include <linux/types.h>

#include "bpf/trigger_layout.h"

#define FORMAT_MAGIC 0x7473697372657042ULL /* "Bpersist" */
#define FORMAT_VERSION 1

#define CACHE_LINE_ALIGNED __attribute__((aligned(128)))

/* Event types are numbered in the order of attachment. Those of the tracking pool follow. */
#define MAX_EVENTS 4096
enum {
	TYPE_TASKS = MAX_EVENTS,
	TYPE_CGROUPS,
	TYPE_MAPPINGS,
	TYPE_LIMIT = MAX_EVENTS + 8,
};

enum pool_id {
	POOL_EVENTS,
	POOL_TRACKING,
	POOL_COUNT,
};

/* A task, an interrupt and an NMI can be writing on one CPU at once. */
#define LANES_PER_CPU 3

#define POOL_PAGE 4096
#define MIN_CHUNK_SIZE 4096
#define MAX_CHUNK_SIZE 65536
#define MAX_TALLY_SIZE 256
/* The verifier bounds a record's start and its size apart, so each slab ends in unused room. */
#define SLAB_SLACK 16384

struct pool_geometry {
	__u32 chunk_size;
	__u32 chunk_count;
	__u32 tally_size; /* a power of two */
	__u32 first_slot; /* in the ring map */
	__u32 first_page; /* counted through all slabs */
	__u32 stops_when_full;
};

/* Fixed when the trace is made. */
struct geometry {
	struct pool_geometry pools[POOL_COUNT];
	__u32 cpus;
	__u32 task_slots; /* per lane; a power of two */
	__u32 slab_size;
	__u32 slab_count;
	/* If not 0, events go to a BPF ringbuf, and their pool is one scratch chunk per lane. */
	__u32 ringbuf_size;
	__u32 reserved[7];
};

/* Events that a lane could not store. */
struct drops {
	__u64 count; /* since the trace was made */
	__u64 from;  /* the first drop since the lane last opened a chunk, or 0 */
	__u64 until; /* the last drop */
};

/* How many records of one type a chunk holds. Hashed by type, with linear probing. */
struct type_count {
	__u16 type_plus_one;
	__u16 count;
};

/* chunk.state is one word, so that a reader gets a generation and its length together. */
#define CHUNK_LENGTH_MASK 0x7fffffffULL
#define CHUNK_CLOSED 0x80000000ULL
#define CHUNK_GENERATION_SHIFT 32

/* Records follow the tally. A length of 0 means that not even the header is valid. */
struct chunk {
	__u64 state;
	__u64 first_time;
	__u64 last_time;
	__u64 sequence; /* events that the lane wrote before this chunk */
	struct drops drops;
	__u32 lane;
	__u32 reserved;
	struct type_count tally[];
};

/* A chunk is named by its first page plus one, so that 0 is none. */
struct ring_slot {
	__u32 chunk;
	__u32 last_taken; /* tells a reader which chunk a ticket recycled */
};

/* Starts each record of the BPF ringbuf. */
struct ringbuf_header {
	__u32 dropped; /* the low bits of the lane's drops.count */
	__u16 lane;
	__u16 type;
};

/* What tells one task from another. `cgroups` is the kernel's css_set, and only compared. */
struct task_key {
	__u64 ids; /* tgid << 32 | tid */
	__u64 comm[2];
	__u64 cgroups;
};

struct task_slot {
	__u64 serial;
	struct task_key key;
};

#define MAX_VALUES 6
#define ROW_COUNT 48

/* The previous values of one kind of record. */
struct row {
	__u64 serial;
	__u64 values[MAX_VALUES];
};

/* One writer's state. Readers use only `drops`. */
struct lane {
	struct drops drops;
	__u32 busy;
	__u32 chunk;
	__u32 slab;
	__u32 start; /* of the chunk; this and the next two are offsets in the slab */
	__u32 position;
	__u32 end;
	__u64 generation; /* of the chunk, shifted as in its state */
	__u64 sequence;
	__u64 time;
	/* A row or task slot with another serial was last used in an earlier chunk. */
	__u64 serial;
	__u32 current_slot;
	__u32 context;
	__u64 preempt_count_address;
	struct row rows[ROW_COUNT];
	struct task_slot tasks[];
};

struct pool_state {
	__u64 head;	/* tickets taken */
	__u64 finished; /* tickets whose chunk has been counted as overwritten */
	__u64 limit;	/* the first ticket that a pool which stops when full refuses */
} CACHE_LINE_ALIGNED;

struct event_config {
	/* Bit (control.generation & 1) is set if the event is attached. */
	__u8 banks;
	/* A link is torn down some time after it is unpinned; its cookie then has an old epoch. */
	__u8 epoch;
	/* How the generic program copies the tracepoint's record. */
	__u16 fixed_size;
	__u16 last_dynamic; /* offset of the last variable field's descriptor, or 0 */
	__u16 dynamic_base; /* what that descriptor's offset counts from */
	/* Its subject: where that record has tids, or 0, and whether the current task counts. */
	__u16 subject_tids[2];
	__u16 subject_is_current;
	/* Slots of the filters map plus one, or 0. */
	__u16 filter;
	__u16 stacks_filter;
	__u16 reserved[7];
};

#define EVENT_COOKIE(type, epoch) ((type) | (__u64)(epoch) << 16)
/* The upper half of a cookie says what to record with the event. */
#define CAPTURE_KERNEL_STACK (1ULL << 32)
#define CAPTURE_USER_STACK (1ULL << 33)
#define CAPTURE_BRANCHES (1ULL << 34)

/* What the pinned clock program tells its caller. */
struct clock_reading {
	__u64 now;
	__u64 ids; /* the caller's tgid << 32 | tid, in the initial PID namespace */
};

enum syscall_phase {
	SYSCALL_ENTER,
	SYSCALL_EXIT,
	SYSCALL_PHASES,
};

#define SYSCALL_SLOTS 512

/* So that CPUs which drop the same event do not all fight over one cache line. */
#define DROP_SHARDS 8

struct control {
	/* These two keep their place in every version. */
	__u64 magic;
	__u32 version;
	/* 0 until the first attach is complete. Raising it commits a change of events. */
	__u32 generation;
	__u32 paused;
	/* Set by the first writer that finds no room, so that all CPUs stop at the same time. */
	__u32 full[POOL_COUNT];
	__u32 reserved[7];
	/* The time of the last drain mark for which a buffer that stops when full was given room.
	 */
	__u64 room_made_for;
	struct geometry geometry;

	struct pool_state pools[POOL_COUNT];
	struct event_config events[MAX_EVENTS];
	/* The type of each syscalls:* event plus one, by syscall number. */
	__u16 syscall_types[SYSCALL_PHASES][SYSCALL_SLOTS];
	__u64 overwritten[TYPE_LIMIT] CACHE_LINE_ALIGNED;
	__u64 dropped[DROP_SHARDS][TYPE_LIMIT] CACHE_LINE_ALIGNED;
	struct trigger_state trigger CACHE_LINE_ALIGNED;
};
