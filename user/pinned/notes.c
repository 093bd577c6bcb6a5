// SPDX-License-Identifier: GPL-2.0
#include "pinned/notes.h"

#include <sys/prctl.h>

#include "pinned/clock.h"

#define NOTES_PIN "notes"

static const struct member note_members[] = {
	NUMBER_MEMBER(struct pinned_note, time),
	STRING_MEMBER(struct pinned_note, text),
	BYTES_MEMBER(struct pinned_note, task),
	{ 0 },
};

static const struct schema note_schema = { sizeof(struct pinned_note), note_members };

static const struct member notes_members[] = {
	LIST_MEMBER(struct notes, marks, &note_schema),
	LIST_MEMBER(struct notes, restarts, &note_schema),
	NUMBER_MEMBER(struct notes, marks_overwritten),
	{ 0 },
};

static const struct schema notes_schema = { sizeof(struct notes), notes_members };

int notes__load(const struct trace *trace, struct notes **ret)
{
	int err = document_load(trace->pins, NOTES_PIN, &notes_schema, (void **)ret);

	if (err == -ENOENT)
		*ret = document_new(&notes_schema);
	else if (err)
		return err;
	for_each_item(struct pinned_note, mark, (*ret)->marks) {
		mark->text = mark->text ?: g_strdup("");
		mark->task.comm[TASK_COMM_LEN - 1] = '\0';
	}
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
	if (list->len >= MAX_NOTES) {
		document_free(&note_schema, g_ptr_array_steal_index(list, 0));
		notes->marks_overwritten += text != NULL;
	}
	note = document_new(&note_schema);
	note->time = reading.now;
	note->text = g_strdup(text);
	note->task.pid = note->task.tid = (s32)(reading.ids >> 32);
	prctl(PR_GET_NAME, note->task.comm);
	g_ptr_array_add(list, note);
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
