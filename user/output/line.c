// SPDX-License-Identifier: GPL-2.0
#include "output/line.h"

#include "output/append.h"
#include "output/colour.h"
#include "output/record.h"
#include "stream/field.h"

#define COMM_WIDTH (TASK_COMM_LEN - 1)
#define ID_WIDTH 7

struct line_type {
	const struct event_type *type;
	GString *label;		       /* the name, with what surrounds it in this format */
	struct record_printer *record; /* NULL for a sampled event */
	bool is_note;
	struct field note_text;
};

struct line_printer {
	const struct trace_info *info;
	enum line_format format;
	GString *json_host;
	GPtrArray *types; /* of struct line_type, by index; NULL until needed */
};

static void free_type(void *item)
{
	struct line_type *type = item;

	if (!type)
		return;
	g_string_free(type->label, true);
	record_printer__free(type->record);
	g_free(type);
}

struct line_printer *line_printer__new(const struct trace_info *info, enum line_format format)
{
	struct line_printer *printer = g_new0(struct line_printer, 1);

	printer->info = info;
	printer->format = format;
	printer->types = g_ptr_array_new_with_free_func(free_type);
	printer->json_host = g_string_new(",\"host\":");
	append_json_string(printer->json_host, info->host ?: "", G_MAXUINT16);
	return printer;
}

void line_printer__free(struct line_printer *printer)
{
	if (!printer)
		return;
	g_ptr_array_unref(printer->types);
	g_string_free(printer->json_host, true);
	g_free(printer);
}

static void set_colour(const struct line_printer *printer, const char *colour, GString *out)
{
	if (printer->format == LINE_COLOURED_TEXT)
		append_string(out, colour);
}

/* Each subsystem keeps one colour, from trace to trace. */
static const char *colour_of(const char *name)
{
	static const char *const colours[] = { COLOUR_GREEN, COLOUR_CYAN, COLOUR_BLUE,
					       COLOUR_MAGENTA };
	g_autofree char *system = g_strndup(name, strcspn(name, ":"));

	return colours[g_str_hash(system) % G_N_ELEMENTS(colours)];
}

static GString *make_label(const struct line_printer *printer, const struct line_type *type)
{
	const char *name = type->type->name, *colon = strchr(name, ':');
	GString *label = g_string_new(NULL);

	if (printer->format == LINE_JSON) {
		append_json_string(label, name, G_MAXUINT16);
		return label;
	}
	/* Perfetto draws these as instants on the thread. */
	if (printer->format == LINE_FTRACE && type->is_note)
		name = "tracing_mark_write";
	else if (printer->format == LINE_FTRACE && type->record && colon)
		name = colon + 1;
	set_colour(printer, type->is_note ? COLOUR_NOTE : colour_of(name), label);
	append_printable(label, name, strlen(name));
	append_string(label, ": ");
	if (!type->is_note)
		set_colour(printer, COLOUR_OFF, label);
	return label;
}

const struct line_type *line_printer__type(struct line_printer *printer,
					   const struct event_type *type)
{
	struct line_type *made;

	if (type->index >= printer->types->len)
		g_ptr_array_set_size(printer->types, (int)type->index + 1);
	if (printer->types->pdata[type->index])
		return printer->types->pdata[type->index];
	made = g_new0(struct line_type, 1);
	made->type = type;
	made->is_note = !strcmp(type->name, MARK_EVENT) || !strcmp(type->name, TRIGGER_EVENT);
	made->note_text = field__find(type, "text");
	if (type->format)
		made->record =
			record_printer__new(printer->info, type, printer->format != LINE_FTRACE);
	made->label = make_label(printer, made);
	return printer->types->pdata[type->index] = made;
}

static struct event record_of(const struct line *line)
{
	return (struct event){ .raw = line->raw, .raw_size = line->raw_size };
}

static void append_label(const struct line *line, GString *out)
{
	append_bytes(out, line->type->label->str, line->type->label->len);
}

/* Appends the time up to its decimal point, and gives the nanoseconds. */
static u32 append_second(const struct line_printer *printer, u64 time, struct line_clock *clock,
			 GString *out)
{
	const struct trace_info *info = printer->info;
	u64 shown = time + (info->has_wall_clock ? info->wall_offset : 0);

	if (!clock->size || clock->second != shown / NSEC_PER_SEC) {
		clock->second = shown / NSEC_PER_SEC;
		clock->text =
			(printer->format == LINE_JSON ? format_utc : format_date_time)(info, time);
		clock->size = strcspn(clock->text.text, ".") + 1;
	}
	memcpy(append_room(out, sizeof(clock->text)), &clock->text, sizeof(clock->text));
	out->len += clock->size;
	return shown % NSEC_PER_SEC;
}

static void append_cpu(u32 cpu, GString *out)
{
	append_string(out, " [");
	if (cpu < 1000)
		append_digits(out, cpu, 3);
	else
		append_signed(out, (s32)cpu);
	append_string(out, "] ");
}

static void append_frame(const struct frame *frame, GString *out)
{
	append_string(out, frame->symbol->name);
	append_char(out, '+');
	append_address(out, frame->offset);
	append_string(out, " (");
	append_string(out, frame->symbol->object->path);
	append_char(out, ')');
}

static void append_body(const struct line *line, GString *out)
{
	struct event record = record_of(line);

	if (line->type->record) {
		record_printer__text(line->type->record, &record, out);
		return;
	}
	append_string(out, "period=");
	append_unsigned(out, line->count);
	if (line->addr) {
		append_string(out, " addr=");
		append_address(out, line->addr);
	}
	if (line->stack && line->stack->depth) {
		append_char(out, ' ');
		append_frame(&line->stack->frames[0], out);
	}
}

static void append_task(const struct task *task, GString *out)
{
	size_t start = out->len;

	append_printable(out, task->comm, sizeof(task->comm));
	pad_after(out, start, COMM_WIDTH);
	append_char(out, ' ');
	start = out->len;
	if (task->pid != task->tid && task->pid >= 0) {
		append_signed(out, task->pid);
		append_char(out, '/');
	}
	append_signed(out, task->tid);
	pad_before(out, start, ID_WIDTH, ' ');
	append_char(out, ' ');
}

static void append_text(const struct line_printer *printer, const struct line *line,
			struct line_clock *clock, GString *out)
{
	set_colour(printer, COLOUR_DIM, out);
	append_digits(out, append_second(printer, line->time, clock, out) / NSEC_PER_USEC, 6);
	if (printer->info->lacks_cpus)
		append_char(out, ' ');
	else
		append_cpu(line->cpu, out);
	set_colour(printer, COLOUR_OFF, out);
	if (!line->type && !line->count) {
		set_colour(printer, COLOUR_NOTE, out);
		append_string(out, "--- recording resumed ---");
	} else if (!line->type) {
		set_colour(printer, COLOUR_LOSS, out);
		append_string(out, "--- gap: ");
		append_unsigned(out, line->count);
		append_string(out, line->count == 1 ? " event lost ---" : " events lost ---");
	} else {
		append_task(&line->task, out);
		append_label(line, out);
		append_body(line, out);
	}
	set_colour(printer, COLOUR_OFF, out);
	append_char(out, '\n');
	for (u32 i = 0; line->has_call_chain && i < line->stack->depth; i++) {
		append_char(out, '\t');
		set_colour(printer, i < line->stack->kernel_depth ? COLOUR_DIM : "", out);
		append_frame(&line->stack->frames[i], out);
		set_colour(printer, COLOUR_OFF, out);
		append_char(out, '\n');
	}
}

static void append_json_fields(const struct line *line, GString *out)
{
	struct event record = record_of(line);

	if (line->type->record) {
		record_printer__json(line->type->record, &record, out);
		return;
	}
	append_string(out, "\"fields\":{\"ip\":\"");
	append_address(out, line->ip);
	append_string(out, "\",\"addr\":\"");
	append_address(out, line->addr);
	append_string(out, "\",\"period\":");
	append_unsigned(out, line->count);
	append_char(out, '}');
}

static void append_json_stack(const struct stack *stack, GString *out)
{
	g_autoptr(GString) frame = g_string_sized_new(256);

	for (u32 i = 0; i < stack->depth; i++) {
		if (i)
			append_char(out, ',');
		frame->len = 0;
		append_frame(&stack->frames[i], frame);
		append_json_string(out, frame->str, frame->len);
	}
}

static void append_json(const struct line_printer *printer, const struct line *line,
			struct line_clock *clock, GString *out)
{
	append_string(out, "{\"time_ns\":");
	append_unsigned(out, line->time);
	if (printer->info->has_wall_clock) {
		append_string(out, ",\"wall\":\"");
		append_digits(out, append_second(printer, line->time, clock, out), 9);
		append_string(out, "Z\"");
	} else {
		append_string(out, ",\"wall\":null");
	}
	append_bytes(out, printer->json_host->str, printer->json_host->len);
	append_string(out, ",\"cpu\":");
	if (printer->info->lacks_cpus)
		append_string(out, "null");
	else
		append_signed(out, (s32)line->cpu);
	if (!line->type) {
		append_string(out, ",\"pid\":null,\"tid\":null,\"comm\":null,\"event\":\"" GAP_EVENT
				   "\",\"fields\":{\"lost\":");
		append_unsigned(out, line->count);
		append_string(out, "},\"stack\":[]}\n");
		return;
	}
	append_string(out, ",\"pid\":");
	append_signed(out, line->task.pid);
	append_string(out, ",\"tid\":");
	append_signed(out, line->task.tid);
	append_string(out, ",\"comm\":");
	append_json_string(out, line->task.comm, sizeof(line->task.comm));
	append_string(out, ",\"event\":");
	append_label(line, out);
	append_char(out, ',');
	append_json_fields(line, out);
	append_string(out, ",\"stack\":[");
	if (line->stack)
		append_json_stack(line->stack, out);
	append_string(out, "]}\n");
}

/* Interrupts off, reschedule, interrupt context and preemption depth, from the common fields. */
static void append_ftrace_flags(const struct line *line, GString *out)
{
	u8 flags = line->raw_size >= 4 ? line->raw[2] : 0;
	u8 depth = line->raw_size >= 4 ? line->raw[3] & 15 : 0;
	int context = !!(flags & CONTEXT_SOFTIRQ) + 2 * !!(flags & CONTEXT_HARDIRQ);

	append_char(out, ".d"[flags & 1]);
	append_char(out, ".n"[flags >> 2 & 1]);
	append_char(out, (flags & CONTEXT_NMI ? "zzZZ" : ".shH")[context]);
	append_char(out, ".123456789abcdef"[depth]);
}

static void append_ftrace_task(const struct task *task, GString *out)
{
	size_t start = out->len;

	if (task->tid && *task->comm)
		append_printable(out, task->comm, sizeof(task->comm));
	else
		append_string(out, task->tid ? "<...>" : "<idle>");
	pad_before(out, start, TASK_COMM_LEN, ' ');
	append_char(out, '-');
	start = out->len;
	append_unsigned(out, MAX(task->tid, 0));
	pad_after(out, start, ID_WIDTH);
	append_string(out, " (");
	start = out->len;
	if (task->pid > 0)
		append_signed(out, task->pid);
	pad_before(out, start, ID_WIDTH, task->pid > 0 ? ' ' : '-');
	append_char(out, ')');
}

static void append_ftrace(const struct line *line, GString *out)
{
	struct event record = record_of(line);
	size_t size;

	if (!line->type && !line->count) {
		append_string(out, "# recording resumed\n");
		return;
	}
	if (!line->type) {
		g_string_append_printf(out, "CPU:%d [LOST %llu EVENTS]\n", (s32)line->cpu,
				       line->count);
		return;
	}
	append_ftrace_task(&line->task, out);
	append_cpu(MAX((s32)line->cpu, 0), out);
	append_ftrace_flags(line, out);
	append_char(out, ' ');
	append_unsigned(out, line->time / NSEC_PER_SEC);
	append_char(out, '.');
	append_digits(out, line->time % NSEC_PER_SEC / NSEC_PER_USEC, 6);
	append_string(out, ": ");
	append_label(line, out);
	if (line->type->is_note) {
		const char *text = field__bytes(&line->type->note_text, &record, &size);

		g_string_append_printf(out, "I|%d|", MAX(line->task.pid, 0));
		append_printable(out, text, size);
	} else {
		append_body(line, out);
	}
	append_char(out, '\n');
}

void line_printer__append(const struct line_printer *printer, const struct line *line,
			  struct line_clock *clock, GString *out)
{
	if (printer->format == LINE_JSON)
		append_json(printer, line, clock, out);
	else if (printer->format == LINE_FTRACE)
		append_ftrace(line, out);
	else
		append_text(printer, line, clock, out);
}

const char *line_format__header(enum line_format format)
{
	/* Perfetto tells the format by the first of these lines. */
	if (format == LINE_FTRACE)
		return "# tracer: nop\n#\n"
		       "#           TASK-PID       TGID    CPU#  ||||  TIMESTAMP  FUNCTION\n";
	return "";
}
