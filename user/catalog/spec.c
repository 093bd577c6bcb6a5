// SPDX-License-Identifier: GPL-2.0
#include "catalog/spec.h"

#include "catalog/counter.h"
#include "catalog/group.h"
#include "catalog/filter.h"
#include "catalog/format.h"
#include "catalog/members.h"
#include "catalog/tracefs.h"

#define MISSING_NAMES_SHOWN 6

void event_spec__free(struct event_spec *spec)
{
	if (!spec)
		return;
	g_free(spec->name);
	g_free(spec->format);
	g_free(spec->filter);
	g_free(spec->stacks_filter);
	g_free(spec->leader);
	g_free(spec);
}

static void free_spec(void *spec)
{
	event_spec__free(spec);
}

static int describe_tracepoint(struct event_spec *spec)
{
	spec->attr = (struct perf_event_attr){
		.size = sizeof(spec->attr),
		.type = PERF_TYPE_TRACEPOINT,
		.sample_period = 1,
	};
	return tracefs_read_format(spec->name, &spec->format)
		       ?: format_id(spec->name, spec->format, &spec->attr.config);
}

static int describe(struct event_spec *spec, const struct member *member, bool all_stacks)
{
	u8 stacks = all_stacks ? STACK_BOTH : member->terms.stacks;
	int err = 0;

	spec->name = g_strdup(member->name);
	spec->filter = g_strdup(member->filter);
	spec->leader = g_strdup(member->leader);
	if (member->is_sampled)
		spec->attr = counter__attr(&member->counter, &member->terms);
	else
		err = describe_tracepoint(spec);
	if (stacks) {
		spec->stacks = true;
		spec->stacks_filter = all_stacks ? NULL : g_strdup(member->stacks_filter);
		spec->attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
		spec->attr.exclude_callchain_kernel = !(stacks & STACK_KERNEL);
		spec->attr.exclude_callchain_user = !(stacks & STACK_USER);
	}
	return err;
}

static int check_filter(const char *filter, const GPtrArray *members, bool *ret_applies)
{
	g_autofree struct tep_event **formats = g_new0(struct tep_event *, members->len);
	OWNED(tep_handle) struct tep_handle *tep = tep_alloc();
	g_autoptr(GPtrArray) filters = NULL;
	int err = 0;

	for (guint i = 0; !err && i < members->len; i++) {
		const struct member *member = members->pdata[i];
		g_autofree char *text = NULL;

		if (!member->is_sampled)
			err = tracefs_read_format(member->name, &text);
		err = err ?: format_parse(tep, member->name, text, &formats[i]);
	}
	err = err ?: filters_compile(filter, formats, members->len, NULL, &filters);
	for (guint i = 0; !err && i < members->len; i++)
		ret_applies[i] = filters->pdata[i];
	return err;
}

static int check_leaders(const GPtrArray *specs)
{
	g_autoptr(GHashTable) leaders = g_hash_table_new(g_str_hash, g_str_equal);

	for_each_item(struct event_spec, spec, specs) {
		if (!spec->leader)
			g_hash_table_add(leaders, spec->name);
		else if (!g_hash_table_contains(leaders, spec->leader))
			return fail_usage(
				"%s cannot lead %s: it is subtracted, or in another counter "
				"group",
				spec->leader, spec->name);
	}
	return 0;
}

static int add_branches(const GPtrArray *specs)
{
	bool any = false;

	for_each_item(struct event_spec, spec, specs) {
		if (spec->format || spec->attr.type == PERF_TYPE_SOFTWARE)
			continue;
		spec->attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
		spec->attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
		any = true;
	}
	return any ? 0 : fail_usage("branch records need a hardware event, such as cycles");
}

/* Takes the missing members out, with one note for them all. */
static void skip_missing(GPtrArray *members, GPtrArray *notes)
{
	g_autoptr(GString) names = g_string_new(NULL);
	unsigned count = 0;

	for (guint i = 0; i < members->len;) {
		const struct member *member = members->pdata[i];

		if (!member->is_missing) {
			i++;
			continue;
		}
		if (count < MISSING_NAMES_SHOWN)
			g_string_append_printf(names, "%s%s", count ? ", " : "", member->name);
		count++;
		g_ptr_array_remove_index(members, i);
	}
	if (count > MISSING_NAMES_SHOWN)
		g_string_append_printf(names, " and %u more", count - MISSING_NAMES_SHOWN);
	if (count && notes)
		g_ptr_array_add(notes, g_strdup_printf("skipped, as this kernel lacks %s: %s",
						       count == 1 ? "it" : "them", names->str));
}

int specs_resolve(const struct spec_request *request, GPtrArray *notes, GPtrArray **ret)
{
	g_autoptr(GPtrArray) specs = g_ptr_array_new_with_free_func(free_spec);
	g_autoptr(GPtrArray) members = NULL;
	g_auto(GStrv) names = NULL;
	int err;

	err = tracefs_list(&names);
	if (!err)
		err = members_expand(request->specs, request->filter,
				     &(struct name_list){ names, true, check_filter }, &members);
	if (err)
		return err;
	skip_missing(members, notes);
	if (!members->len)
		return fail_usage("the subtractions leave no event");
	if (members->len > TRACE_EVENTS_MAX)
		return fail_usage("that is %u events, and a trace holds at most %d", members->len,
				  TRACE_EVENTS_MAX);

	for_each_item(struct member, member, members) {
		struct event_spec *spec = g_new0(struct event_spec, 1);

		g_ptr_array_add(specs, spec);
		err = describe(spec, member, request->stacks);
		if (err)
			return err;
	}
	err = check_leaders(specs);
	if (!err && request->branches)
		err = add_branches(specs);
	if (!err)
		*ret = g_steal_pointer(&specs);
	return err;
}

int specs_count(const char *group, char **names, unsigned *ret_present, unsigned *ret_missing)
{
	struct name_list list = { names, true, check_filter };
	g_autoptr(GPtrArray) members = NULL;
	int err = members_expand((char *[]){ (char *)group, NULL }, NULL, &list, &members);

	*ret_present = *ret_missing = 0;
	if (err)
		return err == -ENOENT ? 0 : err;
	for_each_item(struct member, member, members)
		(*(member->is_missing ? ret_missing : ret_present))++;
	return 0;
}

int specs_match(char **specs, char **names, GPtrArray **ret)
{
	g_autoptr(GHashTable) covered = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) members = NULL;
	int err = members_expand(specs, NULL, &(struct name_list){ .names = names }, &members);

	if (err)
		return err;
	skip_missing(members, NULL);
	if (!members->len)
		return fail_usage("the subtractions leave no event");
	for_each_item(struct member, member, members)
		g_hash_table_add(covered, member->name);
	*ret = g_ptr_array_new();
	for (; *names; names++)
		if (g_hash_table_contains(covered, *names))
			g_ptr_array_add(*ret, *names);
	return 0;
}

char **specs_list_words(void)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();

	for_each_item(struct event_group, group, groups_all())
		g_strv_builder_add(words, group->name);
	for (size_t i = 0; counter_name_at(i); i++)
		g_strv_builder_add(words, counter_name_at(i));
	return g_strv_builder_end(words);
}
