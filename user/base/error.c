// SPDX-License-Identifier: GPL-2.0
#include "base/error.h"

#include <glib.h>

static thread_local char message[1024];

__attribute__((format(printf, 2, 0))) static void compose(const char *tail, const char *format,
							  va_list args)
{
	g_autofree char *head = g_strdup_vprintf(format, args);
	g_autofree char *line = g_strjoin(": ", head, tail, NULL);

	g_strlcpy(message, line, sizeof(message));
}

void error_set(int code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	compose(code ? g_strerror(code) : NULL, format, args);
	va_end(args);
}

void error_prefix(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	compose(message, format, args);
	va_end(args);
}

const char *error_message(void)
{
	return message;
}
