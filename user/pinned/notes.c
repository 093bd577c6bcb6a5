// SPDX-License-Identifier: GPL-2.0
#include "pinned/notes.h"

#include <sched.h>
#include <sys/prctl.h>

#include "pinned/clock.h"
#include "pinned/trigger.h"

#define NOTES_PIN "notes"

static const struct schema_member note_members[] = {
	NUMBER_MEMBER(struct pinned_note, time), STRING_MEMBER(struct pinned_note, text),
	BYTES_MEMBER(struct pinned_note, task),	 NUMBER_MEMBER(struct pinned_note, value),
	NUMBER_MEMBER(struct pinned_note, cpu),	 { 0 },
};

static const struct schema note_schema = { sizeof(struct pinned_note), note_members };

static const struct schema_member notes_members[] = {
	LIST_MEMBER(struct notes, marks, &note_schema),
	LIST_MEMBER(struct notes, restarts, &note_schema),
	LIST_MEMBER(struct notes, triggers, &note_schema),
	NUMBER_MEMBER(struct notes, marks_overwritten),
	{ 0 },
};

static const struct schema notes_schema = { sizeof(struct notes), notes_members };

static void mend(GPtrArray *list)
{
	for_each_item(struct pinned_note, note, list) {
		note->text = note->text ?: g_strdup("");
		note->task.comm[TASK_COMM_LEN - 1] = '\0';
	}
}

static struct pinned_note *append(GPtrArray *list)
{
	if (list->len >= MAX_NOTES)
		document_free(&note_schema, g_ptr_array_steal_index(list, 0));
	g_ptr_array_add(list, document_new(&note_schema));
	return list->pdata[list->len - 1];
}

static void add_firing(const struct trace *trace, GPtrArray *triggers)
{
	const struct pinned_note *last = triggers->len ? triggers->pdata[triggers->len - 1] : NULL;
	struct firing firing;

	trace__read_firing(trace, &firing);
	if (firing.time > (last ? last->time : 0))
		*append(triggers) = (struct pinned_note){ firing.time, g_strdup(firing.text),
							  firing.task, firing.value, firing.cpu };
}

int notes__load(const struct trace *trace, struct notes **ret)
{
	int err = document_load(trace->pins, NOTES_PIN, &notes_schema, (void **)ret);

	if (err == -ENOENT)
		*ret = document_new(&notes_schema);
	else if (err)
		return err;
	mend((*ret)->marks);
	mend((*ret)->triggers);
	add_firing(trace, (*ret)->triggers);
	return 0;
}

void notes__free(struct notes *notes)
{
	document_free(&notes_schema, notes);
}

/* Without a text it is a restart. */
static int add_note(const struct trace *trace, const char *text)
{
	OWNED(notes) struct notes *notes = NULL;
	struct pinned_note *note;
	GPtrArray *list;
	struct clock_reading reading;
	int err = notes__load(trace, &notes) ?: trace__read_clock(trace, &reading);

	if (err)
		return err;
	list = text ? notes->marks : notes->restarts;
	notes->marks_overwritten += text && list->len >= MAX_NOTES;
	note = append(list);
	note->time = reading.now;
	note->cpu = sched_getcpu();
	note->text = g_strdup(text);
	note->task.pid = note->task.tid = (s32)(reading.ids >> 32);
	prctl(PR_GET_NAME, note->task.comm);
	return document_store(trace->pins, NOTES_PIN, &notes_schema, notes);
}

int notes_add_mark(const struct trace *trace, const char *text)
{
	if (strlen(text) > MAX_MARK_LENGTH)
		return fail_usage("a mark holds at most %d bytes, and this one has %zu",
				  MAX_MARK_LENGTH, strlen(text));
	return add_note(trace, text);
}

int notes_add_restart(const struct trace *trace)
{
	return add_note(trace, NULL);
}

int notes_keep_firing(const struct trace *trace)
{
	OWNED(notes) struct notes *notes = NULL;

	return notes__load(trace, &notes)
		       ?: document_store(trace->pins, NOTES_PIN, &notes_schema, notes);
}
