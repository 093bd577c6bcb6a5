/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function that fails returns a negative errno and leaves one line for the user, which the
 * command layer prints. The line belongs to the calling thread.
 */
#pragma once

#include <errno.h>

/* Not a kernel errno: the user asked for something that makes no sense. */
#define EUSAGE 4096

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

void error_set(int code, const char *format, ...) PRINTF_LIKE(2);
void error_prefix(const char *format, ...) PRINTF_LIKE(1);
const char *error_message(void);

/* The errno of a call that has just failed; never 0. */
static inline int last_errno(void)
{
	int code = errno;

	return code > 0 ? code : EIO;
}

/* The test is for analysers, which lose the sign in a negation. */
static inline int as_error(int code)
{
	int err = -code;

	return err < 0 ? err : -EIO;
}

/* Macros, so that compilers and analysers see that the result is negative. */
#define fail(code, ...) (error_set(0, __VA_ARGS__), -(code))
#define fail_usage(...) fail(EUSAGE, __VA_ARGS__)

/* After a call that set errno: the line ends with errno's text. */
#define fail_errno(...)                              \
	({                                           \
		int failed_with = last_errno();      \
		error_set(failed_with, __VA_ARGS__); \
		as_error(failed_with);               \
	})

/* Passes on the error of a callee, with context in front of its line. */
#define fail_within(err, ...) (error_prefix(__VA_ARGS__), (err))
