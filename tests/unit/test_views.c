// SPDX-License-Identifier: GPL-2.0
#include "output/tables.h"
#include "story.h"
#include "views/latency.h"
#include "views/ledger.h"
#include "unit.h"

#define expect(report, table, keys, cells) \
	assert_string_equal(story_cells(report, table, keys), cells)

static const char *const late_thread[] = {
	"0 0 audio/7 switch hog/8 1",
	"1000 0 hog/8 sched:sched_waking pid=7 comm=audio target_cpu=0 context=8",
	"4000 0 hog/8 switch cc/9 0",
	"5000 0 cc/9 switch audio/7 1",
	"5500 0 audio/7 switch hog/8 1",
	NULL,
};

static void a_delay_names_who_ran_instead(void **state)
{
	const struct selection audio = { .comms = (char *[]){ "audio", NULL } };

	expect(tell_story("sched", NULL, late_thread), "sched",
	       "comm runtime voluntary forced max ran_instead",
	       "audio|500us|2|0|4ms|hog[8] 3ms, cc[9] 1ms\n"
	       "hog|4ms|0|1|1.50ms|cc[9] 1ms, audio[7] 500us\n"
	       "cc|1ms|1|0||");
	/* The interrupted hog did not wake it, and is named although it is not selected. */
	expect(tell_story("stalls", &audio, late_thread), "stalls", "kind length waker held_by",
	       "runq|4ms|interrupt|hog[8] 3ms, cc[9] 1ms");
}

static void a_moved_task_waited_for_both_cpus(void **state)
{
	expect(STORY("stalls", "0 1 x/5 switch b/9 1", "0 0 db/7 switch a/8 0",
		     "3000 1 b/9 sched:sched_migrate_task pid=7 dest_cpu=1",
		     "4000 1 b/9 switch db/7 1"),
	       "stalls", "waited_for held_by", "CPU 0|a[8] 3ms, b[9] 1ms");
}

static void a_waking_may_overtake_the_switch(void **state)
{
	expect(STORY("stalls", "0 0 a/8 switch db/7 1",
		     "90 1 b/9 sched:sched_waking pid=7 comm=db target_cpu=0",
		     "100 0 db/7 switch a/8 2", "600 0 a/8 switch db/7 1"),
	       "stalls", "kind length waker", "runq|500us|b[9]");
}

static void no_interval_spans_a_gap(void **state)
{
	const struct report *report = STORY("stalls", "0 0 db/7 switch a/8 0", "5000 1 a/8 gap 3",
					    "9000 0 a/8 switch db/7 1");

	expect(report, "stalls", "kind", "");
	expect(report, "trace", "discarded", "1");
}

/* No CPU goes idle, which would give the insider away. */
static void a_scope_of_names_tells_who_is_inside(void **state)
{
	expect(STORY("offcpu", "--comm d*", "0 0 db/5 switch a/8 0", "100 0 db/7 switch b/9 2",
		     "600 0 b/9 sched:sched_waking pid=7 comm=db target_cpu=0",
		     "700 0 b/9 switch db/7 2", "900 0 db/7 switch b/9 0"),
	       "offcpu", "comm total", "db|500us");
}

static void run_time_counts_only_within_the_scope(void **state)
{
	expect(STORY("sched", "--comm sh", "0 1 a/8 switch sh/5 1", "100 1 sleep/5 exec /bin/sleep",
		     "9000 0 sh/7 exec /bin/sh", "9500 0 sh/7 switch b/9 1"),
	       "sched", "comm runtime", "sh|500us");
}

static void a_task_runs_within_a_scope_from_its_exec(void **state)
{
	expect(STORY("sched", "--comm d*", "0 0 db/5 switch sh/8 1", "900 0 dd/8 exec /bin/dd",
		     "950 1 du/9 exec /bin/du", "1000 0 dd/8 switch a/3 1",
		     "1000 1 du/9 switch b/4 1"),
	       "sched", "comm runtime", "db|0\ndd|100us\ndu|50us");
}

static void a_reused_tid_is_another_task(void **state)
{
	expect(STORY("sched", "0 0 sh/5 switch old/7 1", "100 0 old/7 switch sh/5 16",
		     "200 0 sh/5 switch new/7 1", "500 0 new/7 switch sh/5 1"),
	       "sched", "comm tid runtime", "new|7|300us\nold|7|100us\nsh|5|100us");
}

static const char *const slow_fsync[] = {
	"0 1 backup/9 writeback:writeback_dirty_inode_enqueue ino=12",
	"0 1 kworker/3 writeback:writeback_start nr_pages=1",
	"0 1 kworker/3 writeback:writeback_single_inode_start ino=12",
	"0 1 kworker/3 block:block_io_start dev=1 sector=108 nr_sector=8 rwbs=W",
	"100 1 kworker/3 block:block_rq_issue dev=1 sector=100 nr_sector=16 rwbs=W",
	"100 0 db/7 ext4:ext4_sync_file_enter ino=5 dev=1",
	"100 0 db/7 block:block_io_start dev=1 sector=8 nr_sector=8 rwbs=WS",
	"9100 1 x/4 block:block_rq_complete dev=1 sector=100 nr_sector=16 rwbs=W error=0",
	"9100 1 x/4 block:block_rq_issue dev=1 sector=8 nr_sector=8 rwbs=WS",
	"9600 1 x/4 block:block_rq_complete dev=1 sector=8 nr_sector=8 rwbs=WS error=-5",
	"9600 0 db/7 block:block_io_start dev=1 sector=0 nr_sector=0 rwbs=FWS",
	"9600 1 kworker/2 block:block_rq_issue dev=1 sector=0 nr_sector=0 rwbs=FF",
	"10100 1 x/4 block:block_rq_complete dev=1 sector=-1 nr_sector=0 rwbs=FF",
	"10100 1 x/4 block:block_rq_complete dev=1 sector=0 nr_sector=0 rwbs=WS",
	"10100 0 db/7 ext4:ext4_sync_file_exit ret=0",
	NULL,
};

static void requests_belong_to_who_caused_them(void **state)
{
	const struct report *report = tell_story("io", NULL, slow_fsync);

	expect(report, "io_submitters", "comm operation bytes errors queue_max max",
	       "backup|write|8K||100us|9ms\ndb|flush|0B|||500us\ndb|write|4K|1|9ms|500us");
	expect(report, "fsync", "comm count max", "db|1|10ms");
}

static void an_fsync_stands_for_what_is_within_it(void **state)
{
	const struct report *report = tell_story("stalls", NULL, slow_fsync);

	expect(report, "stalls", "kind comm held_by",
	       "fsync|db|backup[9] 9ms, db[7] 1ms\nio|backup|backup[9] 9.10ms");
	expect(report, "culprits", "comm held caused victims", "backup|disk|9ms|db 9ms");
}

static void a_hang_is_shown(void **state)
{
	expect(STORY("stalls", "0 0 x/4 block:block_rq_complete dev=1 sector=1 nr_sector=8 rwbs=R",
		     "0 0 db/7 block:block_rq_issue dev=1 sector=8 nr_sector=8 rwbs=R",
		     "1000 1 cp/8 switch idle/0 2 stack=__schedule,io_schedule,folio_wait",
		     "5000 0 x/4 irq:other"),
	       "stalls", "kind length unfinished where",
	       "io|5ms|never|\nblocked|4ms|never|folio_wait");
}

static void a_slow_call_is_split_and_a_sleep_is_no_stall(void **state)
{
	expect(STORY("stalls", "0 0 db/7 raw_syscalls:sys_enter id=9", "100 0 db/7 switch gc/8 2",
		     "2100 0 gc/8 sched:sched_waking pid=7 comm=db target_cpu=0",
		     "2200 0 gc/8 raw_syscalls:sys_enter id=7", "2400 0 gc/8 switch db/7 1",
		     "2500 0 db/7 raw_syscalls:sys_exit ret=0", "9000 0 db/7 irq:other"),
	       "stalls", "what running runnable blocked held_by", "mmap|200us|300us|2ms|gc[8] 2ms");
}

static void calls_count_errors_and_leave_out_exit(void **state)
{
	expect(STORY("syscalls", "0 0 cc/7 raw_syscalls:sys_exit ret=0",
		     "10 0 cc/7 raw_syscalls:sys_enter id=257",
		     "30 0 cc/7 raw_syscalls:sys_exit ret=-2",
		     "40 0 cc/7 raw_syscalls:sys_enter id=257",
		     "50 0 cc/7 raw_syscalls:sys_exit ret=3",
		     "60 0 sh/5 raw_syscalls:sys_enter id=61",
		     "90 0 cc/7 raw_syscalls:sys_enter id=231"),
	       "syscalls", "comm syscall count unfinished total errnos",
	       "cc|openat|2||30us|ENOENT 1\nsh|wait4|1|1|30us|");
}

static void an_exec_that_happened_is_no_hang(void **state)
{
	expect(STORY("syscalls", "0 0 cc/7 raw_syscalls:sys_exit ret=0",
		     "10 0 sh/5 raw_syscalls:sys_enter id=59", "20 0 sleep/5 exec /bin/sleep",
		     "30 0 java/6 raw_syscalls:sys_enter id=157", "40 0 sh/8 exec /bin/sh",
		     "50 0 sh/8 raw_syscalls:sys_enter id=59", "9000 0 cc/7 irq:other"),
	       "syscalls", "comm syscall unfinished", "sh|execve|1");
}

static void times_have_a_date_once_a_trace_spans_a_day(void **state)
{
	struct trace_info info = { .has_wall_clock = true, .last_time = 86399 * NSEC_PER_SEC };
	const struct cell cell = { true, .number = 3600 * NSEC_PER_SEC };
	const struct column column = { .type = CELL_TIME };
	g_autofree char *within_a_day = cell__text(&cell, &column, &info), *longer = NULL;

	info.last_time += NSEC_PER_SEC;
	longer = cell__text(&cell, &column, &info);
	assert_true(g_pattern_match_simple("*:00.000000", within_a_day));
	assert_int_equal(strlen(longer), strlen("1970-01-01 ") + strlen(within_a_day));
}

static void functions_are_weighed_by_period(void **state)
{
	const struct report *report =
		STORY("functions", "0 0 a;b/7 page-faults period=3 stack=f,g,g",
		      "1 0 a;b/7 page-faults period=1 stack=g");
	g_autofree char *folded = NULL;
	size_t size;
	FILE *out = open_memstream(&folded, &size);

	expect(report, "functions:page-faults", "function self total callers",
	       "f|75.0%|75.0%|g 1\ng|25.0%|100.0%|");
	assert_int_equal(report__write_folded(report, out), 0);
	fclose(out);
	assert_string_equal(folded, "a:b;g;g;f 3\na:b;g 1\n");
}

static void idle_sleepers_stand_apart(void **state)
{
	const struct report *report = STORY(
		"offcpu", "0 0 db/7 switch cron/8 2 stack=schedule,folio_wait",
		"700 0 cron/8 sched:sched_waking pid=7 comm=db target_cpu=0",
		"800 0 cron/8 switch db/7 1 stack=schedule,do_nanosleep", "900 0 db/7 irq:other");

	expect(report, "offcpu", "comm state total wakers stack",
	       "db|D|700us|cron 700us|schedule < folio_wait");
	expect(report, "offcpu_idle", "comm total unfinished", "cron|100us|1");
}

static void processes_form_a_tree(void **state)
{
	const struct report *report =
		STORY("procs", "0 0 make/5 irq:other", "100 0 make/5 fork make/6",
		      "200 0 cc/6 exec /bin/cc", "300 0 cc/6 fork cc/7", "400 0 cc/7 exit 9",
		      "600 0 cc/6 exit 256", "700 0 make/5 irq:other");

	expect(report, "processes", "process wall exit",
	       "make||running\n  cc|500us|1\n    cc|100us|SIGKILL");
	expect(report, "programs", "program runs failures wall", "/bin/cc|2|2|600us");
}

static void memory_trouble_is_summed_up(void **state)
{
	const struct report *report =
		STORY("mm", "0 0 db/7 page-faults period=100",
		      "100 0 db/7 vmscan:mm_vmscan_memcg_reclaim_begin order=0",
		      "400 0 db/7 vmscan:mm_vmscan_memcg_reclaim_end nr_reclaimed=32",
		      "500 0 db/7 oom:mark_victim pid=9 comm=leak anon_rss=2048");

	expect(report, "faults", "comm faults", "db|100");
	expect(report, "mm_stalls", "cause pages max", "cgroup reclaim|32|300us");
	expect(report, "oom", "comm anonymous allocator", "leak|2M|db[7]");
}

static void a_softirq_is_not_charged_for_interrupts(void **state)
{
	expect(STORY("irq", "0 0 a/7 irq:softirq_raise vec=3", "20 0 a/7 irq:softirq_entry vec=3",
		     "30 0 a/7 irq:irq_handler_entry irq=24 name=eth0",
		     "60 0 a/7 irq:irq_handler_exit irq=24", "120 0 a/7 irq:softirq_exit vec=3"),
	       "irq", "handler total delay_max", "softirq NET_RX|70us|20us\nirq 24 eth0|30us|");
}

static void a_mutex_that_spins_and_sleeps_is_one_wait(void **state)
{
	expect(STORY("lock",
		     "0 0 a/7 lock:contention_begin lock_addr=1 flags=33 stack=__mutex_lock,pipe_write",
		     "10 0 a/7 lock:contention_begin lock_addr=2 flags=1 stack=_raw_spin_lock,try_to_wake_up",
		     "15 0 a/7 lock:contention_end lock_addr=2",
		     "20 0 a/7 lock:contention_begin lock_addr=1 flags=32",
		     "90 0 a/7 lock:contention_end lock_addr=1"),
	       "lock", "caller kind count total",
	       "pipe_write|mutex|1|90us\ntry_to_wake_up|spinlock|1|5us");
}

static void network_trouble_is_summed_up(void **state)
{
	const struct report *report =
		STORY("net", "0 0 a/7 tcp:tcp_retransmit_skb daddr_v6=A sport=50000 dport=443",
		      "1 0 a/7 tcp:tcp_receive_reset daddr_v6=A sport=50001 dport=443",
		      "2 0 a/7 skb:kfree_skb reason=3");

	expect(report, "peers", "peer retransmits resets_received ports", "4100::|1|1|:443 2");
	expect(report, "drops", "reason count", "NO_SOCKET|1");
}

static void percentiles_are_close_and_the_maximum_exact(void **state)
{
	struct latency latency = {};

	for (u64 ns = 1000000; ns; ns--)
		latency__add(&latency, ns + 7, ns, false);
	assert_in_range(latency__percentile(&latency, 50), 492000, 508000);
	assert_in_range(latency__percentile(&latency, 99), 974000, 1000000);
	assert_int_equal(latency.max_start, 1000007);
	assert_int_equal(latency__percentile(&latency, 100), 1000000);
	latency__clear(&latency);
}

static void a_long_ledger_stays_small_and_right(void **state)
{
	struct thread threads[4] = {};
	struct holdings holdings = {};
	struct turn_ledger ledger = {};
	u64 held[4] = {};
	struct turn sum;

	/* The first two take turns for 900,000 rounds, and then the other two. */
	for (u64 turn = 0; turn < 1000000; turn++)
		turn_ledger__add(&ledger, &threads[turn % 2 + (turn < 900000 ? 0 : 2)], turn * 10,
				 turn * 10 + 10);
	holdings__add_ledger(&holdings, &ledger, 9000000, 10000000);
	assert_in_range(ledger.capacity, 1, 16384);
	assert_in_range(holdings.total, 999000, 1000000);
	while (holdings__take(&holdings, &sum))
		held[sum.holder - threads] = sum.held;
	assert_in_range(held[2], 480000, 500000);
	assert_in_range(held[3], 480000, 500000);
	turn_ledger__clear(&ledger);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_delay_names_who_ran_instead),
		cmocka_unit_test(a_moved_task_waited_for_both_cpus),
		cmocka_unit_test(a_waking_may_overtake_the_switch),
		cmocka_unit_test(no_interval_spans_a_gap),
		cmocka_unit_test(a_scope_of_names_tells_who_is_inside),
		cmocka_unit_test(run_time_counts_only_within_the_scope),
		cmocka_unit_test(a_task_runs_within_a_scope_from_its_exec),
		cmocka_unit_test(a_reused_tid_is_another_task),
		cmocka_unit_test(requests_belong_to_who_caused_them),
		cmocka_unit_test(an_fsync_stands_for_what_is_within_it),
		cmocka_unit_test(a_hang_is_shown),
		cmocka_unit_test(a_slow_call_is_split_and_a_sleep_is_no_stall),
		cmocka_unit_test(calls_count_errors_and_leave_out_exit),
		cmocka_unit_test(an_exec_that_happened_is_no_hang),
		cmocka_unit_test(times_have_a_date_once_a_trace_spans_a_day),
		cmocka_unit_test(functions_are_weighed_by_period),
		cmocka_unit_test(idle_sleepers_stand_apart),
		cmocka_unit_test(processes_form_a_tree),
		cmocka_unit_test(memory_trouble_is_summed_up),
		cmocka_unit_test(a_softirq_is_not_charged_for_interrupts),
		cmocka_unit_test(a_mutex_that_spins_and_sleeps_is_one_wait),
		cmocka_unit_test(network_trouble_is_summed_up),
		cmocka_unit_test(percentiles_are_close_and_the_maximum_exact),
		cmocka_unit_test(a_long_ledger_stays_small_and_right),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
