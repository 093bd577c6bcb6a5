// SPDX-License-Identifier: GPL-2.0
#include "perfdata/own.h"

#define OWN_MAGIC 0x70667062 /* "bpfp" */
#define MAX_BODY_SIZE (sizeof(struct own_record) - offsetof(struct own_record, id))

struct prefix {
	u32 magic;
	u16 kind;
	u16 body_size;
};

int own_record__read(const struct perf_event_header *record, struct own_record *ret)
{
	struct cursor cursor = cursor__over_body(record);
	struct prefix prefix;

	cursor__copy(&cursor, &prefix, sizeof(prefix));
	if (record->type != PERF_RECORD_EVENT_TYPE || prefix.magic != OWN_MAGIC)
		return 0;
	ret->kind = prefix.kind;
	cursor__copy_resized(&cursor, prefix.body_size, &ret->id, MAX_BODY_SIZE);
	ret->text = cursor__string(&cursor);
	return cursor.overrun ? fail_damaged("a bpfpersist record ends too soon") : 1;
}

void own_record__write(GString *out, enum own_kind kind, const void *body, size_t size,
		       const char *text)
{
	static const u8 zeros[OWN_RECORD_SIZE];
	struct {
		struct prefix prefix;
		u8 body[MAX_BODY_SIZE];
	} whole = { .prefix = { OWN_MAGIC, kind, size } };
	struct record_parts parts = {
		.type = PERF_RECORD_EVENT_TYPE,
		.body = &whole,
		.body_size = sizeof(whole.prefix) + size,
		.text = text ?: "",
		.trailer = zeros,
	};
	size_t total = sizeof(struct perf_event_header) + parts.body_size + strlen(parts.text) + 1;

	if (size)
		memcpy(whole.body, body, size);
	if (total < OWN_RECORD_SIZE)
		parts.trailer_size = OWN_RECORD_SIZE - round_up(total, sizeof(u64));
	append_record(out, &parts);
}
