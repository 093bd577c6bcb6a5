// SPDX-License-Identifier: GPL-2.0
/* Detaching events, stopping and starting. Attaching is in attach.c. */
#include "pinned/change.h"

#include "pinned/clock.h"
#include "pinned/links.h"
#include "pinned/notes.h"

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
	return links_sweep(trace) ?: wait_for_writers();
}

int trace__start(struct trace *trace)
{
	int err;

	/* Links that are made for a trace which then stays stopped are swept again. */
	trace->has_uncommitted_pins = true;
	err = links_restore(trace);
	if (!err && trace__is_paused(trace))
		err = notes_add_restart(trace);
	if (err)
		return err;
	__atomic_store_n(&trace->control->paused, 0, __ATOMIC_SEQ_CST);
	trace->has_uncommitted_pins = false;
	return 0;
}
