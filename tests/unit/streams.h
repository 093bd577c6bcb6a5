/* SPDX-License-Identifier: GPL-2.0 */
/* Ways to save streams and to compare them. */
#pragma once

#include "script.h"

/* Takes over the source. NULL for no selection. Aborts if the selection fails. */
struct stream *stream_of(struct source *source, const struct selection *selection);
/* Reads the stream to its end, and appends all that it tells. */
int stream__describe(struct stream *stream, GString *out);
/* The stream as a perf.data in the file or the pipe layout. Frees the stream. */
GBytes *stream__save(struct stream *stream, bool as_pipe);
/* saved_source__open() for bytes in memory. */
int open_bytes(const void *bytes, size_t size, struct source **ret);
