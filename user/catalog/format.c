// SPDX-License-Identifier: GPL-2.0
#include "catalog/format.h"

int format_parse(struct tep_handle *tep, const char *name, const char *text, struct tep_event **ret)
{
	g_autofree char *system = g_strndup(name, strcspn(name, ":"));

	*ret = NULL;
	if (!text)
		return 0;
	/* A print format that libtraceevent rejects still leaves the fields usable. */
	tep_parse_format(tep, ret, text, strlen(text), system);
	return *ret ? 0 : fail(EINVAL, "the format of %s cannot be parsed", name);
}

int format_id(const char *name, const char *text, u64 *ret)
{
	const char *id = strstr(text, "\nID: ");

	if (!id)
		return fail(EINVAL, "the format of %s has no id", name);
	*ret = g_ascii_strtoull(id + strlen("\nID: "), NULL, 10);
	return 0;
}
