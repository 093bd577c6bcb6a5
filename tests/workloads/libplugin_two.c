// SPDX-License-Identifier: GPL-2.0
#include "probe.h"

static DISTINCT void inside_two(long tag)
{
	probe(tag);
}

/* More code than the other has, so that the two overlap and yet start apart. */
__asm__(".text; .fill 4096, 1, 0");

void (*const entry)(long tag) = inside_two;
