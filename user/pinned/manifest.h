/* SPDX-License-Identifier: GPL-2.0 */
/* What a trace says of itself, so that a later process needs only its name. */
#pragma once

#include <linux/perf_event.h>

#include "pinned/document.h"

/* What the expanders need to know of the kernel that recorded. Numbers are those of its enums. */
struct dialect {
	u8 preflush_bit, fua_bit, readahead_bit, sync_bit, meta_bit, atomic_bit;
	u8 zone_append, zone_open, zone_close, zone_finish, zone_reset, zone_reset_all;
	u8 has_zone_resource_status;
	u8 counts_classic_skips;
	u8 names_write_zeroes;
	u8 reserved[17];
};

/* An event keeps its place when it is detached, since its records stay readable. */
struct manifest_event {
	u32 type; /* its position in the manifest */
	char *name;
	char *format; /* as tracefs had it at attach; NULL for a sampled event */
	char *filter;
	bool stacks;
	char *stacks_filter;
	char *leader; /* of its counter group; NULL for none, or for the leader itself */
	struct perf_event_attr attr;
	u64 sample_type; /* of all the ways in which it has been attached */
	u32 kind;	 /* enum record_kind: how it is recorded now */
	u32 fast_kind;	 /* of any fast-path records that it has had, or 0 */
	u32 syscall;	 /* the number of a syscalls:* event with a fast_kind */
	bool attached;
	s64 skipped_earlier; /* by programs that have been detached; -1 if unknown */
};

/* A --stop-on, or one event of a --stop-on that names several. */
struct manifest_condition {
	char *text; /* as typed */
	u32 kind;   /* enum trigger_kind */
	u64 threshold;
	u32 selector; /* as in struct condition */
	char *event;  /* NULL for a wait */
	char *filter;
	u16 filter_slot;
};

struct manifest {
	u64 size;
	u64 tracking_size;
	u64 created;	 /* on the trace's clock, CLOCK_BOOTTIME */
	s64 wall_offset; /* from that clock to the wall clock, at that time */
	char *user;
	char *memory_cgroup; /* that the maps are charged to */
	char *header_page;
	char *printk_formats;
	/* Each is NULL if the scope has no such criterion. The command is without its arguments. */
	char *scope_pids;
	char *scope_comms;
	char *scope_cgroups;
	char *scope_cpus;
	char *scope_command;
	GPtrArray *conditions; /* of struct manifest_condition */
	u64 post_trigger;
	u64 duration; /* 0 for no limit */
	struct dialect dialect;
	GPtrArray *events; /* of struct manifest_event */
};

extern const struct schema manifest_schema;
extern const struct schema manifest_event_schema;
extern const struct schema manifest_condition_schema;

void manifest__free(struct manifest *manifest);
DEFINE_OWNED(manifest)

int manifest__check(const struct manifest *manifest);
/* Before parsing them: a damaged one could crash the parser. It costs a fork. */
int manifest__try_formats(const struct manifest *manifest);
/* The latest event of that name, or NULL. */
struct manifest_event *manifest__find(const struct manifest *manifest, const char *name);
/* False for one that is detached. */
bool manifest_event__is_on_fast_path(const struct manifest_event *event);
/* "fast", "generic" or "sampled". */
const char *manifest_event__path(const struct manifest_event *event);
