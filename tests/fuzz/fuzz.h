/* SPDX-License-Identifier: GPL-2.0 */
/* Each tests/fuzz/fuzz_NAME.c defines the first two functions. */
#pragma once

#include "base/base.h"

/* Calls add_seed() for each input to start from. */
void make_seeds(void);
/* A NUL follows the bytes, so they serve as text too. Must not crash, hang or leak. */
void try_input(const char *bytes, size_t size);

void add_seed(const void *bytes, size_t size);

static inline void add_text_seeds(const char *const *texts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		add_seed(texts[i], strlen(texts[i]));
}
