/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Our own records, for what perf.data has no place for. They travel as PERF_RECORD_EVENT_TYPE,
 * which perf no longer writes and skips in both layouts. Each has a kind, a body and a text.
 *
 * Readers skip kinds that they do not know, and a body may grow at its end: missing bytes read as
 * zeros. OWN_VERSION changes only when that is not enough.
 */
#pragma once

#include "perfdata/bytes.h"

#define OWN_VERSION 1
/* Of every own record at least, as perf 7 demands of the type; and of OWN_END exactly. */
#define OWN_RECORD_SIZE 80
#define OWN_MAX_TEXT (63 * KIB)

enum own_kind {
	OWN_BEGIN = 1, /* the first record of the data */
	OWN_TASK,      /* a thread, before the first event that shows it so */
	OWN_EVENT,     /* any event but a sample; the text is its path */
	/* The summary, which follows the last event: */
	OWN_TRACE,   /* the text is its name */
	OWN_TYPE,    /* likewise */
	OWN_NOTE,    /* a mark or a trigger */
	OWN_CGROUP,  /* the body is a u64 id, the text the path */
	OWN_DEVICE,  /* the body is a u64 dev_t, the text the name */
	OWN_KERNEL,  /* the body is a struct own_mapping of the kernel or a module */
	OWN_SYMBOLS, /* the text is whole lines of kernel symbols */
	OWN_END,     /* the last record of the data */
	OWN_SCOPE,   /* in the summary; the text is the options that the trace was limited by */
};

struct own_begin {
	u32 version;
};

struct own_task {
	s32 pid;
	s32 tid;
	char comm[16];
	u64 cgroup;
	u64 cpu; /* tells the idle tasks apart */
};

struct own_mapping {
	u64 start;
	u64 length;
	u64 file_offset;
	u64 inode;
	u32 major;
	u32 minor;
	u32 build_id_size;
	u8 build_id[PERF_BUILD_ID_SIZE];
};

enum own_event_kind {
	OWN_EVENT_GAP = 1,
	OWN_EVENT_FORK,
	OWN_EVENT_EXEC,
	OWN_EVENT_EXIT,
	OWN_EVENT_MAPPING,
};

/* Tasks are named by tid, and described by the OWN_TASK before. */
struct own_event {
	u32 kind;
	u32 cpu;
	u64 time;
	s32 tid;
	s32 child_tid;
	s64 value; /* how many were lost, or the wait status */
	/* Only a mapping has this part. */
	struct own_mapping mapping;
};

struct own_counts {
	u64 fired;
	u64 held;
	u64 overwritten;
	u64 dropped;
	u64 lost;
	s64 skipped;
};

struct own_trace {
	u64 first_time;
	u64 last_time;
	u64 complete_from;
	u64 complete_until;
	struct own_counts tracking;
	u32 page_size;
	s32 clock_id;
	u64 lacks_cpus;
	u64 stand_in_ip; /* a sample with this ip has none */
};

struct own_type {
	u64 id;
	u64 sample_type; /* as recorded; the attr's may have more, for perf's sake */
	struct own_counts counts;
};

struct own_note {
	u64 time;
	u64 value;
	u64 is_trigger;
	struct own_task task;
};

struct own_end {
	u64 summary_size; /* the bytes of the summary before this record */
};

/* A record taken apart. */
struct own_record {
	enum own_kind kind;
	const char *text;
	union {
		struct own_begin begin;
		struct own_task task;
		struct own_event event;
		struct own_trace trace;
		struct own_type type;
		struct own_note note;
		struct own_mapping mapping;
		struct own_end end;
		u64 id;
	};
};

/* Gives 1, 0 if the record is not one of ours, or an error. */
int own_record__read(const struct perf_event_header *record, struct own_record *ret);
/* `text` may be NULL. */
void own_record__write(GString *out, enum own_kind kind, const void *body, size_t size,
		       const char *text);
