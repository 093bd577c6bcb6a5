/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Work that is ordered before its result is needed, again and again. A thread of a pool does it
 * meanwhile; if none has begun, whoever collects it does. So the result never depends on threads.
 */
#pragma once

#include "base/threads.h"

struct errand {
	int (*run)(void *state);
	void *state;
	/* The rest is private, and starts as zeros. */
	GMutex lock;
	bool is_due;
	int result;
	char *message;
};

/* NULL if threads cannot be had. Free it with thread_pool_stop(), before its errands. */
GThreadPool *errand_pool_start(u32 threads);

/* `pool` may be NULL. Until the errand is collected, what it touches is its own. */
void errand__order(struct errand *errand, GThreadPool *pool);
/* Gives what the last run gave, with its message if that is an error. */
int errand__collect(struct errand *errand);
void errand__clear(struct errand *errand);
