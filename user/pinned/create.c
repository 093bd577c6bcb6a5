// SPDX-License-Identifier: GPL-2.0
/* The maps and the manifest of a new trace. */
#include <bpf/bpf.h>
#include <sys/stat.h>

#include "catalog/tracefs.h"
#include "pinned/memory.h"
#include "pinned/trace.h"

static int make_maps(struct trace *trace)
{
	const struct geometry *geometry = &trace->geometry;
	OWNED(mapped) struct mapped *lanes = NULL;
	OWNED(mapped) struct mapped *slabs = NULL;
	OWNED(mapped) struct mapped *ring = NULL;
	int err = mapped__create(CONTROL_PIN, sizeof(struct control), 1, &trace->control_map);

	if (!err)
		err = mapped__create_pinned(trace->pins, LANES_PIN, geometry_lane_size(geometry),
					    POOL_COUNT * geometry_lanes_per_pool(geometry), &lanes);
	if (!err)
		err = mapped__create_pinned(trace->pins, RING_PIN, sizeof(struct ring_slot),
					    geometry_ring_slots(geometry), &ring);
	if (!err)
		err = mapped__create_pinned(trace->pins, SLABS_PIN,
					    geometry->slab_size + SLAB_SLACK, geometry->slab_count,
					    &slabs);
	if (!err && geometry->ringbuf_size)
		err = ringbuf_pin(trace->pins, RINGBUF_PIN, geometry->ringbuf_size);
	if (err)
		return err;

	trace->control = trace->control_map->base;
	trace->control->magic = FORMAT_MAGIC;
	trace->control->version = FORMAT_VERSION;
	trace->control->geometry = *geometry;
	geometry_fill_ring(geometry, ring->base, trace->control->pools);
	return pins__add(trace->pins, CONTROL_PIN, trace->control_map->fd);
}

static char *user_name(void)
{
	const char *sudo_user = g_getenv("SUDO_USER");

	if (sudo_user)
		return g_strdup_printf("%s (as %s)", sudo_user, g_get_user_name());
	return g_strdup(g_get_user_name());
}

int trace__create(struct trace *trace, const struct buffer_plan *requested)
{
	OWNED(memory) struct memory *memory = NULL;
	struct buffer_plan plan = *requested;
	struct manifest *manifest;
	int err, oom_score;

	err = memory__measure(&memory) ?: memory__plan(memory, &plan, &trace->geometry);
	if (err)
		return err;

	trace->manifest = manifest = document_new(&manifest_schema);
	manifest->size = plan.size;
	manifest->tracking_size = plan.tracking_size;
	manifest->user = user_name();
	manifest->memory_cgroup = g_strdup(memory->cgroup);
	err = tracefs_read("events/header_page", &manifest->header_page);
	if (err)
		return err;

	if (mkdir(trace->pins->path, 0700))
		return fail_errno("cannot make %s", trace->pins->path);
	trace->has_uncommitted_pins = true;
	oom_score = memory_volunteer();
	err = make_maps(trace);
	memory_stop_volunteering(oom_score);
	return err;
}
