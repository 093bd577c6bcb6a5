// SPDX-License-Identifier: GPL-2.0
#include "pinned/document.h"

#include <json.h>

#include "pinned/map.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_tokener, json_tokener_free)

/* A number's low bytes are copied as its first ones. */
static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define for_each_member(member, schema) \
	for (const struct schema_member *member = (schema)->members; member->key; member++)

void *document_new(const struct schema *schema)
{
	char *document = g_malloc0(schema->size);

	for_each_member(member, schema)
		if (member->kind == MEMBER_LIST)
			*(GPtrArray **)(document + member->offset) = g_ptr_array_new();
	return document;
}

void document_free(const struct schema *schema, void *document)
{
	if (!document)
		return;
	for_each_member(member, schema) {
		void *place = (char *)document + member->offset;

		if (member->kind == MEMBER_STRING)
			g_free(*(char **)place);
		if (member->kind != MEMBER_LIST)
			continue;
		for_each_item(void, item, *(GPtrArray **)place)
			document_free(member->items, item);
		g_ptr_array_unref(*(GPtrArray **)place);
	}
	g_free(document);
}

static json_object *to_json(const struct schema *schema, const char *document);

static json_object *member_to_json(const struct schema_member *member, const void *place)
{
	g_autofree char *encoded = NULL;
	json_object *list;
	s64 number = 0;

	switch (member->kind) {
	case MEMBER_NUMBER:
		memcpy(&number, place, member->size);
		return json_object_new_int64(number);
	case MEMBER_STRING:
		return *(char **)place ? json_object_new_string(*(char **)place) : NULL;
	case MEMBER_BYTES:
		encoded = g_base64_encode(place, member->size);
		return json_object_new_string(encoded);
	default:
		list = json_object_new_array();
		for_each_item(char, item, *(GPtrArray **)place)
			json_object_array_add(list, to_json(member->items, item));
		return list;
	}
}

static json_object *to_json(const struct schema *schema, const char *document)
{
	json_object *object = json_object_new_object();

	for_each_member(member, schema)
		json_object_object_add(object, member->key,
				       member_to_json(member, document + member->offset));
	return object;
}

static void *from_json(const struct schema *schema, json_object *object);

static void member_from_json(const struct schema_member *member, json_object *value, void *place)
{
	s64 number = json_object_get_int64(value);
	g_autofree u8 *decoded = NULL;
	size_t size;

	if (member->kind == MEMBER_NUMBER) {
		/* One byte may be a bool, which has only two values. */
		number = member->size == sizeof(bool) ? number != 0 : number;
		memcpy(place, &number, member->size);
	} else if (member->kind == MEMBER_STRING) {
		*(char **)place = g_strdup(json_object_get_string(value));
	} else if (member->kind == MEMBER_BYTES) {
		decoded = g_base64_decode(json_object_get_string(value), &size);
		memcpy(place, decoded, MIN(size, member->size));
	} else if (json_object_is_type(value, json_type_array)) {
		for (size_t i = 0; i < json_object_array_length(value); i++)
			g_ptr_array_add(
				*(GPtrArray **)place,
				from_json(member->items, json_object_array_get_idx(value, i)));
	}
}

static void *from_json(const struct schema *schema, json_object *object)
{
	char *document = document_new(schema);

	for_each_member(member, schema) {
		json_object *value = json_object_object_get(object, member->key);

		if (value)
			member_from_json(member, value, document + member->offset);
	}
	return document;
}

int document_parse(const struct schema *schema, const char *text, size_t size, void **ret)
{
	g_autoptr(json_tokener) tokener = json_tokener_new();
	g_autoptr(json_object) object = json_tokener_parse_ex(tokener, text, MIN(size, G_MAXINT));

	if (!json_object_is_type(object, json_type_object))
		return fail(EBADMSG, "it is not a JSON object");
	*ret = from_json(schema, object);
	return 0;
}

int document_load(const struct pins *pins, const char *pin, const struct schema *schema, void **ret)
{
	OWNED(mapped) struct mapped *blob = NULL;
	int err = mapped__open(pins, pin, 1, &blob);

	if (err)
		return err;
	err = document_parse(schema, blob->base, blob->size, ret);
	return err ? fail_within(err, "%s/%s is damaged", pins->path, pin) : 0;
}

int document_store(const struct pins *pins, const char *pin, const struct schema *schema,
		   const void *document)
{
	g_autoptr(json_object) object = to_json(schema, document);
	const char *text = json_object_to_json_string_ext(object, JSON_C_TO_STRING_PLAIN);

	return blob_store(pins, pin, text, strlen(text) + 1);
}
