// SPDX-License-Identifier: GPL-2.0
#include "pinned/load.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "trace.skel.h"

struct loader {
	const struct trace *trace;
	struct trace_bpf *skeleton;
	bool wants_caches;
	bool takes_twins; /* a copy, since a load may unmap the settings */
};

/* libbpf's callback has no context. */
static GString *warnings;

__attribute__((format(printf, 2, 0))) static int keep_warning(enum libbpf_print_level level,
							      const char *format, va_list args)
{
	if (level == LIBBPF_WARN && warnings)
		g_string_append_vprintf(warnings, format, args);
	return 0;
}

/* The verifier gives its reason just before its statistics; libbpf gives its own first. */
static int fail_with_warning(void)
{
	int code = last_errno();
	const char *log_path = g_getenv("BPFPERSIST_VERIFIER_LOG");
	g_auto(GStrv) lines = g_strsplit(warnings->str, "\n", 0);
	const char *reason = lines[0] ?: g_strerror(code);

	for (int i = 1; lines[0] && lines[i]; i++)
		if (g_str_has_prefix(lines[i], "processed "))
			reason = lines[i - 1];
	if (log_path)
		g_file_set_contents(log_path, warnings->str, -1, NULL);
	if (code == EPERM)
		return fail(EPERM, "the kernel does not let us load BPF programs; run as root, or "
				   "with CAP_BPF and CAP_PERFMON, and without lockdown");
	return fail(
		EINVAL,
		"cannot load the BPF programs: %s; BPFPERSIST_VERIFIER_LOG=FILE keeps the details",
		reason);
}

/*
 * For a type or kfunc that vmlinux lacks, libbpf searches the modules, which takes CAP_SYS_ADMIN.
 * Version 1.1 then fails the load. It tries only once, so let a harmless search be the first.
 */
static void forgo_modules(struct trace_bpf *skeleton)
{
	u32 id;

	if (bpf_btf_get_next_id(0, &id) != -EPERM)
		return;
	bpf_program__set_attach_target(skeleton->progs.track_fork, 0, "no such tracepoint");
	g_string_truncate(warnings, 0);
}

int loader__new(const struct trace *trace, struct loader **ret)
{
	OWNED(loader) struct loader *loader = g_new0(struct loader, 1);
	struct bpf_program *program;

	warnings = g_string_new(NULL);
	libbpf_set_print(keep_warning);
	loader->trace = trace;
	loader->skeleton = trace_bpf__open();
	if (!loader->skeleton)
		return fail_with_warning();
	forgo_modules(loader->skeleton);
	bpf_object__for_each_program(program, loader->skeleton->obj)
		bpf_program__set_autoload(program, false);
	loader__settings(loader)->geometry = trace->geometry;
	*ret = g_steal_pointer(&loader);
	return 0;
}

void loader__free(struct loader *loader)
{
	if (!loader)
		return;
	trace_bpf__destroy(loader->skeleton);
	g_string_free(g_steal_pointer(&warnings), true);
	g_free(loader);
}

struct settings *loader__settings(struct loader *loader)
{
	return (struct settings *)&loader->skeleton->rodata->settings;
}

struct trigger_settings *loader__triggers(struct loader *loader)
{
	return (struct trigger_settings *)&loader->skeleton->rodata->triggers;
}

static struct bpf_program *find_program(const struct loader *loader, const char *name)
{
	g_autofree char *twin = g_strconcat(name, "_classic", NULL);
	struct bpf_object *object = loader->skeleton->obj;

	if (loader->takes_twins && bpf_object__find_program_by_name(object, twin))
		name = twin;
	return bpf_object__find_program_by_name(object, name);
}

void loader__want(struct loader *loader, const char *program)
{
	loader->takes_twins = loader__settings(loader)->skips_preempted_programs;
	bpf_program__set_autoload(find_program(loader, program), true);
}

void loader__want_caches(struct loader *loader)
{
	loader->wants_caches = true;
}

static int bind_map(const struct loader *loader, struct bpf_map *map)
{
	bool is_control = map == loader->skeleton->maps.bss;
	OWNED(fd) int fd = -1;

	if (bpf_map__is_internal(map) && !is_control)
		return 0;
	if (map == loader->skeleton->maps.captures &&
	    !loader->skeleton->rodata->settings.has_classic_syscalls)
		bpf_map__set_max_entries(map, 1);
	if (map == loader->skeleton->maps.captures || map == loader->skeleton->maps.known_code)
		return bpf_map__set_autocreate(map, loader->wants_caches);
	if (map == loader->skeleton->maps.ticker)
		return bpf_map__set_autocreate(
			map, bpf_program__autoload(loader->skeleton->progs.trigger_wind));
	fd = pins__get(loader->trace->pins, is_control ? CONTROL_PIN : bpf_map__name(map));
	if (fd == -ENOENT)
		return bpf_map__set_autocreate(map, false);
	if (fd < 0)
		return fd;
	return bpf_map__reuse_fd(map, fd) ? fail_with_warning() : 0;
}

int loader__load(struct loader *loader)
{
	struct bpf_map *map;

	bpf_object__for_each_map(map, loader->skeleton->obj) {
		int err = bind_map(loader, map);

		if (err)
			return err;
	}
	return bpf_object__load(loader->skeleton->obj) ? fail_with_warning() : 0;
}

int loader__program_fd(const struct loader *loader, const char *program)
{
	return bpf_program__fd(find_program(loader, program));
}

int loader__ticker_fd(const struct loader *loader)
{
	return bpf_map__fd(loader->skeleton->maps.ticker);
}
