/* SPDX-License-Identifier: GPL-2.0 */
/* All that is known of a trace before its first event is read. */
#pragma once

#include "stream/event.h"

/*
 * Marks and fired triggers are samples of two tracepoints of our own, so that perf prints them
 * too. A mark has the field `text`; a trigger has `text`, `value` (ns), `pid` and `comm`.
 */
#define MARK_EVENT "bpfpersist:mark"
#define TRIGGER_EVENT "bpfpersist:trigger"

/* A mark or a fired trigger, known up front so that a selection can refer to it. */
struct note {
	u64 time;
	char *text; /* the mark, or the trigger as the user wrote it */
	bool is_trigger;
	u64 value;	  /* the duration that fired the trigger in ns, or 0 */
	struct task task; /* who made the mark, or whom the trigger fired for */
	u32 cpu;	  /* a file has it only in the note's sample */
};

struct trace_info {
	char *name;
	char *host;
	char *kernel_release;
	char *scope; /* as attach took it: "--pid 1 --cpu 0"; NULL for the whole machine */
	char *arch;  /* as uname -m prints it */
	u32 possible_cpus;
	u32 online_cpus;
	u32 page_size;
	bool lacks_cpus; /* perf record was not asked for them, so every event has CPU 0 */

	int clock_id;
	bool has_wall_clock;
	s64 wall_offset; /* add to an event's time for ns since 1970 */

	u64 first_time; /* of the samples; both 0 if there are none */
	u64 last_time;
	/* No CPU lost an event between these two times. */
	u64 complete_from;
	u64 complete_until;

	struct kallsyms *kallsyms;
	struct tep_handle *tep;
	char *header_page;    /* tracefs events/header_page */
	char *printk_formats; /* tracefs printk_formats */
	GPtrArray *types;     /* of struct event_type */
	struct event_counts tracking;
	GPtrArray *notes;    /* of struct note, in time order */
	GHashTable *cgroups; /* u64 *id to path */
	GHashTable *devices; /* GUINT_TO_POINTER(dev_t) to name; see devices.h */
	/* The events are those of the running kernel since its last boot. */
	bool is_live;
	s32 reader_pid; /* if live: this process, as the events name it */
};

struct trace_info *trace_info__new(void);
void trace_info__free(struct trace_info *info);
DEFINE_OWNED(trace_info)

/* Copies its arguments. `format_text` is NULL for a sampled event. */
int trace_info__add_type(struct trace_info *info, const char *name, const char *format_text,
			 const struct perf_event_attr *attr, struct event_type **ret);
const struct event_type *trace_info__find_type(const struct trace_info *info, const char *name);

void trace_info__add_note(struct trace_info *info, const struct note *note);
void trace_info__add_cgroup(struct trace_info *info, u64 id, const char *path);
/* NULL if unknown. */
const char *trace_info__cgroup_path(const struct trace_info *info, u64 id);
