/* SPDX-License-Identifier: GPL-2.0 */
/* What the targets for manifests and for chunks share: each varies one and holds the other still.
 */
#pragma once

#include "fuzz.h"
#include "stream/expand.h"

/* It names every field that the fast path can fill. */
static inline void append_fast_format(GString *json, const struct fast_event *fast, u32 id)
{
	u32 offset = COMMON_FIELDS_SIZE;

	g_string_append_printf(json, "name: e\\nID: %u\\nformat:\\n\\n", id + 1);
	for (u32 i = 0; i < MAX_FAST_FIELDS && fast->fields[i]; i++) {
		const char *name = fast->fields[i];
		bool is_text = strstr(name, "comm") || g_str_equal(name, "rwbs");
		u32 size = is_text ? 16 : g_str_equal(name, "args") ? 48 : 4;

		g_string_append_printf(json,
				       "\\tfield:%s %s%s;\\toffset:%u;\\tsize:%u;\\tsigned:0;\\n",
				       g_str_equal(name, "cmd") ? "__data_loc char[]" : "char",
				       name, size > 4 ? "[8]" : "", offset, size);
		offset += size;
	}
	g_string_append(json, "\\nprint fmt: \\\"\\\"\\n");
}

/* A sampled event, and one for each kind of the fast path from `first_kind` on. */
static inline GString *make_manifest_text(u32 first_kind, u32 kind_count)
{
	GString *json = g_string_new("{\"user\":\"\",\"memory_cgroup\":\"\",\"header_page\":\"\","
				     "\"printk_formats\":\"\",\"dialect\":\"AQIDBAUG\","
				     "\"events\":[{\"name\":\"cpu-clock\",\"attr\":\"AQAA\"}");
	u32 type = 1;

	for (u32 kind = first_kind; kind < first_kind + kind_count; kind++) {
		const struct fast_event *fast = fast_event__of_kind(kind);

		if (!fast)
			continue;
		g_string_append_printf(json,
				       ",{\"type\":%u,\"name\":\"%s\",\"kind\":%u,\"fast_kind\":%u,"
				       "\"syscall\":0,\"attr\":\"AgAA\",\"format\":\"",
				       type, fast->name, kind, kind);
		append_fast_format(json, fast, type++);
		g_string_append(json, "\"}");
	}
	return g_string_append(json, "]}");
}

static inline int describe_manifest(const struct manifest *manifest, struct trace_info *info)
{
	struct event_type *type;
	int err = 0;

	for_each_item(struct manifest_event, event, manifest->events)
		err = err
			      ?: trace_info__add_type(info, event->name, event->format,
						      &event->attr, &type);
	return err;
}

/* ASan checks the source of a copy. */
static inline void touch(const void *bytes, size_t size)
{
	g_free(g_memdup2(bytes, size));
}

/* Gives the number of events. */
static inline u32 expand_chunk(const struct manifest *manifest, const struct trace_info *info,
			       const void *bytes, size_t size)
{
	g_autofree struct type_table *types = g_new(struct type_table, 1);
	OWNED(decoder) struct decoder *decoder = decoder__new(types, G_MAXUINT64);
	g_autofree u8 *padded = memcpy(g_malloc0(size + DECODE_PADDING), bytes, size);
	struct expander *expander = expander__new(manifest, info);
	g_autofree struct event *event = g_new(struct event, 1);
	g_autofree u8 *room = g_malloc(MAX_EXPANDED_SIZE);
	u32 count = 0;

	type_table__init(types);
	type_table__add_manifest(types, manifest);
	decoder__start(decoder, padded, size);
	while (decoder__next(decoder) > 0) {
		if (!expander__expand(expander, &decoder->record, 0, event, room))
			continue;
		if (event->kind == EVENT_SAMPLE) {
			touch(event->type->name, 1);
			touch(event->raw, event->raw_size);
			touch(event->stack, event->stack_size * sizeof(*event->stack));
			touch(event->branches, event->branch_count * sizeof(*event->branches));
		}
		count++;
	}
	expander__free(expander);
	return count;
}
