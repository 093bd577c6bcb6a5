// SPDX-License-Identifier: GPL-2.0
#include "catalog/member_set.h"

static void free_member(void *pointer)
{
	struct member *member = pointer;

	g_free(member->name);
	g_free(member->leader);
	g_free(member->filter);
	g_free(member->stacks_filter);
	g_free(member);
}

struct member_set *member_set__new(void)
{
	struct member_set *set = g_new0(struct member_set, 1);

	set->links = g_hash_table_new(g_str_hash, g_str_equal);
	return set;
}

void member_set__free(void *pointer)
{
	struct member_set *set = pointer;

	if (!set)
		return;
	g_queue_clear_full(&set->order, free_member);
	g_hash_table_unref(set->links);
	g_free(set);
}

void filter_narrow(char **filter, const char *other)
{
	g_autofree char *old = *filter;

	*filter =
		old && other ? g_strdup_printf("(%s) && (%s)", old, other) : g_strdup(old ?: other);
}

/* Either filter must match. */
static void filter_widen(char **filter, const char *other)
{
	g_autofree char *old = *filter;

	if (!old || !other)
		*filter = NULL;
	else if (g_str_equal(old, other))
		*filter = g_strdup(old);
	else
		*filter = g_strdup_printf("(%s) || (%s)", old, other);
}

struct member *member_set__add(struct member_set *set, const struct member *added)
{
	GList *link = g_hash_table_lookup(set->links, added->name);
	struct member *member;

	if (!link) {
		member = g_memdup2(added, sizeof(*added));
		member->name = g_strdup(added->name);
		member->leader = g_strdup(added->leader);
		member->filter = g_strdup(added->filter);
		member->stacks_filter = g_strdup(added->stacks_filter);
		g_queue_push_tail(&set->order, member);
		g_hash_table_insert(set->links, member->name, set->order.tail);
		return member;
	}
	member = link->data;
	filter_widen(&member->filter, added->filter);
	if (added->terms.stacks && member->terms.stacks)
		filter_widen(&member->stacks_filter, added->stacks_filter);
	else if (added->terms.stacks)
		filter_narrow(&member->stacks_filter, added->stacks_filter);
	terms__merge(&member->terms, &added->terms);
	if (added->leader && !member->leader) {
		member->leader = g_strdup(added->leader);
		g_queue_unlink(&set->order, link);
		g_queue_push_tail_link(&set->order, link);
	}
	return member;
}

void member_set__remove(struct member_set *set, const char *name)
{
	GList *link = g_hash_table_lookup(set->links, name);

	if (!link)
		return;
	g_hash_table_remove(set->links, name);
	free_member(link->data);
	g_queue_delete_link(&set->order, link);
}

GPtrArray *member_set__present(const struct member_set *set)
{
	GPtrArray *members = g_ptr_array_new();

	for (GList *link = set->order.head; link; link = link->next)
		if (!((struct member *)link->data)->is_missing)
			g_ptr_array_add(members, link->data);
	return members;
}

GPtrArray *member_set__take_all(struct member_set *set)
{
	GPtrArray *members = g_ptr_array_new_with_free_func(free_member);

	g_hash_table_remove_all(set->links);
	while (set->order.length)
		g_ptr_array_add(members, g_queue_pop_head(&set->order));
	return members;
}
