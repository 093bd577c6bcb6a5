// SPDX-License-Identifier: GPL-2.0
#include "story.h"

#include "script.h"
#include "stream/field.h"
#include "stream/kallsyms.h"

#define FIELD_SIZE 16
#define RECORD_SIZE 256
#define STACK_LIMIT 8
#define FIRST_FIELD 4

static struct stream *stream;
static struct report *report;

static struct task parse_task(const char *word)
{
	struct task task = { .tid = (s32)strtol(strchr(word, '/') + 1, NULL, 10) };

	task.pid = task.tid;
	memcpy(task.comm, word, strcspn(word, "/"));
	return task;
}

static char **parse_line(const char *line)
{
	g_auto(GStrv) words = g_strsplit(line, " ", -1);
	g_autofree char *full = NULL;
	struct task prev, next;

	if (strcmp(words[3], "switch") != 0)
		return g_steal_pointer(&words);
	prev = parse_task(words[2]);
	next = parse_task(words[4]);
	full = g_strdup_printf(
		"%s %s %s sched:sched_switch prev_pid=%d next_pid=%d next_comm=%s prev_state=%s %s",
		words[0], words[1], words[2], prev.tid, next.tid, next.comm, words[5],
		words[6] ?: "");
	return g_strsplit(g_strchomp(full), " ", -1);
}

static bool is_number(const char *value)
{
	return g_ascii_isdigit(*value) || *value == '-';
}

/* A type has the fields of its first event. */
static const struct event_type *type_of(struct trace_info *info, char **words)
{
	g_autoptr(GString) format = g_string_new(NULL);
	g_autofree char *line = g_strjoinv(" ", words);
	bool is_tracepoint = strchr(words[3], ':');
	struct perf_event_attr attr = {
		.type = is_tracepoint ? PERF_TYPE_TRACEPOINT : PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_type = strstr(line, "stack=") ? PERF_SAMPLE_CALLCHAIN : 0,
	};
	struct event_type *type;

	if (trace_info__find_type(info, words[3]))
		return trace_info__find_type(info, words[3]);
	g_string_printf(format,
			"name: event\nID: %u\nformat:\n"
			"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n",
			100 + info->types->len);
	for (int i = FIRST_FIELD; words[i]; i++) {
		int length = (int)strcspn(words[i], "=");
		bool number = is_number(words[i] + length + 1);

		g_string_append_printf(
			format, "\tfield:%s %.*s%s;\toffset:%d;\tsize:%d;\tsigned:1;\n",
			number ? "long" : "char", length, words[i], number ? "" : "[16]",
			i * FIELD_SIZE, number ? 8 : FIELD_SIZE);
	}
	g_string_append(format, "\nprint fmt: \"%s\", __print_symbolic(0, { 3, \"NO_SOCKET\" })\n");
	if (trace_info__add_type(info, words[3], is_tracepoint ? format->str : NULL, &attr, &type))
		g_error("%s", error_message());
	return type;
}

static u32 parse_stack(struct trace_info *info, const char *text, u64 *stack)
{
	g_auto(GStrv) names = g_strsplit(text, ",", STACK_LIMIT - 1);
	u32 size = 1;

	stack[0] = PERF_CONTEXT_KERNEL;
	for (char **name = names; *name; name++) {
		u64 start =
			SCRIPT_KERNEL_TEXT + (u64)g_quark_from_string(*name) * SCRIPT_SYMBOL_SIZE;
		g_autofree char *line =
			g_strdup_printf("%llx %x %s\n", start, SCRIPT_SYMBOL_SIZE, *name);

		kallsyms__add_saved(info->kallsyms, line, strlen(line));
		stack[size++] = start + 4;
	}
	return size;
}

static void add_sample(struct script *script, struct event event, char **words)
{
	u8 record[RECORD_SIZE] = {};
	u64 stack[STACK_LIMIT];

	event.type = type_of(script->source.info, words);
	event.raw = record;
	event.raw_size = sizeof(record);
	event.stack = stack;
	for (int i = FIRST_FIELD; words[i]; i++) {
		g_auto(GStrv) pair = g_strsplit(words[i], "=", 2);
		struct field field = field__find(event.type, pair[0]);
		s64 number = strtoll(pair[1], NULL, 0);

		if (!strcmp(pair[0], "context"))
			record[2] = number;
		else if (!strcmp(pair[0], "period"))
			event.period = number;
		else if (!strcmp(pair[0], "stack"))
			event.stack_size = parse_stack(script->source.info, pair[1], stack);
		else if (is_number(pair[1]))
			memcpy(record + field.offset, &number, field.size);
		else
			g_strlcpy((char *)record + field.offset, pair[1], field.size);
	}
	script__add(script, event);
}

static void add_line(struct script *script, const char *line)
{
	g_auto(GStrv) words = parse_line(line);
	struct task task = parse_task(words[2]), child;
	struct event event = {
		.time = NSEC_PER_SEC + strtoull(words[0], NULL, 10) * NSEC_PER_USEC,
		.cpu = strtoul(words[1], NULL, 10),
		.task = &task,
	};

	if (!strcmp(words[3], "gap")) {
		event.kind = EVENT_GAP;
		event.task = NULL;
		event.lost = strtoull(words[4], NULL, 10);
	} else if (!strcmp(words[3], "fork")) {
		event.kind = EVENT_FORK;
		child = parse_task(words[4]);
		event.other = &child;
	} else if (!strcmp(words[3], "exec")) {
		event.kind = EVENT_EXEC;
		event.path = g_intern_string(words[4]);
	} else if (!strcmp(words[3], "exit")) {
		event.kind = EVENT_EXIT;
		event.exit_code = (int)strtol(words[4], NULL, 10);
	} else {
		add_sample(script, event, words);
		return;
	}
	script__add(script, event);
}

const struct report *tell_story(const char *view, const struct selection *selection,
				const char *const *lines)
{
	struct script *script = script__new();

	g_clear_pointer(&report, report__free);
	g_clear_pointer(&stream, stream__free);
	g_ptr_array_set_size(script->source.info->types, 0);
	if (*lines && g_str_has_prefix(*lines, "--"))
		script->source.info->scope = g_strdup(*lines++);
	for (; *lines; lines++)
		add_line(script, *lines);
	if (stream__new(&script->source, selection ?: &(struct selection){ 0 }, STREAM_SUMMARY,
			&stream) ||
	    report__new(stream, view, &(struct view_options){ 0 }, &report) || report__run(report))
		g_error("%s", error_message());
	return report;
}

const char *story_cells(const struct report *told, const char *table_key, const char *keys)
{
	g_auto(GStrv) columns = g_strsplit(keys, " ", -1);
	g_autoptr(GString) out = g_string_new(NULL);

	for_each_item(struct table, table, told->tables) {
		for (u32 row = 0; !strcmp(table->key, table_key) && row < table->shown; row++) {
			for (char **key = columns; *key; key++) {
				int column = table__find_column(table, *key);
				g_autofree char *text = NULL;

				g_assert_cmpint(column, >=, 0);
				text = cell__text(&table__row(table, row)[column],
						  table__column(table, column), told->info);
				g_string_append(out, key != columns ? "|" : row ? "\n" : "");
				g_string_append(out, text);
			}
		}
	}
	return g_intern_string(out->str);
}
