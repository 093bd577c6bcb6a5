// SPDX-License-Identifier: GPL-2.0
#include "stream/saved.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/io.h"
#include "catalog/counter.h"
#include "catalog/format_trial.h"
#include "stream/saved_file.h"

#define COPY_SIZE (256 * KIB)

static void free_saved(struct source *source)
{
	struct saved *saved = (struct saved *)source;

	perf_sorter__free(saved->sorter);
	g_array_unref(saved->floors);
	g_hash_table_unref(saved->ids);
	g_hash_table_unref(saved->formats);
	g_free(saved->attrs);
	perf_records__free(saved->records);
	perf_header__free(saved->header);
	task_table__free(source->tasks);
	trace_info__free(source->info);
	fd__cleanup(&saved->fd);
	g_free(saved->name);
	g_free(saved);
}

struct saved_attr *saved__find_attr(struct saved *saved, u64 id)
{
	struct saved_attr *attr = g_hash_table_lookup(saved->ids, &id);

	/* The records that perf makes up itself have id 0. */
	if (!attr && (!id || saved->header->attrs->len == 1))
		return saved->attrs;
	if (!attr)
		(void)fail_damaged("a record belongs to event id %llu, which the header lacks", id);
	return attr;
}

struct task *saved__task(struct saved *saved, s32 pid, s32 tid, u32 cpu)
{
	struct task *known = task_table__find(saved->source.tasks, tid, cpu);
	struct task task = { .pid = pid, .tid = tid };

	if (known)
		return known;
	if (tid)
		snprintf(task.comm, sizeof(task.comm), ":%d", tid);
	else
		snprintf(task.comm, sizeof(task.comm), "swapper/%u", cpu % PERF_MAX_CPUS);
	return task_table__put(saved->source.tasks, &task, cpu);
}

/* A copy of what follows `label` on the line of a format file that starts so; or NULL. */
static char *format_line(const char *text, const char *label)
{
	const char *line = strstr(text, label);

	if (!line)
		return NULL;
	line += strlen(label);
	return g_strndup(line, strcspn(line, "\n"));
}

static bool is_only_one_of_its_kind(const struct saved *saved, const struct perf_event_attr *attr)
{
	u32 count = 0;

	for_each_item(struct perf_attr, other, saved->header->attrs)
		count += other->attr.type == attr->type && other->attr.config == attr->config;
	return count == 1;
}

/* perf's own name keeps aliases and modifiers, as in "cs:uH", so it serves only to tell twins
 * apart. */
static char *counter_name(const struct saved *saved, const struct saved_attr *attr)
{
	const char *name = attr->described->name;
	struct counter counter;

	for (size_t i = 0; counter_name_at(i); i++)
		if (counter_find(counter_name_at(i), &counter) && counter.type == attr->attr.type &&
		    counter.config == attr->attr.config &&
		    (!name || is_only_one_of_its_kind(saved, &attr->attr)))
			return g_strdup(counter.name);
	return name && *name
		       ? g_strdup(name)
		       : g_strdup_printf("event-%u-%#llx", attr->attr.type, attr->attr.config);
}

int saved__add_type(struct saved *saved, struct saved_attr *attr, const char *name)
{
	struct trace_info *info = saved->source.info;
	const struct perf_format *format = NULL;
	g_autofree char *derived = NULL;
	int err = 0;

	if (attr->attr.type == PERF_TYPE_TRACEPOINT) {
		g_autofree char *event = NULL;

		format = g_hash_table_lookup(saved->formats, GSIZE_TO_POINTER(attr->attr.config));
		event = format ? format_line(format->text, "name: ") : NULL;
		if (!event)
			return fail_damaged("it lacks the format of tracepoint %llu (%s)",
					    attr->attr.config, attr->described->name ?: "unnamed");
		derived = g_strjoin(":", format->system, event, NULL);
	} else {
		derived = counter_name(saved, attr);
	}
	name = name ?: derived;
	attr->type = (struct event_type *)trace_info__find_type(info, name);
	/* A module that was loaded again has given its events new ids, and perhaps new formats. */
	if (!attr->type || (format && attr->type->attr.config != attr->attr.config))
		err = trace_info__add_type(info, name, format ? format->text : NULL, &attr->attr,
					   &attr->type);
	if (err)
		return fail_within(err, "the file is damaged");
	attr->other = other_task_field(attr->type);
	return 0;
}

static int index_attrs(struct saved *saved)
{
	struct saved_attr *attr = saved->attrs =
		g_new0(struct saved_attr, saved->header->attrs->len);
	const u64 needed = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;

	for_each_item(struct perf_attr, described, saved->header->attrs) {
		struct perf_id_position position = perf_id_position(&described->attr);

		if ((described->attr.sample_type & needed) != needed)
			return fail(ENOTSUP, "its samples have no time or no task; record with -T");
		if (attr == saved->attrs)
			saved->id_position = position;
		else if (position.in_sample < 0 ||
			 memcmp(&position, &saved->id_position, sizeof(position)) != 0)
			return fail_damaged("its events disagree on where a record has its id");
		attr->described = described;
		attr->attr = described->attr;
		for (u32 i = 0; i < described->ids->len; i++)
			g_hash_table_insert(saved->ids, &g_array_index(described->ids, u64, i),
					    attr);
		attr++;
	}
	return 0;
}

static int index_formats(struct saved *saved)
{
	g_autoptr(GPtrArray) texts = g_ptr_array_new();
	int err;

	for_each_item(struct perf_format, format, saved->header->tracing.formats) {
		g_autofree char *id = format_line(format->text, "\nID: ");

		if (id)
			g_hash_table_insert(saved->formats, GSIZE_TO_POINTER(strtoul(id, NULL, 10)),
					    format);
		g_ptr_array_add(texts, format->text);
	}
	g_ptr_array_add(texts, NULL);
	err = formats_try((char **)texts->pdata);
	return err == -EBADMSG ? fail_within(err, "the file is damaged") : err;
}

static void describe_machine(struct trace_info *info, const struct perf_header *header)
{
	info->host = g_strdup(header->host ?: "");
	info->kernel_release = g_strdup(header->kernel_release ?: "");
	info->arch = g_strdup(header->arch ?: "");
	info->possible_cpus = MAX(header->possible_cpus, 1);
	info->online_cpus = header->online_cpus;
	info->page_size = header->tracing.page_size;
	info->header_page = g_strdup(header->tracing.header_page);
	info->printk_formats = g_strdup(header->tracing.printk_formats);
	info->clock_id = header->clock.version ? (int)header->clock.clock_id : -1;
	info->has_wall_clock = header->clock.version;
	info->wall_offset = (s64)(header->clock.wall_time - header->clock.time);
}

/* Stops at once if the input is no perf.data, which the header's reader then reports. */
static int copy_to_temporary_file(int fd)
{
	const char *directory = g_getenv("TMPDIR") ?: "/var/tmp";
	g_autofree char *path = g_build_filename(directory, "bpfpersist-XXXXXX", NULL);
	OWNED(fd) int copy = mkostemp(path, O_CLOEXEC);
	g_autofree u64 *buffer = g_malloc(COPY_SIZE);
	u64 copied = 0;
	ssize_t got;

	if (copy < 0 || unlink(path))
		return fail_errno("cannot keep a copy in %s (set TMPDIR)", directory);
	while ((got = TEMP_FAILURE_RETRY(read(fd, buffer, COPY_SIZE))) > 0) {
		if (write_all(copy, buffer, got))
			return fail_errno("cannot keep a copy in %s (set TMPDIR)", directory);
		if (!copied && got >= (ssize_t)sizeof(*buffer) && *buffer != PERF_MAGIC)
			break;
		copied += got;
	}
	return got < 0 ? fail_errno("cannot read it") : take_fd(&copy);
}

/* Gives a descriptor for pread(). */
static int make_seekable(int fd)
{
	struct stat status;
	int copy;

	if (fstat(fd, &status))
		return fail_errno("cannot read it");
	if (S_ISDIR(status.st_mode))
		return fail(
			EISDIR,
			"a directory, not a perf.data; if it is from 'perf record --threads', pipe it in with 'perf inject -i DIR -o -'");
	if (isatty(fd))
		return fail_usage("a terminal, not a perf.data");
	if (!S_ISREG(status.st_mode) || lseek(fd, 0, SEEK_CUR) != 0)
		return copy_to_temporary_file(fd);
	copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return copy < 0 ? fail_errno("cannot read it") : copy;
}

static int read_file(struct saved *saved, int fd)
{
	int result;

	saved->fd = make_seekable(fd);
	if (saved->fd < 0)
		return saved->fd;
	result = perf_header__read(saved->fd, &saved->header) ?: index_attrs(saved) ?: index_formats(saved);
	if (result)
		return result;
	describe_machine(saved->source.info, saved->header);
	saved->records = perf_records__new(saved->fd, saved->header->data);
	return saved__open_own(saved) ?: saved__open_perf(saved);
}

int saved_source__open_fd(int fd, const char *name, struct source **ret)
{
	struct saved *saved = g_new0(struct saved, 1);
	OWNED(source) struct source *source = &saved->source;
	int result;

	source->free = free_saved;
	source->info = trace_info__new();
	source->info->name = g_path_get_basename(name);
	source->tasks = task_table__new();
	saved->name = g_strdup(name);
	saved->ids = g_hash_table_new(g_int64_hash, g_int64_equal);
	saved->formats = g_hash_table_new(NULL, NULL);
	saved->floors = g_array_new(false, false, sizeof(u64));
	result = read_file(saved, fd);
	if (result < 0)
		return fail_within(result, "%s", name);
	*ret = g_steal_pointer(&source);
	return 0;
}

int saved_source__open(const char *path, struct source **ret)
{
	OWNED(fd) int fd = -1;

	if (g_str_equal(path, "-"))
		return saved_source__open_fd(STDIN_FILENO, "standard input", ret);
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	return fd < 0 ? fail_errno("cannot open %s", path) : saved_source__open_fd(fd, path, ret);
}
