// SPDX-License-Identifier: GPL-2.0
#include "catalog/group.h"
#include "catalog/members.h"
#include "catalog/spec.h"
#include "unit.h"

static char *names[] = { "sched:sched_switch",	  "sched:sched_waking",
			 "sched:sched_wakeup",	  "block:block_rq_issue",
			 "block:block_rq_insert", "block:block_plug",
			 "nfs:NFS_Read",	  NULL };

static int applies_to_all(const char *filter, const GPtrArray *members, bool *ret_applies)
{
	memset(ret_applies, true, members->len);
	return 0;
}

static int expand(const char *text, GPtrArray **ret)
{
	return members_expand((char *[]){ (char *)text, NULL }, NULL,
			      &(struct name_list){ names, true, applies_to_all }, ret);
}

static void expect_members(const char *text, const char *expected)
{
	g_autoptr(GString) found = g_string_new(NULL);
	g_autoptr(GPtrArray) members = NULL;

	if (expand(text, &members))
		fail_msg("%s: %s", text, error_message());
	for_each_item(struct member, member, members) {
		if (member->is_missing)
			continue;
		g_string_append_printf(found, " %s%s", member->name,
				       member->terms.stacks ? "+" : "");
		if (member->stacks_filter)
			g_string_append_printf(found, "(%s)", member->stacks_filter);
		if (member->leader)
			g_string_append_printf(found, "<%s", member->leader);
	}
	assert_string_equal(g_strchug(found->str), expected);
}

static void expect_refused(const char *text, const char *cause)
{
	GPtrArray *members;

	assert_int_equal(expand(text, &members), -EUSAGE);
	if (!strstr(error_message(), cause))
		fail_msg("%s: %s", text, error_message());
}

static struct perf_event_attr attr_of(const char *text)
{
	g_autoptr(GPtrArray) members = NULL;
	const struct member *member;

	assert_int_equal(expand(text, &members), 0);
	member = members->pdata[members->len - 1];
	return counter__attr(&member->counter, &member->terms);
}

static void groups_globs_and_subtractions_combine(void **state)
{
	expect_members("io,-block:block_rq_insert", "block:block_rq_issue");
	expect_members("IO-all -io", "block:block_plug");
	expect_members("block:*_rq_* io", "block:block_rq_issue block:block_rq_insert");
	expect_members("sched,-sched_wak*,, sched_wakeup", "sched:sched_switch sched:sched_wakeup");
	expect_members("io -block:block_io_start -block:*rq_issue", "block:block_rq_insert");
	expect_members("nfs:nfs_read", "nfs:NFS_Read");
}

static void stacks_are_taken_whenever_any_spec_wants_them(void **state)
{
	expect_members("offcpu sched -*wak*", "sched:sched_switch+(prev_state & 3)");
	expect_members("sched_switch/stacks/ offcpu -*wak*", "sched:sched_switch+");
	expect_members("offcpu -*wakeup", "sched:sched_switch+(prev_state & 3) sched:sched_waking");
	expect_members("io/stacks/", "block:block_rq_insert+ block:block_rq_issue+");
}

static void sampled_events_take_terms_and_modifiers(void **state)
{
	struct perf_event_attr attr = attr_of("cycles:ppDu");

	assert_true(attr.type == PERF_TYPE_HARDWARE && attr.config == PERF_COUNT_HW_CPU_CYCLES);
	assert_true(attr.precise_ip == 2 && attr.pinned && attr.exclude_kernel &&
		    !attr.exclude_user);
	/* AMD's precise sampling refuses every kind of exclusion. */
	attr = attr_of("cycles:p");
	assert_false(attr.exclude_guest || attr.exclude_host || attr.exclude_hv);
	attr = attr_of("faults");
	assert_true(attr.config == PERF_COUNT_SW_PAGE_FAULTS && !attr.freq &&
		    attr.sample_period == 1);
	attr = attr_of("cpu cpu-clock/period=5000/k");
	assert_true(!attr.freq && attr.sample_period == 5000 && attr.exclude_user);
	assert_int_equal(attr_of("cpu/freq=49/").sample_freq, 49);
	assert_int_equal(attr_of("r1A8").config, 0x1a8);
	assert_int_equal(attr_of("dTLB-store-misses").config, 0x010103);
	assert_false(attr_of("{cycles,instructions}:D").pinned);
	expect_members("branches:u {cycles,branches}:u", "cycles:u branches:u<cycles:u");
}

static void mistakes_are_named(void **state)
{
	expect_refused("schde", "did you mean 'sched'?");
	expect_refused("sched:swtich", "did you mean 'sched:sched_switch'?");
	expect_refused("blk:block_plug", "did you mean 'block:block_plug'?");
	expect_refused("cpu-clok", "did you mean 'cpu-clock'?");
	expect_refused("nfs", "'nfs:*'");
	expect_refused("zzzzzz:*", "see 'bpfpersist list'");
	expect_refused("sched/sched_switch", "SYSTEM:EVENT");
	expect_refused("sched:sched_switch/period=10/", "every hit");
	expect_refused("cycles/freq=0/", "above 0");
	expect_refused("cycles/freq=1,period=2/", "not both");
	expect_refused("cycles/speed=1/", "unknown term 'speed'");
	expect_refused("cycles:x", "unknown modifier 'x'");
	expect_refused("cycles:pppp", "at most");
	expect_refused("{cycles", "'}' is missing");
	expect_refused("{cycles,io}", "only sampled events");
	expect_refused("cycles}", "unexpected '}'");
	expect_refused("intel_pt//", "cannot persist");
	expect_refused(" , ", "name a group");
}

static void a_trace_is_matched_without_the_kernel(void **state)
{
	char *held[] = { "cycles:u", "sched:sched_switch", "gone:event", NULL };
	g_autoptr(GPtrArray) some = NULL;
	g_autoptr(GPtrArray) others = NULL;
	GPtrArray *none;

	assert_int_equal(specs_match((char *[]){ "sched", "cpu-cycles", NULL }, held, &some), 0);
	assert_true(some->len == 2 && some->pdata[0] == held[0] && some->pdata[1] == held[1]);
	assert_int_equal(specs_match((char *[]){ "-sched,-cyc*", NULL }, held, &others), 0);
	assert_true(others->len == 1 && others->pdata[0] == held[2]);
	assert_int_equal(specs_match((char *[]){ "sched,io", NULL }, held, &none), -EUSAGE);
}

static void built_in_groups_are_described_and_use_no_globs(void **state)
{
	assert_true(groups_built_in()->len >= 16);
	for_each_item(struct event_group, group, groups_built_in()) {
		assert_null(group->error);
		assert_non_null(group->description);
		for_each_item(struct group_block, block, group->blocks)
			for_each_item(struct item, item, block->items)
				assert_null(strpbrk(item->name, "*?["));
	}
}

static void a_group_file_reads_the_same_however_it_was_saved(void **state)
{
	static const char *const texts[] = {
		"events = a:b\nsubject = pid\n[all]\nevents = c:d\n",
		"\xef\xbb\xbf"
		"EVENTS=A:B\r\n\r\n  Subject : PID \r\n[ All ]\r\n\tevents\t= c:d, # hot",
		"events = \"a:b\"\nsubject = 'pid'\n[all]\nevents = 'c:d',\n",
		"[group]\r; note\revent = a:b\rsubject = pid\r[all]\rinclude = c:d",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
		OWNED(event_group)
		struct event_group *group =
			event_group__parse("/x/G.ini", texts[i], strlen(texts[i]));
		struct group_block **blocks = (struct group_block **)group->blocks->pdata;

		assert_null(group->error);
		assert_string_equal(group->name, "g");
		assert_true(group->blocks->len == 2 && !blocks[0]->only_in_all &&
			    blocks[1]->only_in_all);
		assert_string_equal(((struct item *)blocks[0]->items->pdata[0])->name, "a:b");
		assert_string_equal(blocks[0]->subject[0], "pid");
		assert_int_equal(blocks[1]->items->len, 1);
	}
}

static void expect_group_error(const char *text, const char *expected)
{
	OWNED(event_group)
	struct event_group *group = event_group__parse("g.ini", text, strlen(text));

	if (!group->error || !g_str_has_prefix(group->error, expected))
		fail_msg("%.60s: %s", text, group->error);
}

static void a_mistake_in_a_group_file_has_its_line(void **state)
{
	g_autofree char *spaces = g_strnfill(GROUP_LINE_MAX, ' ');
	g_autofree char *long_line = g_strconcat("\nevents = io", spaces, "sched", NULL);

	expect_group_error("\r\nevents = io\r\nevnets = a:b", "g.ini:3: unknown key 'evnets'");
	expect_group_error("events = io\nsched", "g.ini:2: expected 'KEY = VALUE'");
	expect_group_error("filter = a == 1", "g.ini:1: 'filter' belongs after");
	expect_group_error("events = io\nfilter = a ==", "g.ini:2: bad filter");
	expect_group_error("#\nevents = cycles/x/", "g.ini:2: 'cycles/x/': unknown term");
	expect_group_error("[hot]\nevents = io", "g.ini:2: unknown section");
	expect_group_error("description = nothing", "g.ini: it has no 'events =' line");
	expect_group_error(long_line, "g.ini:2: a line has at most");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(groups_globs_and_subtractions_combine),
		cmocka_unit_test(stacks_are_taken_whenever_any_spec_wants_them),
		cmocka_unit_test(sampled_events_take_terms_and_modifiers),
		cmocka_unit_test(mistakes_are_named),
		cmocka_unit_test(a_trace_is_matched_without_the_kernel),
		cmocka_unit_test(built_in_groups_are_described_and_use_no_globs),
		cmocka_unit_test(a_group_file_reads_the_same_however_it_was_saved),
		cmocka_unit_test(a_mistake_in_a_group_file_has_its_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
