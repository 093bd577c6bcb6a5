// SPDX-License-Identifier: GPL-2.0
#include "catalog/members.h"

#include <fnmatch.h>

#include "catalog/group.h"
#include "catalog/nearest.h"

struct expansion {
	const struct name_list *list;
	GHashTable *by_name; /* lower-case name to the name on the list */
	/* Group name to its set, or to NULL while it is being expanded. */
	GHashTable *groups;
	unsigned depth;
};

static void add_name(struct member_set *set, const char *name, bool is_missing)
{
	member_set__add(set, &(struct member){ .name = (char *)name, .is_missing = is_missing });
}

static char *sampled_name(const struct item *item, struct counter *ret_counter)
{
	return counter_find(item->name, ret_counter)
		       ? counter__event_name(ret_counter, &item->terms)
		       : NULL;
}

static void add_sampled(const struct item *item, struct member_set *set)
{
	struct member member = { .is_sampled = true };
	struct counter unused;
	g_autofree char *name = sampled_name(item, &member.counter);
	g_autofree char *leader = item->leader ? sampled_name(item->leader, &unused) : NULL;

	member.name = name;
	member.leader = g_strcmp0(leader, name) == 0 ? NULL : leader;
	member_set__add(set, &member);
}

/* A pattern without a system matches the event in any. "cycles" covers "cycles:u". */
static void add_matches(const struct expansion *expansion, const char *pattern,
			struct member_set *set)
{
	const char *exact = g_hash_table_lookup(expansion->by_name, pattern);
	bool has_system = strchr(pattern, ':');
	size_t length = strlen(pattern);

	if (has_system && !strpbrk(pattern, "*?[")) {
		if (exact)
			add_name(set, exact, false);
		return;
	}
	for (char **name = expansion->list->names; *name; name++) {
		const char *colon = strchr(*name, ':');

		if (fnmatch(pattern, *name, FNM_CASEFOLD) == 0 ||
		    (colon && !has_system && fnmatch(pattern, colon + 1, FNM_CASEFOLD) == 0) ||
		    (colon == *name + length && g_ascii_strncasecmp(pattern, *name, length) == 0 &&
		     counter_find(pattern, NULL)))
			add_name(set, *name, false);
	}
}

static int fail_unknown(const struct expansion *expansion, const char *typed)
{
	const char *holder = expansion->list->of_kernel ? "this kernel" : "the trace";
	g_autofree char *system = g_strconcat(typed, ":", NULL);
	int code = expansion->list->of_kernel ? ENOENT : EUSAGE;
	struct nearest nearest = { .typed = typed };
	const char *counter;
	bool all;

	if (groups_find(typed, &all))
		return fail(code, "%s has no event of the group '%s'", holder, typed);
	for_each_item(struct event_group, group, groups_all())
		nearest__offer(&nearest, group->name);
	for (size_t i = 0; expansion->list->of_kernel && (counter = counter_name_at(i)); i++)
		nearest__offer(&nearest, counter);
	for (char **name = expansion->list->names; *name; name++) {
		if (g_str_has_prefix(*name, system))
			return fail_usage(
				"'%s' is not a group; '%s:*' is all events of that system", typed,
				typed);
		nearest__offer(&nearest, *name);
	}
	if (nearest.name)
		return fail_usage("%s has no event or group '%s'; did you mean '%s'?", holder,
				  typed, nearest.name);
	return fail_usage("%s has no event or group '%s'; see 'bpfpersist %s'", holder, typed,
			  expansion->list->of_kernel ? "list" : "status");
}

static int apply_filter(const struct expansion *expansion, const char *filter, bool to_stacks,
			const struct member_set *set)
{
	g_autoptr(GPtrArray) members = member_set__present(set);
	g_autofree bool *applies = g_new0(bool, members->len);
	int err;

	if (!filter || !members->len || !expansion->list->check_filter)
		return 0;
	err = expansion->list->check_filter(filter, members, applies);
	for (guint i = 0; !err && i < members->len; i++) {
		struct member *member = members->pdata[i];

		if (!applies[i])
			continue;
		filter_narrow(to_stacks ? &member->stacks_filter : &member->filter, filter);
		if (to_stacks && !member->terms.stacks)
			member->terms.stacks = STACK_BOTH;
	}
	return err;
}

/* A field is one that a filter could compare. */
static int check_subject(const struct expansion *expansion, char **words,
			 const struct member_set *set)
{
	g_autoptr(GPtrArray) members = member_set__present(set);
	g_autofree bool *applies = g_new0(bool, members->len);

	for (; words && *words && members->len && expansion->list->check_filter; words++) {
		g_autofree char *probe = g_strconcat(*words, " > 0", NULL);

		if (g_str_equal(*words, "current") || g_str_equal(*words, "none"))
			continue;
		if (expansion->list->check_filter(probe, members, applies) ||
		    memchr(applies, false, members->len))
			return fail_usage(
				"the subject '%s' is not a number that all these events have",
				*words);
	}
	return 0;
}

static int apply_item(struct expansion *expansion, const struct item *item,
		      struct member_set *added, struct member_set *set);

static int apply_block(struct expansion *expansion, const struct event_group *group,
		       const struct group_block *block, struct member_set *set)
{
	OWNED(member_set) struct member_set *added = member_set__new();
	int err = 0;

	for_each_item(struct item, item, block->items)
		err = err ?: apply_item(expansion, item, added, set);
	if (!err && !group->is_built_in)
		err = check_subject(expansion, block->subject, added);
	err = err ?: apply_filter(expansion, block->filter, false, added);
	err = err ?: apply_filter(expansion, block->stacks_filter, true, added);
	if (err)
		return fail_within(err, "%s:%u", group->path, block->line);
	for (GList *link = added->order.head; link; link = link->next)
		member_set__add(set, link->data);
	return 0;
}

/* Each group is expanded once, however many others include it. */
static int add_group(struct expansion *expansion, const char *name, const struct event_group *group,
		     bool all, struct member_set *set)
{
	OWNED(member_set) struct member_set *fresh = NULL;
	struct member_set *members;
	int err = 0;

	if (group->error)
		return fail_usage("%s", group->error);
	if (!g_hash_table_lookup_extended(expansion->groups, name, NULL, (void **)&members)) {
		if (expansion->depth == GROUP_DEPTH_MAX)
			return fail_usage("groups nest at most %d deep", GROUP_DEPTH_MAX);
		fresh = member_set__new();
		g_hash_table_insert(expansion->groups, g_strdup(name), NULL);
		expansion->depth++;
		for_each_item(struct group_block, block, group->blocks)
			if (!err && (all || !block->only_in_all))
				err = apply_block(expansion, group, block, fresh);
		expansion->depth--;
		if (err)
			return err;
		members = g_steal_pointer(&fresh);
		g_hash_table_insert(expansion->groups, g_strdup(name), members);
	}
	if (!members)
		return fail_usage("the group '%s' includes itself", name);
	for (GList *link = members->order.head; link; link = link->next)
		member_set__add(set, link->data);
	return 0;
}

static int find_members(struct expansion *expansion, const struct item *item,
			struct member_set *set)
{
	struct counter counter;
	g_autofree char *sampled = sampled_name(item, &counter);
	g_autofree char *pattern = g_ascii_strdown(sampled ?: item->name, -1);
	bool all;
	const struct event_group *group = groups_find(item->name, &all);

	if (group)
		return add_group(expansion, item->name, group, all, set);
	if (sampled && expansion->list->of_kernel)
		add_sampled(item, set);
	else
		add_matches(expansion, pattern, set);
	return 0;
}

static int check_found(const struct expansion *expansion, const struct item *item,
		       const struct member_set *found)
{
	bool any = false, any_sampled = false;

	for (GList *link = found->order.head; link; link = link->next) {
		const struct member *member = link->data;

		any |= !member->is_missing;
		any_sampled |= member->is_sampled;
	}
	if (!any && !expansion->depth && !(item->subtract && found->order.length))
		return fail_unknown(expansion, item->name);
	if (any && !any_sampled && expansion->list->of_kernel && terms__need_sampling(&item->terms))
		return fail_usage(
			"'%s': a tracepoint records every hit; freq, period and modifiers "
			"are for sampled events",
			item->name);
	return 0;
}

/* Adds to `added`, or subtracts from both sets. */
static int apply_item(struct expansion *expansion, const struct item *item,
		      struct member_set *added, struct member_set *set)
{
	OWNED(member_set) struct member_set *found = member_set__new();
	int err = find_members(expansion, item, found);

	if (err)
		return err;
	/* A group may name a tracepoint that some kernels lack, and the user may subtract it. */
	if (!found->order.length &&
	    (expansion->depth || g_hash_table_contains(set->links, item->name))) {
		if (expansion->list->of_kernel && !strpbrk(item->name, ":*?["))
			return fail_unknown(expansion, item->name);
		add_name(found, item->name, true);
	}
	err = check_found(expansion, item, found);
	if (err)
		return err;

	for (GList *link = found->order.head; link; link = link->next) {
		struct member *member = link->data;

		if (item->terms.stacks)
			g_clear_pointer(&member->stacks_filter, g_free);
		terms__merge(&member->terms, &item->terms);
		if (item->subtract) {
			member_set__remove(added, member->name);
			member_set__remove(set, member->name);
		} else {
			member_set__add(added, member);
		}
	}
	return 0;
}

int members_expand(char **specs, const char *filter, const struct name_list *list, GPtrArray **ret)
{
	g_autoptr(GHashTable) by_name =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) groups =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, member_set__free);
	struct expansion expansion = { list, by_name, groups, 0 };
	OWNED(member_set) struct member_set *set = member_set__new();
	g_autofree char *text = g_strjoinv(" ", specs);
	g_autoptr(GPtrArray) items = items_new();
	int err;

	if (strlen(text) > SPEC_TEXT_MAX)
		return fail_usage("specs have at most %lluK of text; use a glob",
				  SPEC_TEXT_MAX / KIB);
	err = items_parse(text, items);
	if (err)
		return err;
	if (!items->len)
		return fail_usage("name a group or an event; see 'bpfpersist list'");
	for (char **name = list->names; *name; name++)
		g_hash_table_insert(by_name, g_ascii_strdown(*name, -1), *name);
	if (!list->of_kernel && ((struct item *)items->pdata[0])->subtract)
		add_matches(&expansion, "*", set);
	for_each_item(struct item, item, items)
		err = err ?: apply_item(&expansion, item, set, set);
	err = err ?: apply_filter(&expansion, filter, false, set);
	if (err)
		return err;

	*ret = member_set__take_all(set);
	return 0;
}
