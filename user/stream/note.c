// SPDX-License-Identifier: GPL-2.0
#include "stream/note.h"

#define FIELD(declaration, offset, size, is_signed) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #is_signed ";\n"

/* clang-format off */
#define FORMAT_START(name, id)						\
	"name: " name "\nID: " G_STRINGIFY(id) "\nformat:\n"		\
	FIELD("unsigned short common_type", 0, 2, 0)			\
	FIELD("unsigned char common_flags", 2, 1, 0)			\
	FIELD("unsigned char common_preempt_count", 3, 1, 0)		\
	FIELD("int common_pid", 4, 4, 1)				\
	"\n"								\
	FIELD("__data_loc char[] text", 8, 4, 0)

static const char mark_format[] =
	FORMAT_START("mark", MARK_ID)
	"\nprint fmt: \"%s\", __get_str(text)\n";

static const char trigger_format[] =
	FORMAT_START("trigger", TRIGGER_ID)
	FIELD("pid_t pid", 12, 4, 1)
	FIELD("u64 value", 16, 8, 0)
	FIELD("char comm[16]", 24, 16, 0)
	"\nprint fmt: \"%s: value=%llu comm=%s pid=%d\", "
	"__get_str(text), REC->value, REC->comm, REC->pid\n";
/* clang-format on */

/* A mark ends before `pid`. The text follows. */
struct note_record {
	u16 type;
	u8 flags;
	u8 preempt_count;
	s32 common_pid;
	u32 text_location;
	s32 pid;
	u64 value;
	char comm[TASK_COMM_LEN];
};

static int add_type(struct trace_info *info, bool is_trigger, bool even_unused)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.config = is_trigger ? TRIGGER_ID : MARK_ID,
		.sample_period = 1,
	};
	struct event_type *type;
	u64 count = 0;
	int err;

	for_each_item(struct note, note, info->notes)
		count += note->is_trigger == is_trigger;
	if (!count && !even_unused)
		return 0;
	err = trace_info__add_type(info, is_trigger ? TRIGGER_EVENT : MARK_EVENT,
				   is_trigger ? trigger_format : mark_format, &attr, &type);
	if (!err)
		type->counts = (struct event_counts){ .fired = count, .held = count };
	return err;
}

int trace_info__add_note_types(struct trace_info *info, bool even_unused)
{
	return add_type(info, false, even_unused) ?: add_type(info, true, even_unused);
}

const struct event *note_sample__fill(struct note_sample *sample, const struct trace_info *info,
				      const struct note *note)
{
	size_t fixed =
		note->is_trigger ? sizeof(struct note_record) : offsetof(struct note_record, pid);
	size_t text_size = strnlen(note->text, NOTE_TEXT_MAX) + 1;
	struct note_record record = {
		.type = note->is_trigger ? TRIGGER_ID : MARK_ID,
		.common_pid = note->task.tid,
		.text_location = text_size << 16 | fixed,
		.pid = note->task.tid,
		.value = note->value,
	};

	memcpy(record.comm, note->task.comm, sizeof(record.comm));
	g_strlcpy(mempcpy(sample->raw, &record, fixed), note->text, text_size);
	sample->event = (struct event){
		.kind = EVENT_SAMPLE,
		.cpu = note->cpu,
		.time = note->time,
		.task = &note->task,
		.type = trace_info__find_type(info, note->is_trigger ? TRIGGER_EVENT : MARK_EVENT),
		.raw = sample->raw,
		.raw_size = fixed + text_size,
		.period = 1,
	};
	return &sample->event;
}
