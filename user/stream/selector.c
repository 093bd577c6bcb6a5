// SPDX-License-Identifier: GPL-2.0
#include "stream/selector.h"

#include <event-parse.h>

#include "base/lists.h"
#include "catalog/filter.h"
#include "catalog/spec.h"

static int select_types(struct selector *selector, char **specs, const struct trace_info *info)
{
	g_autofree char **names = g_new0(char *, info->types->len + 1);
	g_autoptr(GPtrArray) matched = NULL;
	int err;

	for_each_item(struct event_type, type, info->types)
		names[type->index] = type->name;
	err = specs ? specs_match(specs, names, &matched) : 0;
	if (err)
		return err;
	for_each_item(struct event_type, type, info->types) {
		struct type_rule *rule = &selector->rules[type->index];

		rule->is_selected = !matched || g_ptr_array_find(matched, type->name, NULL);
		rule->is_note = g_str_equal(type->name, MARK_EVENT) ||
				g_str_equal(type->name, TRIGGER_EVENT);
	}
	return 0;
}

static int compile_filters(struct selector *selector, const char *text,
			   const struct trace_info *info)
{
	g_autofree struct tep_event **formats = g_new0(struct tep_event *, info->types->len + 1);
	g_autoptr(GPtrArray) rules = g_ptr_array_new();
	int err;

	for_each_item(struct event_type, type, info->types) {
		if (!selector->rules[type->index].is_selected)
			continue;
		formats[rules->len] = type->format;
		g_ptr_array_add(rules, &selector->rules[type->index]);
	}
	err = filters_compile(text, formats, rules->len, info->arch, &selector->filters);
	for (u32 i = 0; !err && info->is_live && i < rules->len; i++)
		err = filter_check_namespace(text, formats[i]);
	for (u32 i = 0; !err && i < rules->len; i++)
		((struct type_rule *)rules->pdata[i])->filter = selector->filters->pdata[i];
	return err;
}

static int select_cpus(struct selector *selector, char **values, const struct trace_info *info)
{
	if (info->lacks_cpus)
		return fail(ENOENT,
			    "this trace has no CPU numbers (perf record needs --sample-cpu)");
	selector->cpu_count = info->possible_cpus;
	selector->cpus = g_new0(bool, selector->cpu_count);
	return parse_cpus(values, selector->cpu_count, selector->cpus);
}

static void find_subject(struct type_rule *rule, const struct event_type *type)
{
	rule->subject = subject_of(type->name, type->format);
	for (unsigned i = 0; i < rule->subject.count; i++) {
		g_autoptr(GString) comm = g_string_new(rule->subject.tids[i]->name);

		rule->tids[i] = field__from_format(rule->subject.tids[i]);
		if (g_string_replace(comm, "pid", "comm", 1))
			rule->comms[i] = field__find(type, comm->str);
	}
}

int selector__init(struct selector *selector, const struct selection *selection,
		   const struct trace_info *info)
{
	int err;

	selector->rules = g_new0(struct type_rule, info->types->len);
	err = select_types(selector, selection->events, info);
	if (!err && selection->filter)
		err = compile_filters(selector, selection->filter, info);
	if (!err && selection->cpus)
		err = select_cpus(selector, selection->cpus, info);
	err = err ?: task_set__new(selection, info, &selector->tasks);
	if (selector->tasks)
		for_each_item(struct event_type, type, info->types)
			find_subject(&selector->rules[type->index], type);
	return err;
}

void selector__clear(struct selector *selector)
{
	g_free(selector->rules);
	g_clear_pointer(&selector->filters, g_ptr_array_unref);
	task_set__free(selector->tasks);
	g_free(selector->cpus);
}

bool selector__has_content(const struct selector *selector, const struct event *sample)
{
	const struct type_rule *rule = &selector->rules[sample->type->index];
	struct filter_input input = {
		.record = sample->raw,
		.comm = sample->task->comm,
		.size = sample->raw_size,
		.cpu = sample->cpu,
		.tid = sample->task->tid,
	};

	if (!rule->is_selected || !rule->filter)
		return rule->is_selected;
	return filter__matches(rule->filter, &input);
}

static bool has_named_task(const struct selector *selector, const struct task_table *tasks,
			   const struct event *sample, unsigned which)
{
	const struct type_rule *rule = &selector->rules[sample->type->index];
	s32 tid = (s32)field__number(&rule->tids[which], sample);
	const struct task *known = task_table__find(tasks, tid, sample->cpu);
	struct task guessed = { .pid = tid, .tid = tid };
	const char *comm;
	size_t size;

	if (known)
		return task_set__has(selector->tasks, known);
	/* A task that has not run yet in the trace is known only from this record. */
	comm = field__bytes(&rule->comms[which], sample, &size);
	memcpy(guessed.comm, comm, MIN(size, sizeof(guessed.comm) - 1));
	return task_set__has(selector->tasks, &guessed);
}

bool selector__has_origin(const struct selector *selector, const struct task_table *tasks,
			  const struct event *sample)
{
	static const struct field common_flags = { .offset = 2, .size = 1 };
	const struct type_rule *rule = &selector->rules[sample->type->index];

	if (!rule->is_note && !selector__has_cpu(selector, sample->cpu))
		return false;
	if (!selector->tasks || subject__is_machine_wide(&rule->subject))
		return true;
	for (unsigned i = 0; i < rule->subject.count; i++)
		if (has_named_task(selector, tasks, sample, i))
			return true;
	if (rule->subject.count && field__number(&common_flags, sample) &
					   (CONTEXT_HARDIRQ | CONTEXT_SOFTIRQ | CONTEXT_NMI))
		return false;
	return rule->subject.current && task_set__has(selector->tasks, sample->task);
}
