/* SPDX-License-Identifier: GPL-2.0 */
/* Where a drain goes, and knowing that it has arrived. */
#pragma once

#include "base/base.h"

struct destination {
	int fd;
	const char *name; /* for messages */
	char *path;	  /* that the file is to get; NULL if `fd` is written in place */
	char *temporary;  /* its name until then, where it needs one */
};

/* NULL or "-" is stdout. A file of that name is left alone until destination__complete(). */
int destination__open(const char *path, struct destination **ret);
/* Removes a temporary file that was not completed. */
void destination__free(struct destination *destination);
DEFINE_OWNED(destination)

/* With `sync`, returns once the data is on disk, or has been taken out of the pipe. */
int destination__complete(struct destination *destination, bool sync);
