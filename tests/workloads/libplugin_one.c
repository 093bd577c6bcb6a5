// SPDX-License-Identifier: GPL-2.0
#include "probe.h"

static DISTINCT void inside_one(long tag)
{
	probe(tag);
}

void (*const entry)(long tag) = inside_one;
