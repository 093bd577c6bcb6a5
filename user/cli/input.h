/* SPDX-License-Identifier: GPL-2.0 */
/* The options that show, report, top and drain share, and the stream that they describe. */
#pragma once

#include "cli/command.h"
#include "stream/stream.h"

struct input {
	char *path; /* -i: a perf.data instead of the pinned trace */
	char *symfs;
	struct selection selection;
};

extern struct input input;
extern const GOptionEntry input_options[];

/* Opens the file given by -i, or else all that the pinned trace holds now. */
int input_open(const struct arguments *arguments, enum stream_mode mode, struct stream **ret);
/* Narrows a source that the caller opened. Takes it over, also when it fails. */
int input_select(struct source *source, enum stream_mode mode, struct stream **ret);

/* Whether only a part of the time is selected, so that copying a whole buffer would be waste. */
bool input_is_short(void);
