/* SPDX-License-Identifier: GPL-2.0 */
/* The events of the fast path, and how their compact records become the kernel's own layout. */
#pragma once

#include "pinned/decode.h"
#include "pinned/manifest.h"

struct tep_event;

#define MAX_FAST_FIELDS 10
/* The furthest that a fast-path event's fields may reach, with room to spare for its strings. */
#define MAX_FAST_FIXED_SIZE 256
/* Of any expanded record. */
#define MAX_RAW_SIZE (MAX_BYTES + 64)

/* Where this kernel has a field. A size of 0 if it lacks it. */
struct place {
	u16 offset;
	u16 size;
	bool is_dynamic;
};

/* One record on its way to the kernel's layout. */
struct expansion {
	const struct record *record;
	const struct dialect *dialect;
	const struct place *places; /* in the order of fast_event.fields */
	u8 *raw;		    /* zeroed up to `size` */
	u32 size;
};

struct fast_event {
	const char *name; /* a glob for syscalls:* */
	enum record_kind kind;
	const char *program;
	/* All that we can fill. An event with any other field takes the generic path. */
	const char *fields[MAX_FAST_FIELDS];
	void (*expand)(struct expansion *expansion);
};

/* NULL if the event cannot take the fast path on the kernel of this format. */
const struct fast_event *fast_event__find(const struct tep_event *format);
const struct fast_event *fast_event__of_kind(enum record_kind kind);
/* -1 unless it is a syscalls:* event that we know. */
int fast_event__syscall_number(const struct fast_event *fast, const struct tep_event *format);
/* False if the format has a field that we cannot fill. */
bool fast_event__locate(const struct fast_event *fast, const struct tep_event *format,
			struct place places[MAX_FAST_FIELDS]);
