// SPDX-License-Identifier: GPL-2.0
#include "pinned/trace.h"

#include <sys/stat.h>

#include "pinned/consume.h"
#include "pinned/links.h"

static const char *manifest_pin(u32 generation)
{
	return generation & 1 ? "manifest_odd" : "manifest_even";
}

/* Without its control map a directory is no trace, so that goes first. */
static int remove_directory(const struct pins *pins)
{
	int err = pins__unlink(pins, CONTROL_PIN);
	g_auto(GStrv) names = pins__list(pins);

	for (char **name = names; *name && !err; name++)
		err = links_remove_pin(pins, *name);
	if (!err && rmdir(pins->path) && errno != ENOENT)
		err = fail_errno("cannot remove %s", pins->path);
	return err;
}

static void set_banks(const struct trace *trace, u8 banks)
{
	const GPtrArray *events = trace->manifest->events;

	for (u32 type = 0; type < MAX_EVENTS; type++) {
		u8 *bits = &trace->control->events[type].banks;
		bool is_on = type < events->len &&
			     ((struct manifest_event *)events->pdata[type])->attached;
		u8 wanted = is_on ? *bits | banks : *bits & ~banks;

		if (*bits != wanted)
			__atomic_store_n(bits, wanted, __ATOMIC_RELAXED);
	}
}

static int sweep(const struct trace *trace)
{
	/*
	 * A program may load an event's bits before a commit and the generation after it. With both
	 * bits alike, an event that the commit leaves alone cannot lose a hit that way.
	 */
	set_banks(trace, 3);
	return pins__unlink(trace->pins, manifest_pin(trace->control->generation + 1)) ?:
		       pins__unlink(trace->pins, UNFINISHED_PIN) ?:
							links_sweep(trace);
}

static int load_manifest(struct trace *trace)
{
	OWNED(manifest) struct manifest *manifest = NULL;
	int err = document_load(trace->pins, manifest_pin(trace->control->generation),
				&manifest_schema, (void **)&manifest);

	if (!err)
		err = manifest__check(manifest);
	if (err)
		return err;
	if (trace->manifest && trace->manifest->created != manifest->created)
		return fail(ENOENT, "another trace has taken the name");
	manifest__free(trace->manifest);
	trace->manifest = g_steal_pointer(&manifest);
	return 0;
}

static int check_control(const struct mapped *map)
{
	const struct control *control = map->base;

	if (control->magic != FORMAT_MAGIC)
		return fail(EBADMSG, "it was not made by bpfpersist");
	if (control->version != FORMAT_VERSION)
		return fail(EPROTO,
			    "it has format version %u, and this bpfpersist reads version %u",
			    control->version, FORMAT_VERSION);
	if (map->size < sizeof(*control) || !geometry_is_sane(&control->geometry))
		return fail(EBADMSG, "its control map is damaged");
	return 0;
}

static int load(struct trace *trace)
{
	int err = mapped__open(trace->pins, CONTROL_PIN, offsetof(struct control, generation),
			       &trace->control_map);

	if (err == -ENOENT)
		return remove_directory(trace->pins);
	if (err)
		return err;
	err = check_control(trace->control_map);
	if (!err && !((struct control *)trace->control_map->base)->generation) {
		g_clear_pointer(&trace->control_map, mapped__free);
		return remove_directory(trace->pins);
	}
	if (!err) {
		trace->control = trace->control_map->base;
		trace->geometry = trace->control->geometry;
		err = load_manifest(trace);
	}
	if (!err) {
		trace->clock_fd = pins__get(trace->pins, CLOCK_PIN);
		err = MIN(trace->clock_fd, 0);
	}
	if (err)
		return fail_within(
			-EBADMSG,
			"cannot open trace '%s', which 'bpfpersist detach%s --discard' removes",
			trace->pins->name, name_option(trace->pins->name));
	return sweep(trace) ?: trace__make_room(trace);
}

static int open_trace(const char *bpffs, const char *name, bool reserve, struct trace **ret)
{
	OWNED(trace) struct trace *trace = g_new0(struct trace, 1);
	int err;

	trace->clock_fd = -1;
	err = pins__open(bpffs, name, reserve, &trace->pins);
	if (!err)
		err = pins__check_directory(trace->pins) ?: load(trace);
	if (err)
		return err;
	if (!trace->manifest && !reserve)
		return no_such_trace(name);
	*ret = g_steal_pointer(&trace);
	return 0;
}

int trace__open(const char *bpffs, const char *name, struct trace **ret)
{
	return open_trace(bpffs, name, false, ret);
}

int trace__open_or_reserve(const char *bpffs, const char *name, struct trace **ret)
{
	return open_trace(bpffs, name, true, ret);
}

/* The cause of the failure that led here matters more than any further one. */
static void roll_back(struct trace *trace)
{
	g_autofree char *cause = g_strdup(error_message());

	if (!trace->control || !trace->control->generation)
		remove_directory(trace->pins);
	else if (!load_manifest(trace))
		sweep(trace);
	error_set(0, "%s", cause);
}

void trace__free(struct trace *trace)
{
	if (!trace)
		return;
	if (trace->has_uncommitted_pins)
		roll_back(trace);
	fd__cleanup(&trace->clock_fd);
	manifest__free(trace->manifest);
	mapped__free(trace->control_map);
	pins__free(trace->pins);
	g_free(trace);
}

int trace__commit(struct trace *trace)
{
	struct control *control = trace->control;
	u32 generation = control->generation + 1;
	int err = document_store(trace->pins, manifest_pin(generation), &manifest_schema,
				 trace->manifest);

	if (err)
		return err;
	set_banks(trace, 1 << (generation & 1));
	__atomic_store_n(&control->generation, generation, __ATOMIC_RELEASE);
	trace->has_uncommitted_pins = false;
	return sweep(trace);
}

int trace__relock(struct trace *trace)
{
	int err = pins__lock(trace->pins) ?: load_manifest(trace);

	if (err == -ENOENT)
		return fail(ENOENT, "trace '%s' has been detached", trace->pins->name);
	return err;
}

int trace__fail_as_fixed(const struct trace *trace, const char *option, const char *value)
{
	return fail_usage(
		"trace '%s' has %s %s, which cannot change; leave the option out, or give "
		"another --name",
		trace->pins->name, value ? option : "no", value ?: option);
}

int trace__remove(struct trace *trace)
{
	/* Classic programs run on for a while after their links are unpinned. */
	__atomic_store_n(&trace->control->paused, 1, __ATOMIC_RELEASE);
	return remove_directory(trace->pins);
}

int trace_discard(const char *bpffs, const char *name)
{
	OWNED(pins) struct pins *pins = NULL;
	struct stat status;
	int err = pins__open(bpffs, name, false, &pins) ?: pins__check_directory(pins);

	if (err)
		return err;
	return lstat(pins->path, &status) ? no_such_trace(name) : remove_directory(pins);
}
