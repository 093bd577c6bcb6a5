// SPDX-License-Identifier: GPL-2.0
#include "script.h"

#include <stdio.h>

#include "stream/devices.h"
#include "stream/kallsyms.h"
#include "stream/note.h"

#define RANDOM_TASKS 12

#define FORMAT(name, id, fields, print)                                                           \
	"name: " name "\nID: " #id "\nformat:\n"                                                  \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"                    \
	"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"                    \
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n" fields "\nprint fmt: " print \
	"\n"

static const char switch_format[] =
	FORMAT("sched_switch", 1,
	       "\tfield:pid_t prev_pid;\toffset:8;\tsize:4;\tsigned:1;\n"
	       "\tfield:pid_t next_pid;\toffset:12;\tsize:4;\tsigned:1;\n"
	       "\tfield:char next_comm[16];\toffset:16;\tsize:16;\tsigned:0;\n",
	       "\"%d ==> %s:%d\", REC->prev_pid, REC->next_comm, REC->next_pid");
static const char waking_format[] =
	FORMAT("sched_waking", 2,
	       "\tfield:pid_t pid;\toffset:8;\tsize:4;\tsigned:1;\n"
	       "\tfield:char comm[16];\toffset:16;\tsize:16;\tsigned:0;\n",
	       "\"%s:%d\", REC->comm, REC->pid");
static const char complete_format[] = FORMAT("block_rq_complete", 3, "", "\"done\"");

static int next_event(struct source *source, const struct event **ret)
{
	struct script *script = (struct script *)source;

	if (script->delivered == script->events->len)
		return 0;
	*ret = &g_array_index(script->events, struct event, script->delivered++);
	return 1;
}

static void free_script(struct source *source)
{
	struct script *script = (struct script *)source;

	trace_info__free(source->info);
	g_array_unref(script->events);
	g_ptr_array_unref(script->memory);
	g_free(script);
}

static const struct event_type *add_type(struct trace_info *info, const char *name,
					 const char *format, u64 sample_type)
{
	struct perf_event_attr attr = {
		.type = format ? PERF_TYPE_TRACEPOINT : PERF_TYPE_SOFTWARE,
		.config = format ? info->types->len + 1 : PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = format ? 1 : 99,
		.freq = !format,
		.sample_type = sample_type,
	};
	struct event_type *type;

	if (trace_info__add_type(info, name, format, &attr, &type))
		g_error("%s", error_message());
	return type;
}

struct script *script__new(void)
{
	struct script *script = g_new0(struct script, 1);
	struct trace_info *info = trace_info__new();

	script->source = (struct source){ .info = info, .next = next_event, .free = free_script };
	script->events = g_array_new(false, false, sizeof(struct event));
	script->memory = g_ptr_array_new_with_free_func(g_free);
	info->name = g_strdup("scripted");
	info->host = g_strdup("host");
	info->kernel_release = g_strdup("6.1.0");
	info->arch = g_strdup("x86_64");
	info->possible_cpus = SCRIPT_CPUS;
	info->online_cpus = SCRIPT_CPUS - 1;
	info->page_size = 4096;
	info->clock_id = CLOCK_BOOTTIME;
	info->has_wall_clock = true;
	info->wall_offset = SCRIPT_WALL_OFFSET;
	info->printk_formats = g_strdup("0xffffffff82000000 : \"text\"\n");
	script->switch_type =
		add_type(info, "sched:sched_switch", switch_format, PERF_SAMPLE_CALLCHAIN);
	script->waking_type = add_type(info, "sched:sched_waking", waking_format, 0);
	script->complete_type = add_type(info, "block:block_rq_complete", complete_format, 0);
	script->clock_type =
		add_type(info, "cpu-clock", NULL,
			 PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_ADDR | PERF_SAMPLE_BRANCH_STACK);
	return script;
}

static void *keep(struct script *script, const void *bytes, size_t size)
{
	void *copy = g_memdup2(bytes, size);

	g_ptr_array_add(script->memory, copy);
	return copy;
}

void script__add(struct script *script, struct event event)
{
	struct trace_info *info = script->source.info;

	event.task = keep(script, event.task, sizeof(*event.task));
	event.other = keep(script, event.other, sizeof(*event.other));
	event.raw = keep(script, event.raw, event.raw_size);
	event.stack = keep(script, event.stack, event.stack_size * sizeof(u64));
	event.branches = keep(script, event.branches, event.branch_count * sizeof(*event.branches));
	if (event.kind == EVENT_MAPPING)
		event.mapping = keep(script, event.mapping, sizeof(*event.mapping));
	if (event.kind == EVENT_SAMPLE) {
		struct event_type *type = info->types->pdata[event.type->index];

		type->counts.held++;
		type->counts.fired++;
		info->first_time = info->first_time ?: event.time;
		info->last_time = event.time;
	}
	g_array_append_val(script->events, event);
}

void script__add_sample(struct script *script, const struct event_type *type, u64 time, u32 cpu,
			struct task task, const struct task *other)
{
	struct sched_record record = { .type = type->attr.config, .common_pid = task.tid };

	if (other) {
		record.pid = type == script->switch_type ? task.tid : other->tid;
		record.next_pid = other->tid;
		memcpy(record.comm, other->comm, sizeof(record.comm));
	}
	script__add(script, (struct event){ .time = time,
					    .cpu = cpu,
					    .task = &task,
					    .other = type == script->switch_type ? other : NULL,
					    .type = type,
					    .raw = (const u8 *)&record,
					    .raw_size = sizeof(record) - time % 8,
					    .period = 1 + time % 3 });
}

static void add_random_profile_sample(struct script *script, GRand *rand, struct event event)
{
	u64 address = SCRIPT_KERNEL_TEXT + g_rand_int(rand) % (SCRIPT_SYMBOLS * SCRIPT_SYMBOL_SIZE);
	u64 stack[] = { PERF_CONTEXT_KERNEL, address, PERF_CONTEXT_USER, g_rand_int(rand) };
	struct perf_branch_entry branch = { .from = stack[3], .to = address, .mispred = true };

	event.type = script->clock_type;
	event.user_mode = g_rand_boolean(rand);
	event.ip = stack[event.user_mode ? 3 : 1];
	event.addr = g_rand_int(rand);
	event.period = g_rand_int(rand);
	event.stack = stack;
	event.stack_size = g_rand_int(rand) % 3 * 2;
	event.branches = &branch;
	event.branch_count = g_rand_boolean(rand);
	script__add(script, event);
}

static void add_random_side_event(struct script *script, GRand *rand, struct event event,
				  struct task *other)
{
	struct mapping mapping = { .start = g_rand_int(rand),
				   .length = 8192,
				   .file_offset = 4096,
				   .inode = 7,
				   .major = 8,
				   .minor = 9,
				   .path = "/no/such \xff.so" };

	event.kind = g_rand_int_range(rand, EVENT_GAP, EVENT_MAPPING + 1);
	if (event.kind == EVENT_GAP) {
		event.task = NULL;
		event.lost = g_rand_int(rand) % 3;
	} else if (event.kind == EVENT_FORK) {
		other->pid = g_rand_boolean(rand) ? other->tid : event.task->pid;
		event.other = other;
	} else if (event.kind == EVENT_EXEC) {
		event.path = "/bin/with\nnewline";
	} else if (event.kind == EVENT_EXIT) {
		event.exit_code = g_rand_int_range(rand, 0, 65536);
	} else {
		mapping.build_id_size = g_rand_int_range(rand, 0, 3) * 10;
		memset(mapping.build_id, 0xab, mapping.build_id_size);
		event.mapping = &mapping;
	}
	script__add(script, event);
}

static void add_random_event(struct script *script, GRand *rand, u64 time, struct task *tasks)
{
	u32 cpu = g_rand_int(rand) % SCRIPT_CPUS, first = g_rand_int(rand) % RANDOM_TASKS;
	struct task *task = &tasks[first], idle = {};
	struct task *other =
		&tasks[(first + g_rand_int_range(rand, 1, RANDOM_TASKS)) % RANDOM_TASKS];
	struct event event = { .time = time, .cpu = cpu, .task = task };

	snprintf(idle.comm, sizeof(idle.comm), "swapper/%u", cpu);
	switch (g_rand_int(rand) % 9) {
	case 0:
		script__add_sample(script, script->switch_type, time, cpu, *task, other);
		break;
	case 1:
		script__add_sample(script, script->switch_type, time, cpu, idle, other);
		break;
	case 2:
		script__add_sample(script, script->waking_type, time, cpu, *task, other);
		break;
	case 3:
		snprintf(task->comm, sizeof(task->comm), "\033name-%09u", g_rand_int(rand) % 1000);
		break;
	case 4:
		task->cgroup = g_rand_int(rand) % 3;
		task->pid = g_rand_boolean(rand) ? task->tid : other->pid;
		break;
	case 5:
		add_random_side_event(script, rand, event, other);
		break;
	default:
		add_random_profile_sample(script, rand, event);
		break;
	}
}

static void add_machine(struct trace_info *info)
{
	struct mapping kernel = { .start = SCRIPT_KERNEL_TEXT,
				  .length = 16 * MIB,
				  .file_offset = SCRIPT_KERNEL_TEXT,
				  .build_id_size = 20,
				  .build_id = { 1, 2, 3 },
				  .path = KERNEL_MAP_PATH "_text" };
	g_autoptr(GString) symbols = g_string_new(NULL);

	kallsyms__add_map(info->kallsyms, &kernel);
	for (u64 i = 0; i < SCRIPT_SYMBOLS; i++)
		g_string_append_printf(symbols, "%llx %x function_%llu\n",
				       SCRIPT_KERNEL_TEXT + i * SCRIPT_SYMBOL_SIZE,
				       SCRIPT_SYMBOL_SIZE, i);
	kallsyms__add_saved(info->kallsyms, symbols->str, symbols->len);
	trace_info__add_cgroup(info, 1, "/");
	trace_info__add_cgroup(info, 2, "/system.slice/a b.service");
	info->scope = g_strdup("--cpu 0-3");
	trace_info__add_device(info, SCRIPT_DEVICE, "vda");
}

struct script *script__new_random(u32 seed, u32 count)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
	struct script *script = script__new();
	struct trace_info *info = script->source.info;
	struct event_type *lossy = info->types->pdata[1];
	struct task tasks[RANDOM_TASKS];
	struct note_sample sample;
	u64 time = NSEC_PER_SEC;

	add_machine(info);
	for (s32 i = 0; i < RANDOM_TASKS; i++)
		tasks[i] = (struct task){ 1 + i * 300000, 1 + i * 300000, .comm = "first" };
	for (u32 i = 0; i < count; i++)
		add_random_event(script, rand, time += g_rand_int(rand) % 3 * 1001, tasks);
	trace_info__add_note(info, &(struct note){ time + 1, "a \"mark\"", .task = tasks[0] });
	trace_info__add_note(info,
			     &(struct note){ time + 2, "runq > 5ms", true, 6000000, tasks[1], 0 });
	trace_info__add_note_types(info, false);
	for_each_item(struct note, note, info->notes)
		script__add(script, *note_sample__fill(&sample, info, note));
	lossy->counts.overwritten = 5;
	lossy->counts.dropped = 4;
	lossy->counts.lost = 3;
	lossy->counts.skipped = 2;
	info->tracking = (struct event_counts){ 6, 3, 2, 1, 1, -1 };
	info->complete_from = NSEC_PER_SEC + 1;
	info->complete_until = time;
	return script;
}
