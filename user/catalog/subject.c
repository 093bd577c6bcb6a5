// SPDX-License-Identifier: GPL-2.0
#include "catalog/subject.h"

#include <event-parse.h>
#include <fnmatch.h>

#include "catalog/group.h"

/* Their events fire in interrupts and workers, on top of a task that has no part in them. */
static const char *const machine_wide_systems[] = {
	"block", "bridge", "cpuhp",  "csd",   "fib",  "fib6",	    "icmp",	 "iocost",
	"iommu", "ipi",	   "irq",    "kyber", "mce",  "irq_matrix", "mptcp",	 "irq_vectors",
	"napi",	 "neigh",  "net",    "nmi",   "nvme", "page_pool",  "power",	 "qdisc",
	"ras",	 "rcu",	   "scsi",   "skb",   "sock", "tcp",	    "thermal",	 "timer_migration",
	"timer", "udp",	   "libata", "wbt",   "jbd2", "xdp",	    "workqueue", NULL,
};

static char **find_in_group(const struct event_group *group, const char *name)
{
	for_each_item(struct group_block, block, group->blocks) {
		if (!block->subject)
			continue;
		for_each_item(struct item, item, block->items)
			if (!item->subtract && fnmatch(item->name, name, FNM_CASEFOLD) == 0)
				return block->subject;
	}
	return NULL;
}

/* Built-in groups have the last word, since the fast path has their subjects compiled in. */
static char **find_stated(const char *name)
{
	char **by_user = NULL;

	for_each_item(struct event_group, group, groups_built_in()) {
		char **words = find_in_group(group, name);

		if (words)
			return words;
	}
	for_each_item(struct event_group, group, groups_all())
		if (!by_user && !group->is_built_in && !group->error)
			by_user = find_in_group(group, name);
	return by_user;
}

static void add_tid(struct subject *subject, struct tep_format_field *field)
{
	if (field && field->size == sizeof(s32) && !(field->flags & TEP_FIELD_IS_ARRAY) &&
	    subject->count < SUBJECT_TIDS_MAX)
		subject->tids[subject->count++] = field;
}

static struct subject infer(const char *name, struct tep_event *format)
{
	g_autofree char *system = g_strndup(name, strcspn(name, ":"));
	struct subject subject = { .current = !g_strv_contains(machine_wide_systems, system) };

	if (!subject.current)
		return subject;
	for (struct tep_format_field *field = format->format.fields; field; field = field->next)
		if (g_str_has_suffix(field->name, "pid") &&
		    (g_str_equal(field->type, "pid_t") || g_str_equal(field->type, "int")))
			add_tid(&subject, field);
	return subject;
}

struct subject subject_of(const char *name, struct tep_event *format)
{
	struct subject subject = {};
	char **words;

	/* Ids among a syscall's arguments are those of the caller's PID namespace. */
	if (!format || g_str_has_prefix(name, "syscalls:"))
		return (struct subject){ .current = true };
	/* Marks and triggers belong to the whole timeline. */
	if (g_str_has_prefix(name, "bpfpersist:"))
		return subject;
	words = find_stated(name);
	if (!words)
		return infer(name, format);
	for (; *words; words++) {
		if (g_str_equal(*words, "current"))
			subject.current = true;
		else
			add_tid(&subject, tep_find_field(format, *words));
	}
	return subject;
}
