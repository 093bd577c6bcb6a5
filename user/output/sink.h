/* SPDX-License-Identifier: GPL-2.0 */
/* Writes in a thread of its own, so that the next buffer fills while the last goes out. */
#pragma once

#include "base/base.h"

/* A buffer is worth sending from this length on, and has room for SINK_SLACK more. */
#define SINK_BUFFER_SIZE (512 * KIB)
#define SINK_SLACK (128 * KIB)

struct sink {
	GString *buffer; /* append here */
	u64 sent;	 /* bytes before `buffer` */
	/* The rest is private. */
	int fd;
	int error;
	GAsyncQueue *full;
	GAsyncQueue *empty;
	GThread *thread;
};

int sink__new(int fd, struct sink **ret);
/* Leaves what is still in `buffer` unwritten. */
void sink__free(struct sink *sink);
DEFINE_OWNED(sink)

/* Replaces `buffer` with an empty one. May give the error of an earlier write. */
int sink__send(struct sink *sink);
/* Sends, and waits until all is written. Only sink__free() may follow. */
int sink__finish(struct sink *sink);
