// SPDX-License-Identifier: GPL-2.0
#include "pinned/links.h"

#include <bpf/bpf.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>

#include "bpf/record.h"
#include "catalog/format.h"
#include "catalog/tracefs.h"
#include "pinned/sampler.h"
#include "pinned/trigger_load.h"

struct pin_name event_pin(const struct manifest_event *event, const char *role)
{
	struct pin_name name;

	snprintf(name.text, sizeof(name.text), "e%u_%s", event->type, role);
	return name;
}

/* Gives the role, or NULL if the pin is not an event's. */
static const char *parse_event_pin(const char *pin, u64 *ret_type)
{
	char *end;

	if (pin[0] != 'e' || !g_ascii_isdigit(pin[1]))
		return NULL;
	*ret_type = g_ascii_strtoull(pin + 1, &end, 10);
	return *end == '_' ? end + 1 : NULL;
}

int links_make_classic(const struct manifest_event *event, int program_fd, u64 cookie)
{
	/* The program runs on every CPU, even though the event is on one and stays disabled. */
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = PERF_ATTR_SIZE_VER5,
		.config = event->attr.config,
		.disabled = 1,
	};
	LIBBPF_OPTS(bpf_link_create_opts, options, .perf_event.bpf_cookie = cookie);
	OWNED(fd)
	int perf_event = (int)syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1,
				      PERF_FLAG_FD_CLOEXEC);
	int link;

	if (perf_event < 0)
		return fail_errno("cannot open %s", event->name);
	link = bpf_link_create(program_fd, perf_event, BPF_PERF_EVENT, &options);
	if (link == -E2BIG)
		return fail(E2BIG, "%s already has as many BPF programs as the kernel allows",
			    event->name);
	return link < 0 ? fail_errno("%s does not accept a tracepoint program", event->name) : link;
}

static int examine_program(int fd, struct bpf_prog_info *ret)
{
	u32 size = sizeof(*ret);

	*ret = (struct bpf_prog_info){ 0 };
	return bpf_obj_get_info_by_fd(fd, ret, &size) ? fail_errno("cannot examine a program") : 0;
}

/* Only the programs of syscalls have classic twins, and their names tell the tracepoint. */
static int make_twin_link(int program_fd, const char *program)
{
	struct manifest_event event = { .name = strstr(program, "_enter")
							? "raw_syscalls:sys_enter"
							: "raw_syscalls:sys_exit" };
	g_autofree char *format = NULL;
	int err;

	/* libbpf takes any failure of its probe for a kernel that cannot name a program. */
	if (!*program)
		return fail(ENOMEM, "a BPF program was loaded without its name; attach it again");
	err = tracefs_read_format(event.name, &format)
		      ?: format_id(event.name, format, &event.attr.config);
	return err ?: links_make_classic(&event, program_fd, 0);
}

int links_make_tracing(int program_fd)
{
	struct bpf_prog_info info;
	int link, err = examine_program(program_fd, &info);

	if (err || info.type == BPF_PROG_TYPE_TRACEPOINT)
		return err ?: make_twin_link(program_fd, info.name);
	link = bpf_raw_tracepoint_open(NULL, program_fd);
	return link < 0 ? fail_errno("cannot link a program to its tracepoint") : link;
}

int links_pin_tracing(const struct pins *pins, const char *pin, int program_fd)
{
	OWNED(fd) int link = links_make_tracing(program_fd);

	return link < 0 ? link : pins__add(pins, pin, link);
}

static int pin_classic_link(const struct trace *trace, const struct manifest_event *event,
			    int program_fd)
{
	u8 epoch = trace->control->events[event->type].epoch;
	u64 cookie = EVENT_COOKIE(event->type, epoch) | capture_flags(&event->attr);
	OWNED(fd) int link = links_make_classic(event, program_fd, cookie);

	return link < 0 ? link
			: pins__add(trace->pins, event_pin(event, ROLE_CLASSIC_LINK).text, link);
}

int links_pin_program(const struct trace *trace, const struct manifest_event *event, int program_fd)
{
	int err = pins__add(trace->pins, event_pin(event, ROLE_PROGRAM).text, program_fd);

	if (!err && event->kind == RECORD_GENERIC)
		err = pin_classic_link(trace, event, program_fd);
	return err;
}

static bool has_link(const struct trace *trace, const struct manifest_event *event)
{
	g_autofree char *path =
		g_build_filename(trace->pins->path, event_pin(event, ROLE_LINK).text, NULL);

	return !access(path, F_OK);
}

/* `sharer` is an event of the same kind that has its link, or NULL. */
static int pin_fast_link(const struct trace *trace, const struct manifest_event *event,
			 const struct manifest_event *sharer)
{
	struct pin_name source =
		sharer ? event_pin(sharer, ROLE_LINK) : event_pin(event, ROLE_PROGRAM);
	OWNED(fd) int fd = pins__get(trace->pins, source.text);

	if (fd < 0)
		return fd;
	if (sharer)
		return pins__add(trace->pins, event_pin(event, ROLE_LINK).text, fd);
	return links_pin_tracing(trace->pins, event_pin(event, ROLE_LINK).text, fd);
}

int links_restore(const struct trace *trace)
{
	const struct manifest_event *linked[RECORD_KINDS] = {};

	for_each_item(struct manifest_event, event, trace->manifest->events)
		if (manifest_event__is_on_fast_path(event) && has_link(trace, event))
			linked[event->kind] = event;

	for_each_item(struct manifest_event, event, trace->manifest->events) {
		int err;

		if (!manifest_event__is_on_fast_path(event) || has_link(trace, event))
			continue;
		err = pin_fast_link(trace, event, linked[event->kind]);
		if (err)
			return fail_within(err, "%s", event->name);
		linked[event->kind] = event;
	}
	return samplers_arm(trace) ?: triggers_restore_links(trace);
}

int links_remove_pin(const struct pins *pins, const char *pin)
{
	u64 type;
	const char *role = parse_event_pin(pin, &type);

	/* A link that lingered would record each event a second time beside its successor. */
	if (g_str_has_prefix(role ?: pin, ROLE_LINK))
		return pins__release(pins, pin);
	return pins__unlink(pins, pin);
}

static bool is_wanted(const struct trace *trace, const char *pin)
{
	const GPtrArray *events = trace->manifest->events;
	u64 type;
	const char *role = parse_event_pin(pin, &type);

	if (!role)
		return !g_str_has_prefix(pin, ROLE_LINK) || !trace__is_paused(trace);
	if (type >= events->len || !((struct manifest_event *)events->pdata[type])->attached)
		return false;
	return !g_str_has_prefix(role, ROLE_LINK) || !trace__is_paused(trace);
}

int links_sweep(const struct trace *trace)
{
	g_auto(GStrv) names = pins__list(trace->pins);
	int err = 0;

	for (char **name = names; *name && !err; name++)
		if (!is_wanted(trace, *name))
			err = links_remove_pin(trace->pins, *name);
	return err;
}

static bool kernel_counts_skips(const struct manifest *manifest, const struct manifest_event *event)
{
	return event->format &&
	       (event->kind != RECORD_GENERIC || manifest->dialect.counts_classic_skips);
}

int links_count_skipped(const struct trace *trace, s64 **ret)
{
	const struct manifest *manifest = trace->manifest;
	g_autoptr(GHashTable) first_user = g_hash_table_new(NULL, NULL);
	g_autofree s64 *skipped = g_new0(s64, manifest->events->len + 1);

	for_each_item(struct manifest_event, event, manifest->events) {
		s64 *count = &skipped[event->type], *shared;
		struct bpf_prog_info info;
		OWNED(fd) int program = -1;
		int err;

		*count = kernel_counts_skips(manifest, event) ? event->skipped_earlier : -1;
		if (!event->attached || *count < 0)
			continue;
		program = pins__get(trace->pins, event_pin(event, ROLE_PROGRAM).text);
		err = program < 0 ? program : examine_program(program, &info);
		if (err)
			return err;
		*count += (s64)info.recursion_misses;
		/* The kernel counts per program, so events that share one cannot split its count.
		 */
		shared = g_hash_table_lookup(first_user, GUINT_TO_POINTER(info.id));
		if (!shared)
			g_hash_table_insert(first_user, GUINT_TO_POINTER(info.id), count);
		else if (info.recursion_misses)
			*count = *shared = -1;
	}
	*ret = g_steal_pointer(&skipped);
	return 0;
}
