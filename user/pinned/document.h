/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A struct as pinned JSON text, by a table of its members. A key that the text lacks reads as
 * zero, so a later release can add members without a new format version.
 */
#pragma once

#include "pinned/pins.h"

enum member_kind {
	MEMBER_NUMBER, /* an integer or bool of up to 8 bytes */
	MEMBER_STRING, /* char *, or NULL */
	MEMBER_BYTES,  /* in place, as base64 */
	MEMBER_LIST,   /* GPtrArray * of structs, each described by `items` */
};

struct schema;

struct schema_member {
	const char *key;
	enum member_kind kind;
	size_t offset;
	size_t size;
	const struct schema *items;
};

#define MEMBER_OF(type, name, member_kind, ...) \
	{ #name, member_kind, offsetof(type, name), sizeof(((type *)0)->name), __VA_ARGS__ }
#define NUMBER_MEMBER(type, name) MEMBER_OF(type, name, MEMBER_NUMBER, NULL)
#define STRING_MEMBER(type, name) MEMBER_OF(type, name, MEMBER_STRING, NULL)
#define BYTES_MEMBER(type, name) MEMBER_OF(type, name, MEMBER_BYTES, NULL)
#define LIST_MEMBER(type, name, schema) MEMBER_OF(type, name, MEMBER_LIST, schema)

struct schema {
	size_t size;
	const struct schema_member *members; /* ends with a NULL key */
};

/* All zeros, and lists that are empty. The lists own their items through document_free(). */
void *document_new(const struct schema *schema);
void document_free(const struct schema *schema, void *document);

int document_parse(const struct schema *schema, const char *text, size_t size, void **ret);
int document_load(const struct pins *pins, const char *pin, const struct schema *schema,
		  void **ret);
int document_store(const struct pins *pins, const char *pin, const struct schema *schema,
		   const void *document);
