// SPDX-License-Identifier: GPL-2.0
#include "base/text.h"
#include "output/json_add.h"

void json_add_number(json_object *object, const char *key, u64 number)
{
	json_object_object_add(object, key, json_object_new_uint64(number));
}

void json_add_flag(json_object *object, const char *key, bool flag)
{
	json_object_object_add(object, key, json_object_new_boolean(flag));
}

void json_add_text(json_object *object, const char *key, const char *text)
{
	g_autofree char *printable = text ? text_printable(text) : NULL;

	json_object_object_add(object, key, text ? json_object_new_string(printable) : NULL);
}

json_object *json_add_object(json_object *object, const char *key)
{
	json_object *member = json_object_new_object();

	json_object_object_add(object, key, member);
	return member;
}

json_object *json_add_array(json_object *object, const char *key)
{
	json_object *member = json_object_new_array();

	json_object_object_add(object, key, member);
	return member;
}
