// SPDX-License-Identifier: GPL-2.0
/* Detaching events, stopping and starting. Attaching is in attach.c. */
#include "pinned/change.h"

#include "pinned/clock.h"
#include "pinned/links.h"
#include "pinned/notes.h"
#include "pinned/trigger.h"

int trace__detach(struct trace *trace, GPtrArray *names)
{
	g_autofree s64 *skipped = NULL;
	int err = links_count_skipped(trace, &skipped);

	if (err)
		return err;
	for_each_item(char, name, names) {
		struct manifest_event *event = manifest__find(trace->manifest, name);

		event->attached = false;
		event->skipped_earlier = skipped[event->type];
	}
	return trace__commit(trace) ?: wait_for_writers();
}

int trace__stop(struct trace *trace)
{
	__atomic_store_n(&trace->control->paused, 1, __ATOMIC_SEQ_CST);
	return links_sweep(trace) ?: wait_for_writers() ?: triggers_after_stop(trace);
}

int trace__start(struct trace *trace)
{
	bool is_paused = trace__is_paused(trace);
	int err;

	if (is_paused && trace__needs_rearming(trace))
		return 0;
	/* Links that are made for a trace which then stays stopped are swept again. */
	trace->has_uncommitted_pins = true;
	err = links_restore(trace);
	if (!err && is_paused)
		err = notes_add_restart(trace) ?: triggers_before_recording(trace);
	if (err)
		return err;
	/* Not otherwise: a trigger may have frozen it just now. */
	if (is_paused)
		__atomic_store_n(&trace->control->paused, 0, __ATOMIC_SEQ_CST);
	trace->has_uncommitted_pins = false;
	return triggers_wind(trace);
}
