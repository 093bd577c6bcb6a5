/* SPDX-License-Identifier: GPL-2.0 */
/* The grammar of specs: "io,-block:block_rq_insert cpu-clock/freq=99/ {cycles,branches}:u". */
#pragma once

#include "base/base.h"

#define SPEC_NAME_MAX 255

enum stack_part {
	STACK_KERNEL = 1,
	STACK_USER = 2,
	STACK_BOTH = STACK_KERNEL | STACK_USER,
};

/* perf's terms and modifiers. Zero stands for one that was not given. */
struct terms {
	u64 frequency;
	u64 period;
	u8 stacks; /* enum stack_part */
	u8 precise;
	bool user;
	bool kernel;
	bool hypervisor;
	bool guest;
	bool host;
	bool not_idle;
	bool pinned;
	bool exclusive;
};

/* The later rate wins; all else adds up. */
void terms__merge(struct terms *terms, const struct terms *later);
bool terms__need_sampling(const struct terms *terms);

struct item {
	char *name; /* a group, an event or a glob, in lower case */
	bool subtract;
	struct terms terms;
	const struct item *leader; /* the first item in its braces, unless it is that one */
};

GPtrArray *items_new(void);
/* Appends the items in `text`. */
int items_parse(const char *text, GPtrArray *items);
