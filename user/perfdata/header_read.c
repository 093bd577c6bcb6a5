// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "perfdata/header.h"

struct file {
	int fd;
	u64 size;
	u64 budget; /* bytes of sections still to be read: those of a sound file do not overlap */
};

static int check_section(const struct file *file, struct perf_section section, const char *what)
{
	if (section.offset > file->size || section.size > file->size - section.offset)
		return fail(
			EBADMSG,
			"the file is cut short or damaged: it has %llu bytes, but claims %llu for %s at offset %llu",
			file->size, section.size, what, section.offset);
	return 0;
}

/* The caller frees `*ret` even after a failure. */
static int read_section(struct file *file, struct perf_section section, const char *what,
			void **ret)
{
	int err = check_section(file, section, what);

	if (err)
		return err;
	if (section.size > MIN(file->budget, PERF_MAX_SECTION_SIZE))
		return fail_damaged("it claims an absurd %llu bytes for %s", section.size, what);
	file->budget -= section.size;
	*ret = g_malloc(section.size + 1);
	return read_exactly(file->fd, section.offset, *ret, section.size, what);
}

static void read_string(struct cursor *cursor, char **ret)
{
	g_free(*ret);
	*ret = cursor__dup(cursor, cursor__u32(cursor));
}

static int read_attr(struct perf_header *header, struct cursor *cursor, u64 size,
		     struct perf_attr **ret)
{
	struct perf_event_attr attr;

	if (header->attrs->len == PERF_MAX_ATTRS)
		return fail(E2BIG, "the file has more than %d kinds of event", PERF_MAX_ATTRS);
	cursor__copy_resized(cursor, size, &attr, sizeof(attr));
	if (size < PERF_ATTR_SIZE_VER0 || cursor->overrun)
		return fail_damaged("an event's attributes cannot have %llu bytes", size);
	*ret = perf_header__add_attr(header, &attr);
	return 0;
}

static void read_event_names(struct perf_header *header, struct cursor *cursor)
{
	u32 count = cursor__u32(cursor), attr_size = cursor__u32(cursor);

	for (u32 i = 0; i < MIN(count, header->attrs->len); i++) {
		struct perf_attr *attr = header->attrs->pdata[i];
		u32 id_count;

		cursor__take(cursor, attr_size, 1);
		id_count = cursor__u32(cursor);
		read_string(cursor, &attr->name);
		cursor__take(cursor, id_count, sizeof(u64));
	}
}

static int read_build_id(struct perf_header *header, u16 misc, struct cursor *body)
{
	u16 mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct perf_object object = { .is_kernel = mode == PERF_RECORD_MISC_KERNEL };
	const char *path;

	cursor__copy(body, &object.build_id, sizeof(object.build_id));
	path = cursor__string(body);
	if (!(misc & PERF_MISC_BUILD_ID_SIZE))
		object.build_id.size = PERF_BUILD_ID_SIZE;
	if (body->overrun || object.build_id.size > PERF_BUILD_ID_SIZE)
		return fail_damaged("a build id is malformed");
	if (object.is_kernel || mode == PERF_RECORD_MISC_USER)
		perf_header__add_object(header, path, &object);
	return 0;
}

int perf_header__read_build_id(struct perf_header *header, const struct perf_event_header *record)
{
	struct cursor body = cursor__over_body(record);

	return read_build_id(header, record->misc, &body);
}

static int read_build_ids(struct perf_header *header, struct cursor *cursor)
{
	int err = 0;

	while (!err && cursor__left(cursor)) {
		struct perf_event_header entry;
		struct cursor body;

		cursor__copy(cursor, &entry, sizeof(entry));
		body = *cursor;
		cursor__take(cursor, entry.size - sizeof(entry), 1);
		body.end = cursor->at;
		err = read_build_id(header, entry.misc, &body);
	}
	return err;
}

static int read_feature(struct perf_header *header, u64 feature, struct cursor *cursor)
{
	switch (feature) {
	case PERF_FEATURE_TRACING_DATA:
		return perf_tracing__read(&header->tracing, cursor);
	case PERF_FEATURE_BUILD_ID:
		return read_build_ids(header, cursor);
	case PERF_FEATURE_HOSTNAME:
		read_string(cursor, &header->host);
		break;
	case PERF_FEATURE_OSRELEASE:
		read_string(cursor, &header->kernel_release);
		break;
	case PERF_FEATURE_ARCH:
		read_string(cursor, &header->arch);
		break;
	case PERF_FEATURE_NRCPUS:
		header->possible_cpus = cursor__u32(cursor);
		header->online_cpus = cursor__u32(cursor);
		if (MAX(header->possible_cpus, header->online_cpus) > PERF_MAX_CPUS)
			return fail_damaged("it claims more than %d CPUs", PERF_MAX_CPUS);
		break;
	case PERF_FEATURE_EVENT_DESC:
		read_event_names(header, cursor);
		break;
	case PERF_FEATURE_CLOCK_DATA:
		cursor__copy(cursor, &header->clock, sizeof(header->clock));
		break;
	case PERF_FEATURE_STAT:
		return fail(ENOTSUP, "the file holds counts from 'perf stat record', not events");
	case PERF_FEATURE_DIR_FORMAT:
		return fail(
			ENOTSUP,
			"the file is part of a directory from 'perf record --threads'; pipe it in with 'perf inject -i DIR -o -'");
	default:
		break;
	}
	return cursor->overrun ? fail_damaged("header feature %llu ends too soon", feature) : 0;
}

static int read_file_features(struct perf_header *header, struct file *file, const u64 *present)
{
	u64 table = header->data.offset + header->data.size;
	int err = 0;

	for (u32 feature = 0; !err && feature <= PERF_FEATURE_CLOCK_DATA; feature++) {
		g_autofree void *body = NULL;
		struct perf_section section;
		struct cursor cursor;

		if (!(present[0] >> feature & 1))
			continue;
		err = read_exactly(file->fd, table, &section, sizeof(section), "its feature table")
			      ?: read_section(file, section, "a header feature", &body);
		if (err)
			return err;
		table += sizeof(section);
		cursor = cursor__over(body, section.size);
		err = read_feature(header, feature, &cursor);
	}
	return err;
}

static int read_file_attr(struct perf_header *header, struct file *file, struct cursor *entries,
			  u64 entry_size)
{
	g_autofree void *ids = NULL;
	struct perf_section section;
	struct perf_attr *attr;
	int err = read_attr(header, entries, entry_size - sizeof(section), &attr);

	if (err)
		return err;
	cursor__copy(entries, &section, sizeof(section));
	err = read_section(file, section, "an event's ids", &ids);
	if (!err)
		g_array_append_vals(attr->ids, ids, section.size / sizeof(u64));
	return err;
}

static int read_file_layout(struct perf_header *header, struct file *file)
{
	g_autofree void *entries = NULL;
	struct perf_file_header front;
	struct cursor cursor;
	int err = read_exactly(file->fd, 0, &front, sizeof(front), "its header");

	if (err)
		return err;
	if (!front.data.size && !(front.features[0] >> PERF_FEATURE_DIR_FORMAT & 1))
		return fail(
			EBADMSG,
			"the file is unfinished: what wrote it was killed, failed or is still running");
	header->data = front.data;
	err = check_section(file, front.data, "its records")
		      ?: read_section(file, front.attrs, "its event attributes", &entries);
	if (err)
		return err;
	cursor = cursor__over(entries, front.attrs.size);
	while (!err && cursor__left(&cursor))
		err = read_file_attr(header, file, &cursor, front.attr_entry_size);
	return err ?: read_file_features(header, file, front.features);
}

static int read_pipe_attr(struct perf_header *header, struct cursor *cursor)
{
	struct cursor ahead = *cursor;
	struct perf_attr *attr;
	int err;

	cursor__take(&ahead, offsetof(struct perf_event_attr, size), 1);
	err = read_attr(header, cursor, cursor__u32(&ahead), &attr);
	if (!err)
		g_array_append_vals(attr->ids, cursor->at, cursor__left(cursor) / sizeof(u64));
	return err;
}

/* The tracing data lies behind its record, uncounted in the record's size. */
static int read_pipe_tracing_data(struct perf_header *header, struct file *file, u32 size)
{
	struct perf_section section = { header->data.offset, size };
	g_autofree void *bytes = NULL;
	int err = read_section(file, section, "its tracing data", &bytes);
	struct cursor cursor;

	if (err)
		return err;
	header->data.offset += size;
	cursor = cursor__over(bytes, size);
	return perf_tracing__read(&header->tracing, &cursor);
}

/* Gives 1 after a record of the header, and 0 at the first other one. */
static int read_pipe_record(struct perf_header *header, struct file *file)
{
	struct perf_event_header record;
	g_autofree void *body = NULL;
	struct perf_section section;
	struct cursor cursor;
	int err =
		read_exactly(file->fd, header->data.offset, &record, sizeof(record), "its header");

	if (err)
		return err;
	if (record.type != PERF_RECORD_ATTR && record.type != PERF_RECORD_FEATURE &&
	    record.type != PERF_RECORD_TRACING_DATA && record.type != PERF_RECORD_BUILD_ID)
		return 0;
	if (record.size < sizeof(record))
		return fail_damaged("a record of its header has %u bytes", record.size);
	section.offset = header->data.offset + sizeof(record);
	section.size = record.size - sizeof(record);
	err = read_section(file, section, "its header", &body);
	if (err)
		return err;
	header->data.offset += record.size;
	cursor = cursor__over(body, section.size);
	if (record.type == PERF_RECORD_ATTR)
		err = read_pipe_attr(header, &cursor);
	else if (record.type == PERF_RECORD_FEATURE)
		err = read_feature(header, cursor__u64(&cursor), &cursor);
	else if (record.type == PERF_RECORD_BUILD_ID)
		err = read_build_id(header, record.misc, &cursor);
	else
		err = read_pipe_tracing_data(header, file, cursor__u32(&cursor));
	return err ?: 1;
}

static int read_pipe_layout(struct perf_header *header, struct file *file)
{
	int result;

	header->is_pipe = true;
	header->data.offset = PERF_PIPE_HEADER_SIZE;
	do
		result = read_pipe_record(header, file);
	while (result > 0);
	header->data.size = file->size - header->data.offset;
	return result;
}

static int check_magic(const struct perf_file_header *front, u64 file_size)
{
	if (!file_size)
		return fail(EBADMSG, "the file is empty");
	if (front->magic == GUINT64_SWAP_LE_BE(PERF_MAGIC))
		return fail(ENOTSUP, "the file is from a machine of the other byte order");
	if (front->magic != PERF_MAGIC)
		return fail(EBADMSG, "not a perf.data: it does not begin with PERFILE2");
	if (front->size != PERF_PIPE_HEADER_SIZE && front->size < sizeof(*front))
		return fail_damaged("its header claims %llu bytes", front->size);
	return 0;
}

int perf_header__read(int fd, struct perf_header **ret)
{
	OWNED(perf_header) struct perf_header *header = perf_header__new();
	struct perf_file_header front = {};
	struct file file = { .fd = fd };
	struct stat status;
	int err;

	if (fstat(fd, &status))
		return fail_errno("cannot read the file");
	file.size = file.budget = status.st_size;
	err = read_exactly(fd, 0, &front, MIN(file.size, PERF_PIPE_HEADER_SIZE), "its header")
		      ?: check_magic(&front, file.size);
	if (err)
		return err;
	err = front.size == PERF_PIPE_HEADER_SIZE ? read_pipe_layout(header, &file)
						  : read_file_layout(header, &file);
	if (err)
		return err;
	if (!header->attrs->len)
		return fail_damaged("it describes no event");
	*ret = g_steal_pointer(&header);
	return 0;
}
