// SPDX-License-Identifier: GPL-2.0
#include "output/page_data.h"

#include "base/text.h"
#include "output/append.h"

struct time_axis time_axis__of(const struct pass *pass)
{
	u64 from, until;

	stream__span(pass__stream(pass), &from, &until);
	return (struct time_axis){ from, until > from ? until - from : 1 };
}

void json_list__add(GString *out, u64 number)
{
	append_unsigned(out, number);
	append_char(out, ',');
}

void json_list__end(GString *out, const char *what_follows)
{
	out->len -= out->str[out->len - 1] == ',';
	append_char(out, ']');
	append_string(out, what_follows);
}

void append_json_text(GString *out, const char *text)
{
	g_autofree char *printable = text_printable(text);

	append_json_string(out, printable, strlen(printable));
}

struct numbering *numbering__new(void)
{
	struct numbering *numbering = g_new(struct numbering, 1);

	numbering->numbers = g_hash_table_new(NULL, NULL);
	numbering->items = g_ptr_array_new();
	return numbering;
}

void numbering__free(struct numbering *numbering)
{
	if (!numbering)
		return;
	g_hash_table_unref(numbering->numbers);
	g_ptr_array_unref(numbering->items);
	g_free(numbering);
}

u32 numbering__of(struct numbering *numbering, const void *item)
{
	void *number;

	if (g_hash_table_lookup_extended(numbering->numbers, item, NULL, &number))
		return GPOINTER_TO_UINT(number);
	g_hash_table_insert(numbering->numbers, (void *)item,
			    GUINT_TO_POINTER(numbering->items->len));
	g_ptr_array_add(numbering->items, (void *)item);
	return numbering->items->len - 1;
}
