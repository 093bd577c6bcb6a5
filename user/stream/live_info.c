// SPDX-License-Identifier: GPL-2.0
#include "stream/live_info.h"

#include <sys/utsname.h>
#include <time.h>

#include "base/cgroup.h"
#include "pinned/clock.h"
#include "pinned/scope.h"
#include "stream/devices.h"
#include "stream/kallsyms.h"
#include "stream/note.h"

static void add_cgroup(void *info, u64 id, const char *path)
{
	trace_info__add_cgroup(info, id, path);
}

static void add_removed_cgroup(void *info, const struct record *record)
{
	g_autofree char *path = g_strndup((const char *)record->bytes, record->size);

	trace_info__add_cgroup(info, record->number, path);
}

static void add_notes(struct trace_info *info, const struct snapshot *snapshot, bool is_trigger)
{
	const GPtrArray *list = is_trigger ? snapshot->notes->triggers : snapshot->notes->marks;

	for_each_item(struct pinned_note, pinned, list) {
		struct note note = {
			.time = pinned->time,
			.text = pinned->text,
			.is_trigger = is_trigger,
			.value = pinned->value,
			.task = pinned->task,
			/* Readers index by it, and a pin may be damaged. */
			.cpu = MIN(pinned->cpu, info->possible_cpus - 1),
		};

		if (note.time >= snapshot->since->time && note.time < snapshot->cut)
			trace_info__add_note(info, &note);
	}
}

/* Notes are samples too. Where no gap ends the complete span, they extend it. */
static void set_span(struct trace_info *info, const struct census *census)
{
	info->first_time = census->first_time;
	info->last_time = census->last_time;
	for_each_item(struct note, note, info->notes) {
		info->first_time = MIN(info->first_time ?: note->time, note->time);
		info->last_time = MAX(info->last_time, note->time);
	}
	info->complete_from = info->first_time;
	info->complete_until = info->last_time;
	for (u32 i = 0; i < census->gaps->len; i++) {
		if (g_array_index(census->gaps, struct gap, i).until <= census->complete_from)
			info->complete_from = census->complete_from;
		else
			info->complete_until = MAX(census->complete_until, info->complete_from);
	}
}

int live_info_update(struct trace_info *info, struct snapshot *snapshot)
{
	const GPtrArray *events = snapshot->trace->manifest->events;

	for_each_item(struct event_type, type, info->types)
		if (type->index < events->len &&
		    !strcmp(type->name,
			    ((struct manifest_event *)events->pdata[type->index])->name))
			type->counts = snapshot__counts(snapshot, type->index);
	info->tracking = snapshot__tracking_counts(snapshot);
	g_ptr_array_set_size(info->notes, 0);
	add_notes(info, snapshot, false);
	add_notes(info, snapshot, true);
	set_span(info, snapshot->census);
	cgroups_walk(add_cgroup, info);
	return snapshot__visit_tracking(snapshot, TYPE_CGROUPS, add_removed_cgroup, info);
}

static int describe_machine(struct trace_info *info, const struct trace *trace)
{
	struct clock_reading reading;
	struct utsname system;
	int err;

	uname(&system);
	info->name = g_strdup(trace->pins->name);
	info->host = g_strdup(system.nodename);
	info->kernel_release = g_strdup(system.release);
	info->scope = manifest__describe_scope(trace->manifest);
	info->arch = g_strdup(NATIVE_ARCH);
	info->possible_cpus = trace->geometry.cpus;
	info->online_cpus = MIN(sysconf(_SC_NPROCESSORS_ONLN), info->possible_cpus);
	info->page_size = getpagesize();
	info->clock_id = CLOCK_BOOTTIME;
	info->has_wall_clock = true;
	info->is_live = true;
	info->header_page = g_strdup(trace->manifest->header_page);
	info->printk_formats = g_strdup(trace->manifest->printk_formats);
	kallsyms__use_running(info->kallsyms);
	trace_info__add_local_devices(info);
	err = trace__read_clock(trace, &reading);
	info->reader_pid = (s32)(reading.ids >> 32);
	return err ?: trace__wall_offset(trace, &info->wall_offset);
}

static char *renumber_format(const char *format, u64 id)
{
	g_autoptr(GRegex) line =
		g_regex_new("^ID: \\d+$", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autofree char *replacement = g_strdup_printf("ID: %llu", id);

	return g_regex_replace_literal(line, format, -1, 0, replacement, 0, NULL);
}

/*
 * The kernel gives the ids of an unloaded module's events to the next module's. A perf.data finds
 * formats by id, so the later event gets one from the top.
 */
static int add_types(struct trace_info *info, const struct manifest *manifest)
{
	g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
	u64 spare_id = MARK_ID;
	int err = 0;

	for_each_item(struct manifest_event, event, manifest->events) {
		struct perf_event_attr attr = event->attr;
		g_autofree char *renumbered = NULL;
		struct event_type *type;

		attr.sample_type |= event->sample_type;
		if (event->format && !g_hash_table_add(taken, GSIZE_TO_POINTER(attr.config))) {
			attr.config = --spare_id;
			renumbered = renumber_format(event->format, attr.config);
		}
		err = err
			      ?: trace_info__add_type(info, event->name,
						      renumbered ?: event->format, &attr, &type);
	}
	return err;
}

int live_info_make(struct snapshot *snapshot, bool will_follow, struct trace_info **ret)
{
	OWNED(trace_info) struct trace_info *info = trace_info__new();
	const struct manifest *manifest = snapshot->trace->manifest;
	int err = manifest__try_formats(manifest) ?: describe_machine(info, snapshot->trace);

	if (!err)
		err = add_types(info, manifest);
	if (!err)
		err = live_info_update(info, snapshot)
			      ?: trace_info__add_note_types(info, will_follow);
	if (err)
		return err;
	*ret = g_steal_pointer(&info);
	return 0;
}
