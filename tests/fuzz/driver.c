// SPDX-License-Identifier: GPL-2.0
/* Connects a target to libFuzzer. Seeds are made at the start, so that none is kept in git. */
#include <stdint.h>

#include "fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
const char *__lsan_default_suppressions(void);
const char *__lsan_default_options(void);

static const char *corpus;

void add_seed(const void *bytes, size_t size)
{
	static unsigned count;
	g_autofree char *path = g_strdup_printf("%s/seed-%u", corpus, count++);
	g_autoptr(GError) error = NULL;

	if (!g_file_set_contents(path, bytes, (gssize)size, &error))
		g_error("%s", error->message);
}

/* The last argument is the corpus, or else an input to try again. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
	corpus = (*argv)[*argc - 1];
	if (g_file_test(corpus, G_FILE_TEST_IS_DIR))
		make_seeds();
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *copy = g_malloc(size + 1);

	*(char *)mempcpy(copy, data, size) = 0;
	try_input(copy, size);
	return 0;
}

/* Its parser drops a token on most ways out of a malformed format. */
const char *__lsan_default_suppressions(void)
{
	return "leak:libtraceevent.so";
}

const char *__lsan_default_options(void)
{
	return "print_suppressions=0";
}
