/* SPDX-License-Identifier: GPL-2.0 */
/* Adding members to a json-c object. */
#pragma once

#include <json.h>

#include "base/base.h"

void json_add_number(json_object *object, const char *key, u64 number);
void json_add_flag(json_object *object, const char *key, bool flag);
/* Any bytes, made printable. NULL adds null. */
void json_add_text(json_object *object, const char *key, const char *text);
/* These give the new member, which is empty. */
json_object *json_add_object(json_object *object, const char *key);
json_object *json_add_array(json_object *object, const char *key);
