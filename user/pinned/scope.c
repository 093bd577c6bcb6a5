// SPDX-License-Identifier: GPL-2.0
#include "pinned/scope.h"

#include <bpf/bpf.h>
#include <event-parse.h>

#include "catalog/subject.h"
#include "pinned/links.h"
#include "pinned/scope_plan.h"

#define SCOPE_PIN "scope"
#define SURVEY_PROGRAM "scope_survey"

/* The programs that keep marks true, which are also the names of their links' pins. */
static const struct {
	const char *name;
	u32 marks;
} keepers[] = {
	{ "scope_new_task", MARK_PID | MARK_COMM | MARK_CGROUP },
	{ "scope_rename", MARK_PID | MARK_COMM | MARK_CGROUP },
	{ "scope_move", MARK_CGROUP },
	{ "scope_mkdir", MARK_CGROUP },
};

int trace__set_scope(struct trace *trace, const struct scope_request *request)
{
	struct manifest *manifest = trace->manifest;
	OWNED(scope_plan) struct scope_plan *plan = NULL;
	OWNED(mapped) struct mapped *map = NULL;
	int err = scope_plan__new(request, &plan);

	if (err || (!plan->map->required && !plan->cpus))
		return err;
	manifest->scope_pids = g_steal_pointer(&plan->pids);
	manifest->scope_comms = g_steal_pointer(&plan->comms);
	manifest->scope_cgroups = g_steal_pointer(&plan->cgroups);
	manifest->scope_cpus = g_steal_pointer(&plan->cpus);
	manifest->scope_command = g_strdup(request->command);
	err = mapped__create_pinned(trace->pins, SCOPE_PIN,
				    sizeof(struct scope) + (plan->map->required ? SCOPE_TIDS : 0),
				    1, &map);
	if (!err)
		memcpy(map->base, plan->map, sizeof(struct scope));
	return err;
}

static bool differs(const char *requested, const char *kept)
{
	return requested && g_strcmp0(requested, kept) != 0;
}

int trace__check_scope(const struct trace *trace, const struct scope_request *request)
{
	const struct manifest *manifest = trace->manifest;
	g_autofree char *kept = manifest__describe_scope(manifest);
	OWNED(scope_plan) struct scope_plan *plan = NULL;
	int err = scope_plan__new(request, &plan);

	if (err)
		return err;
	if (differs(plan->pids, manifest->scope_pids) ||
	    differs(plan->comms, manifest->scope_comms) ||
	    differs(plan->cgroups, manifest->scope_cgroups) ||
	    differs(plan->cpus, manifest->scope_cpus))
		return fail_usage("the scope of trace '%s' is %s, and cannot change; make another "
				  "trace with -n NAME",
				  trace->pins->name, kept ?: "the whole machine");
	return 0;
}

static u32 required_marks(const struct manifest *manifest)
{
	return (manifest->scope_pids || manifest->scope_command ? MARK_PID : 0) |
	       (manifest->scope_comms ? MARK_COMM : 0) |
	       (manifest->scope_cgroups ? MARK_CGROUP : 0);
}

bool trace__scope_ignores(const struct trace *trace, const struct manifest_event *event)
{
	const struct event_config *config = &trace->control->events[event->type];

	return required_marks(trace->manifest) && !config->subject_is_current &&
	       !config->subject_tids[0];
}

char *manifest__describe_scope(const struct manifest *manifest)
{
	const char *parts[][2] = {
		{ "--pid", manifest->scope_pids },	 { "--comm", manifest->scope_comms },
		{ "--cgroup", manifest->scope_cgroups }, { "--cpu", manifest->scope_cpus },
		{ "--", manifest->scope_command },
	};
	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		if (parts[i][1])
			g_string_append_printf(text, "%s%s %s", text->len ? " " : "", parts[i][0],
					       parts[i][1]);
	return g_string_free(text, !text->len);
}

void scope_prepare(const struct trace *trace, struct loader *loader)
{
	struct settings *settings = loader__settings(loader);

	settings->scope_marks = required_marks(trace->manifest);
	settings->scope_limits_cpus = trace->manifest->scope_cpus != NULL;
	if (trace->control->generation || !settings->scope_marks)
		return;
	loader__want(loader, SURVEY_PROGRAM);
	for (size_t i = 0; i < G_N_ELEMENTS(keepers); i++)
		if (keepers[i].marks & settings->scope_marks)
			loader__want(loader, keepers[i].name);
}

static int survey(int link)
{
	OWNED(fd) int iterator = bpf_iter_create(link);
	ssize_t result = -1;
	char nothing;

	/* The kernel pauses with EAGAIN after a million tasks that print nothing. */
	while (iterator >= 0 && (result = read(iterator, &nothing, 1)) < 0 &&
	       (errno == EAGAIN || errno == EINTR))
		;
	return result < 0 ? fail_errno("cannot go through the running tasks") : 0;
}

static int check_found(const struct trace *trace)
{
	OWNED(mapped) struct mapped *map = NULL;
	int err = mapped__open(trace->pins, SCOPE_PIN, sizeof(struct scope), &map);
	const struct scope *scope = err ? NULL : map->base;

	for (u32 i = 0; scope && i < scope->pid_count; i++)
		if (!scope->found[i])
			return fail(ESRCH, "there is no process %d", scope->pids[i]);
	return err;
}

int scope_begin(const struct trace *trace, const struct loader *loader)
{
	u32 marks = required_marks(trace->manifest);
	OWNED(fd) int link = -1;
	int err = 0;

	if (!marks)
		return 0;
	for (size_t i = 0; !err && i < G_N_ELEMENTS(keepers); i++)
		if (keepers[i].marks & marks)
			err = links_pin_tracing(trace->pins, keepers[i].name,
						loader__program_fd(loader, keepers[i].name));
	if (err)
		return err;
	link = bpf_link_create(loader__program_fd(loader, SURVEY_PROGRAM), 0, BPF_TRACE_ITER, NULL);
	if (link < 0)
		return fail_errno("cannot link the task iterator");
	/* The second pass mends the marks of tasks that were cloned or renamed during the first. */
	return survey(link) ?: survey(link) ?: check_found(trace);
}

void scope_set_subject(const struct trace *trace, const struct manifest_event *event,
		       struct tep_event *format)
{
	struct event_config *config = &trace->control->events[event->type];
	struct subject subject;

	if (!required_marks(trace->manifest))
		return;
	subject = subject_of(event->name, format);
	config->subject_is_current = subject.current;
	for (unsigned i = 0; i < SUBJECT_TIDS_MAX; i++)
		config->subject_tids[i] = i < subject.count ? subject.tids[i]->offset : 0;
}
