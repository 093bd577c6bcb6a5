// SPDX-License-Identifier: GPL-2.0
#include "perfdata/header.h"

/* In the order of the feature table. `perf data convert` 6.1 crashes if a string is missing. */
static const enum perf_feature features[] = {
	PERF_FEATURE_TRACING_DATA, PERF_FEATURE_BUILD_ID,    PERF_FEATURE_HOSTNAME,
	PERF_FEATURE_OSRELEASE,	   PERF_FEATURE_VERSION,     PERF_FEATURE_ARCH,
	PERF_FEATURE_NRCPUS,	   PERF_FEATURE_CPUDESC,     PERF_FEATURE_CMDLINE,
	PERF_FEATURE_EVENT_DESC,   PERF_FEATURE_SAMPLE_TIME, PERF_FEATURE_CLOCK_DATA,
};

/* Hotspot reads the leading number as the version of perf whose rounds it can rely on. */
#define WRITER_VERSION "6.1.0-bpfpersist-" VERSION

static void append_string(GString *out, const char *string)
{
	const char *text = string ?: "";
	size_t size = strlen(text) + 1;

	append_value(out, u32, round_up(size, sizeof(u64)));
	append_bytes(out, text, size);
	append_padding(out, out->len - size);
}

static void append_attr(GString *out, const struct perf_attr *attr)
{
	struct perf_event_attr sized = attr->attr;

	static_assert(sizeof(sized) >= PERF_WRITTEN_ATTR_SIZE);
	sized.size = PERF_WRITTEN_ATTR_SIZE;
	append_bytes(out, &sized, sized.size);
}

static void append_ids(GString *out, const struct perf_attr *attr)
{
	append_bytes(out, attr->ids->data, attr->ids->len * sizeof(u64));
}

static void append_event_names(GString *out, const struct perf_header *header)
{
	append_value(out, u32, header->attrs->len);
	append_value(out, u32, PERF_WRITTEN_ATTR_SIZE);
	for_each_item(struct perf_attr, attr, header->attrs) {
		append_attr(out, attr);
		append_value(out, u32, attr->ids->len);
		append_string(out, attr->name);
		append_ids(out, attr);
	}
}

static void append_build_ids(GString *out, const struct perf_header *header)
{
	struct record_parts parts = { .type = header->is_pipe ? PERF_RECORD_BUILD_ID : 0 };
	struct perf_object *object;
	GHashTableIter objects;

	g_hash_table_iter_init(&objects, header->objects);
	while (g_hash_table_iter_next(&objects, (void **)&parts.text, (void **)&object)) {
		parts.misc = PERF_MISC_BUILD_ID_SIZE |
			     (object->is_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
		parts.body = &object->build_id;
		parts.body_size = sizeof(object->build_id);
		append_record(out, &parts);
	}
}

static bool has_feature(const struct perf_header *header, enum perf_feature feature)
{
	if (feature == PERF_FEATURE_TRACING_DATA)
		return header->tracing.formats->len;
	return feature != PERF_FEATURE_CLOCK_DATA || header->clock.version;
}

static void append_feature(GString *out, const struct perf_header *header,
			   enum perf_feature feature)
{
	switch (feature) {
	case PERF_FEATURE_TRACING_DATA:
		perf_tracing__write(&header->tracing, out);
		break;
	case PERF_FEATURE_BUILD_ID:
		append_build_ids(out, header);
		break;
	case PERF_FEATURE_HOSTNAME:
		append_string(out, header->host);
		break;
	case PERF_FEATURE_OSRELEASE:
		append_string(out, header->kernel_release);
		break;
	case PERF_FEATURE_VERSION:
		append_string(out, WRITER_VERSION);
		break;
	case PERF_FEATURE_ARCH:
	case PERF_FEATURE_CPUDESC:
		append_string(out, header->arch);
		break;
	case PERF_FEATURE_NRCPUS:
		append_value(out, u32, header->possible_cpus);
		append_value(out, u32, header->online_cpus);
		break;
	case PERF_FEATURE_CMDLINE:
		append_value(out, u32, 2);
		append_string(out, "bpfpersist");
		append_string(out, "drain");
		break;
	case PERF_FEATURE_EVENT_DESC:
		append_event_names(out, header);
		break;
	case PERF_FEATURE_SAMPLE_TIME:
		append_value(out, u64, header->first_time);
		append_value(out, u64, header->last_time);
		break;
	default:
		append_bytes(out, &header->clock, sizeof(header->clock));
		break;
	}
}

/* Empties `body`. */
static void append_pipe_record(GString *out, u32 type, GString *body)
{
	struct record_parts parts = { .type = type, .body = body->str, .body_size = body->len };

	/* Only the names of hundreds of events outgrow a record, and perf can derive those. */
	if (body->len <= PERF_RECORD_MAX_SIZE - sizeof(struct perf_event_header))
		append_record(out, &parts);
	g_string_truncate(body, 0);
}

static void append_pipe_tracing_data(GString *out, const struct perf_header *header)
{
	/* Hotspot takes only this 12-byte form of the record. */
	struct perf_event_header record = { .type = PERF_RECORD_TRACING_DATA,
					    .size = sizeof(record) + sizeof(u32) };
	g_autoptr(GString) data = g_string_new(NULL);

	perf_tracing__write(&header->tracing, data);
	append_padding(data, 0);
	append_bytes(out, &record, sizeof(record));
	append_value(out, u32, data->len);
	append_bytes(out, data->str, data->len);
}

static void append_pipe_front(GString *out, const struct perf_header *header)
{
	g_autoptr(GString) body = g_string_new(NULL);

	append_value(out, u64, PERF_MAGIC);
	append_value(out, u64, PERF_PIPE_HEADER_SIZE);
	for_each_item(struct perf_attr, attr, header->attrs) {
		append_attr(body, attr);
		append_ids(body, attr);
		append_pipe_record(out, PERF_RECORD_ATTR, body);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
		if (features[i] <= PERF_FEATURE_BUILD_ID || !has_feature(header, features[i]))
			continue;
		append_value(body, u64, features[i]);
		append_feature(body, header, features[i]);
		append_pipe_record(out, PERF_RECORD_FEATURE, body);
	}
	if (has_feature(header, PERF_FEATURE_TRACING_DATA))
		append_pipe_tracing_data(out, header);
	append_build_ids(out, header);
}

static void append_file_front(GString *out, const struct perf_header *header)
{
	struct perf_file_header front = {
		.magic = PERF_MAGIC,
		.size = sizeof(front),
		.attr_entry_size = PERF_WRITTEN_ATTR_SIZE + sizeof(struct perf_section),
	};
	g_autoptr(GString) entries = g_string_new(NULL);
	g_autoptr(GString) ids = g_string_new(NULL);

	for_each_item(struct perf_attr, attr, header->attrs) {
		append_attr(entries, attr);
		append_value(entries, u64, sizeof(front) + ids->len);
		append_value(entries, u64, attr->ids->len * sizeof(u64));
		append_ids(ids, attr);
	}
	front.attrs = (struct perf_section){ sizeof(front) + ids->len, entries->len };
	front.data = (struct perf_section){ front.attrs.offset + entries->len, header->data.size };
	for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
		front.features[0] |= (u64)has_feature(header, features[i]) << features[i];
	append_bytes(out, &front, sizeof(front));
	append_bytes(out, ids->str, ids->len);
	append_bytes(out, entries->str, entries->len);
}

void perf_header__write_front(struct perf_header *header, GString *out)
{
	size_t start = out->len;

	if (header->is_pipe)
		append_pipe_front(out, header);
	else
		append_file_front(out, header);
	header->data.offset = out->len - start;
}

void perf_header__write_back(const struct perf_header *header, GString *out)
{
	u64 first_body = header->data.offset + header->data.size;
	g_autoptr(GString) bodies = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
		first_body += has_feature(header, features[i]) * sizeof(struct perf_section);
	for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
		size_t start = bodies->len;

		if (!has_feature(header, features[i]))
			continue;
		append_feature(bodies, header, features[i]);
		append_value(out, u64, first_body + start);
		append_value(out, u64, bodies->len - start);
	}
	append_bytes(out, bodies->str, bodies->len);
}
