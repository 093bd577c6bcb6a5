/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A compiled filter, and the one evaluator that the BPF programs and user space share. A BPF
 * program includes platform.h first. Filters are pinned: the layout is
 * part of a trace's format.
 */
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#include <string.h>
#endif

/* Powers of two, so that a mask proves an index to the verifier. */
#define FILTER_TESTS_MAX 64
#define FILTER_TOKENS_MAX 512
#define FILTER_CLASSES_MAX 8

/* Bounds the time that a glob may backtrack. An event that is undecided by then matches. */
#define FILTER_STEPS_MAX (1 << 18)

/* Where a test leads, if not to another. */
#define FILTER_REJECT FILTER_TESTS_MAX
#define FILTER_ACCEPT (FILTER_TESTS_MAX + 1)

enum filter_source {
	FILTER_FIELD,
	FILTER_DATA_LOC,
	FILTER_REL_LOC,
	FILTER_TID,
	FILTER_CPU,
	FILTER_COMM,
};

enum filter_operation {
	FILTER_EQUAL,
	FILTER_BELOW,
	FILTER_ABOVE,
	FILTER_ANY_BIT,
	FILTER_PATTERN, /* a string, against the tokens from index `value` on */
};

/* Tokens below 256 stand for that byte, and 0 ends a pattern. */
#define FILTER_ANY_BYTE 256
#define FILTER_ANY_TEXT 257
#define FILTER_FIRST_CLASS 512

struct filter_test {
	__u64 value;
	__u16 offset;
	__u16 size;
	__u8 source : 7;
	__u8 is_signed : 1;
	__u8 operation;
	__u8 if_true;
	__u8 if_false;
};

struct filter {
	__u32 first; /* the test to begin with */
	__u32 reserved;
	struct filter_test tests[FILTER_TESTS_MAX];
	__u16 tokens[FILTER_TOKENS_MAX];
	__u8 classes[FILTER_CLASSES_MAX][256 / 8];
};

struct filter_input {
	const void *record; /* as its format lays it out; the common fields are not read */
	const char *comm;   /* 16 bytes */
	__u32 size;
	__u32 cpu;
	__s32 tid;
};

/* An evaluation in progress. */
struct filter_walk {
	struct filter_input input;
	__u64 window; /* the 8 bytes of the string that hold `at` */
	__u16 start;
	__u16 length;
	__u16 at;
	__u16 token;
	/* Where to go on when a match fails after a '*'; `retry_token` is 0 before the first. */
	__u16 retry_at;
	__u16 retry_token;
	__u16 window_at;
	__u8 test;
	bool in_string;
};

#define FILTER_INLINE static inline __attribute__((always_inline))
#define FILTER_NO_WINDOW 1

/* Little-endian. Bytes past the end of the input read as 0. */
FILTER_INLINE __u64 filter_load(struct filter_walk *walk, bool from_comm, __u32 offset)
{
	const char *base = from_comm ? walk->input.comm : (const char *)walk->input.record;

#ifdef __bpf__
	if (settings.can_cast)
		walk->window = *as_words(base + offset);
	else
		bpf_probe_read_kernel(&walk->window, sizeof(walk->window), base + offset);
#else
	__u32 size = from_comm ? 16 : walk->input.size;

	walk->window = 0;
	if (offset + sizeof(walk->window) <= size)
		memcpy(&walk->window, base + offset, sizeof(walk->window));
	else if (offset < size)
		memcpy(&walk->window, base + offset, size - offset);
#endif
	return walk->window;
}

FILTER_INLINE bool filter_compare(const struct filter_test *test, struct filter_walk *walk)
{
	__u32 unused_bits = (64 - 8 * test->size) & 63;
	__u64 number, bias = (__u64)test->is_signed << 63;

	if (test->source == FILTER_TID)
		number = walk->input.tid;
	else if (test->source == FILTER_CPU)
		number = walk->input.cpu;
	else
		number = filter_load(walk, false, test->offset);
	number <<= unused_bits;
	number = test->is_signed ? (__u64)((__s64)number >> unused_bits) : number >> unused_bits;

	switch (test->operation) {
	case FILTER_EQUAL:
		return number == test->value;
	case FILTER_BELOW:
		return (number ^ bias) < (test->value ^ bias);
	case FILTER_ABOVE:
		return (number ^ bias) > (test->value ^ bias);
	default:
		return number & test->value;
	}
}

FILTER_INLINE void filter_begin_string(const struct filter_test *test, struct filter_walk *walk)
{
	walk->start = test->offset;
	walk->length = test->size;
	if (test->source == FILTER_DATA_LOC || test->source == FILTER_REL_LOC) {
		__u32 location = filter_load(walk, false, test->offset);

		walk->start = location;
		walk->length = location >> 16;
		if (test->source == FILTER_REL_LOC)
			walk->start += test->offset + sizeof(location);
	}
	walk->at = 0;
	walk->token = test->value;
	walk->retry_token = 0;
	walk->window_at = FILTER_NO_WINDOW;
	walk->in_string = true;
}

FILTER_INLINE __u8 filter_next_byte(const struct filter_test *test, struct filter_walk *walk)
{
	__u16 window_at = walk->at & ~7;

	if (walk->at >= walk->length)
		return 0;
	if (walk->window_at != window_at) {
		walk->window_at = window_at;
		filter_load(walk, test->source == FILTER_COMM, walk->start + window_at);
	}
	return walk->window >> (walk->at & 7) * 8;
}

FILTER_INLINE bool filter_token_takes(const struct filter *filter, __u32 token, __u8 byte)
{
	if (token >= FILTER_FIRST_CLASS)
		return filter->classes[token & (FILTER_CLASSES_MAX - 1)][byte / 8] >> byte % 8 & 1;
	return token == byte || token == FILTER_ANY_BYTE;
}

/* One token or byte of a glob. Gives 1 for a match, 0 for none, and -1 to go on. */
FILTER_INLINE int filter_match_step(const struct filter *filter, const struct filter_test *test,
				    struct filter_walk *walk)
{
	__u32 token = filter->tokens[walk->token & (FILTER_TOKENS_MAX - 1)];
	__u8 byte;

	if (token == FILTER_ANY_TEXT) {
		walk->retry_token = ++walk->token;
		walk->retry_at = walk->at;
		return filter->tokens[walk->token & (FILTER_TOKENS_MAX - 1)] ? -1 : 1;
	}
	byte = filter_next_byte(test, walk);
	if (!byte)
		return !token;
	if (filter_token_takes(filter, token, byte)) {
		walk->token++;
		walk->at++;
		return -1;
	}
	if (!walk->retry_token)
		return 0;
	walk->token = walk->retry_token;
	walk->at = ++walk->retry_at;
	return -1;
}

FILTER_INLINE const struct filter_test *filter_test_at(const struct filter *filter,
						       const struct filter_walk *walk)
{
	return &filter->tests[walk->test & (FILTER_TESTS_MAX - 1)];
}

/* This and the next give true once the walk has a verdict. */
FILTER_INLINE bool filter_advance(const struct filter_test *test, struct filter_walk *walk,
				  bool holds)
{
	walk->test = holds ? test->if_true : test->if_false;
	return walk->test >= FILTER_TESTS_MAX;
}

FILTER_INLINE bool filter_step(const struct filter *filter, struct filter_walk *walk)
{
	const struct filter_test *test = filter_test_at(filter, walk);
	int result;

	if (test->operation != FILTER_PATTERN)
		return filter_advance(test, walk, filter_compare(test, walk));
	if (!walk->in_string)
		filter_begin_string(test, walk);
	result = filter_match_step(filter, test, walk);
	if (result < 0)
		return false;
	walk->in_string = false;
	return filter_advance(test, walk, result);
}

#ifdef __bpf__
#define FILTER_QUICK_STEPS 4

struct filter_loop {
	const struct filter *filter;
	struct filter_walk *walk;
};

static long filter_loop_step(__u32 index, void *context)
{
	struct filter_loop *loop = context;

	return filter_step(loop->filter, loop->walk);
}

/*
 * Global, so that it is verified once, and with a walk of unknown contents: no kernel then has to
 * follow the loop's state from step to step, nor can mistake the first step for all.
 */
__noinline int filter_run(const struct filter *filter, struct filter_walk *walk)
{
	struct filter_loop loop = { filter, walk };

	if (!filter || !walk)
		return 0;
	/* Each turn of bpf_loop() is a call, and most filters are a few comparisons of numbers. */
	for (int i = 0; i < FILTER_QUICK_STEPS; i++) {
		const struct filter_test *test = filter_test_at(filter, walk);

		if (test->operation == FILTER_PATTERN)
			break;
		if (filter_advance(test, walk, filter_compare(test, walk)))
			return 0;
	}
	bpf_loop(FILTER_STEPS_MAX, filter_loop_step, &loop, 0);
	return 0;
}
#else
static inline void filter_run(const struct filter *filter, struct filter_walk *walk)
{
	for (int i = 0; i < FILTER_STEPS_MAX && !filter_step(filter, walk); i++)
		;
}
#endif

FILTER_INLINE bool filter__matches(const struct filter *filter, const struct filter_input *input)
{
	struct filter_walk walk = { .input = *input, .test = filter->first };

	filter_run(filter, &walk);
	return walk.test != FILTER_REJECT;
}
