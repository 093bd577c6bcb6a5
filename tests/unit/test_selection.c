// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <time.h>

#include "stream/clock.h"
#include "stream/note.h"
#include "stream/window.h"
#include "streams.h"
#include "unit.h"

#define LIST(...) ((char *[]){ __VA_ARGS__, NULL })
#define SELECT(...) (&(struct selection){ __VA_ARGS__ })
#define SECONDS(count) ((u64)((count) * (double)NSEC_PER_SEC))
#define HOUR (3600 * NSEC_PER_SEC)

static const struct task shell = { 10, 10, "sh", 1 }, child = { 20, 20, "a-very-long-nam", 2 },
			 worker = { 30, 31, "kworker/0:1[x]", 3 }, stranger = { 20, 20, "new", 3 },
			 sleeper = { 40, 40, "sleeper", 0 };

/* Sample n is at n seconds. */
static struct source *make_trace(void)
{
	struct script *script = script__new();
	struct trace_info *info = script->source.info;
	const struct note mark = { SECONDS(8), "deploy", .task = worker };
	struct note_sample sample;

	trace_info__add_cgroup(info, 1, "/app");
	trace_info__add_cgroup(info, 2, "/app/web");
	trace_info__add_cgroup(info, 3, "/apparel");
	trace_info__add_note(info, &mark);
	trace_info__add_note_types(info, false);
	script__add_sample(script, script->switch_type, SECONDS(1), 0, shell, &worker);
	script__add(script, (struct event){ EVENT_FORK, 0, SECONDS(1.5), &shell, .other = &child });
	script__add_sample(script, script->waking_type, SECONDS(2), 1, worker, &child);
	script__add_sample(script, script->clock_type, SECONDS(3), 2, child, NULL);
	script__add(script, (struct event){ EVENT_GAP, 2, SECONDS(3.5), .lost = 1 });
	script__add_sample(script, script->waking_type, SECONDS(4), 3, shell, &sleeper);
	script__add_sample(script, script->waking_type, SECONDS(5), 0, shell, &worker);
	((u8 *)g_array_index(script->events, struct event, script->events->len - 1).raw)[2] =
		CONTEXT_HARDIRQ;
	script__add(script,
		    (struct event){ EVENT_FORK, 0, SECONDS(5.5), &worker, .other = &stranger });
	script__add_sample(script, script->clock_type, SECONDS(6), 1, stranger, NULL);
	script__add_sample(script, script->complete_type, SECONDS(7), 1, worker, NULL);
	script__add(script, *note_sample__fill(&sample, info, &mark));
	info->complete_from = SECONDS(3.5);
	return &script->source;
}

/* Samples are their digit, a gap is '_' and a fork '+'. */
static void assert_delivers(const struct selection *selection, enum stream_mode mode,
			    const char *expected)
{
	g_autoptr(GString) found = g_string_new(NULL);
	OWNED(stream) struct stream *stream = NULL;
	const struct event *event;

	assert_int_equal(stream__new(make_trace(), selection, mode, &stream), 0);
	while (stream__next(stream, &event) > 0)
		g_string_append_c(found, event->kind ? "?_+"[event->kind]
						     : (char)('0' + event->time / NSEC_PER_SEC));
	assert_string_equal(found->str, expected);
}

#define assert_selects(expected, ...) \
	assert_delivers(SELECT(__VA_ARGS__), STREAM_SELECTED, expected)

static void assert_fails(const struct selection *selection, int code, const char *words)
{
	struct stream *stream;

	assert_int_equal(stream__new(make_trace(), selection, STREAM_SELECTED, &stream), -code);
	if (!strstr(error_message(), words))
		fail_msg("'%s' lacks '%s'", error_message(), words);
}

static void time_is_inclusive_and_keeps_earlier_forks(void **state)
{
	assert_selects("1+23_45+678", 0);
	assert_selects("+3_4", .since = "3", .until = "4");
	assert_selects("++678", .last = "2s");
	assert_selects("+23", .last = "1s", .until = "3");
	assert_selects("++78", .around = "deploy");
	assert_selects("+5+678", .around = "deploy", .within = "3s");
	assert_selects("++", .since = "99");
}

static void tasks_follow_each_events_subject(void **state)
{
	/* Not the wakeup from an interrupt, nor the stranger who got the child's pid. */
	assert_selects("1+23_4+78", .pids = LIST("10"));
	assert_selects("1+2_5+678", .pids = LIST("30"));
	assert_selects("1+2_45+678", .pids = LIST("31, 40"));
	assert_selects("+_4+78", .comms = LIST("sleeper"));
	assert_selects("+23_+78", .comms = LIST("a-very-long-name-indeed"));
	assert_selects("1+2_5+78", .comms = LIST("kworker/0:1[x]"));
	assert_selects("+_4+678", .comms = LIST("n?w", "sl*"));
	assert_selects("1+23_4+78", .cgroups = LIST("/sys/fs/cgroup/app/"));
	assert_selects("+23_+78", .cgroups = LIST("app/web"));
	assert_selects("1+_4+78", .cgroups = LIST("/"), .comms = LIST("sh"));
}

static void events_cpus_and_filters(void **state)
{
	assert_selects("1+2_45+", .events = LIST("sched"));
	assert_selects("1+3_+6", .events = LIST("sched:*,-sched:sched_waking", "cpu-clock"));
	assert_selects("+24+678", .cpus = LIST("1", "3"));
	assert_selects("+3_4+8", .cpus = LIST("2-3"));
	assert_selects("+_45+", .events = LIST("sched:sched_waking"), .filter = "pid > 20");
}

static void a_summary_gets_the_complete_span_of_all_tasks(void **state)
{
	const struct selection *selection = SELECT(.comms = LIST("sh"), .cpus = LIST("0"));
	OWNED(stream) struct stream *stream = NULL;
	u64 from, until;

	assert_delivers(selection, STREAM_SUMMARY, "+_45+678");
	assert_int_equal(stream__new(make_trace(), selection, STREAM_SUMMARY, &stream), 0);
	stream__span(stream, &from, &until);
	assert_int_equal(from, SECONDS(3.5));
	assert_int_equal(until, SECONDS(8));
	assert_true(stream__selects_task(stream, &shell) && stream__selects_cpu(stream, 0));
	assert_false(stream__selects_task(stream, &worker) || stream__selects_cpu(stream, 1));
}

static void a_woken_task_is_found_by_its_tid(void **state)
{
	OWNED(stream) struct stream *stream = stream_of(make_trace(), SELECT(.since = "2"));
	const struct event *event;

	while (stream__next(stream, &event) > 0 && event->kind != EVENT_SAMPLE)
		;
	assert_memory_equal(event->other, &child, sizeof(child));
	assert_memory_equal(stream__task(stream, shell.tid), &shell, sizeof(shell));
	assert_null(stream__task(stream, 11));
	assert_null(stream__task(stream, 0));
	assert_null(stream__task(stream, -1));
}

static void mistakes_are_named(void **state)
{
	assert_fails(SELECT(.since = "noon"), EUSAGE, "'noon' is not a time");
	assert_fails(SELECT(.since = ""), EUSAGE, "'' is not a time");
	assert_fails(SELECT(.since = "25:00"), EUSAGE, "not a time");
	assert_fails(SELECT(.until = "2027-02-30"), EUSAGE, "not a time");
	assert_fails(SELECT(.since = "5", .until = "4"), EUSAGE, "later than");
	assert_fails(SELECT(.since = "5", .last = "4s"), EUSAGE, "give one");
	assert_fails(SELECT(.last = "30"), EUSAGE, "not a duration");
	assert_fails(SELECT(.within = "1s"), EUSAGE, "needs --around");
	assert_fails(SELECT(.around = "trigger"), ENOENT, "no trigger");
	assert_fails(SELECT(.around = "rollback"), ENOENT, "the latest reads 'deploy'");
	assert_fails(SELECT(.pids = LIST("bash")), EUSAGE, "--comm");
	assert_fails(SELECT(.cpus = LIST("4")), EUSAGE, "no CPU 4");
	assert_fails(SELECT(.cgroups = LIST("/ap")), ENOENT, "no cgroup /ap");
	assert_fails(SELECT(.events = LIST("irq:*")), EUSAGE, "irq:*");
	assert_fails(SELECT(.filter = "sector > 1"), EUSAGE, "sector");
}

/* It runs from 23:00 to 01:00 in the zone that main() sets, one hour east of UTC. */
static struct trace_info night = { .has_wall_clock = true,
				   .wall_offset = SCRIPT_WALL_OFFSET,
				   .first_time = 10 * HOUR,
				   .last_time = 12 * HOUR };

static struct window window_at(const char *text)
{
	struct window window;

	if (window__select(SELECT(.since = (char *)text, .until = (char *)text), &night, &window))
		fail_msg("%s", error_message());
	return window;
}

static void times_read_as_people_write_them(void **state)
{
	s64 now = g_get_real_time() * (s64)NSEC_PER_USEC;
	struct trace_info today = { .has_wall_clock = true, .wall_offset = now - HOUR };
	struct window window;

	assert_int_equal(window_at("23:30").from, 10.5 * HOUR);
	assert_int_equal(window_at(" 0:30:00 ").from, 11.5 * HOUR);
	assert_int_equal(window_at("22:00").from, 9 * HOUR);
	assert_int_equal(window_at("02:00").until, 13 * HOUR);
	assert_int_equal(window_at("22:30 utc").from, 10.5 * HOUR);
	assert_int_equal(window_at("2027-01-03").from, 11 * HOUR);
	assert_int_equal(window_at("2027-01-02 23:00:00,5").until, 10 * HOUR + SECONDS(0.5));
	assert_int_equal(window_at("2027-01-02t17:00:00-0500").from, 10 * HOUR);
	assert_int_equal(window_at("@1798891260").from, SECONDS(60));
	assert_int_equal(window_at("1999-01-01").from, 0);
	assert_int_equal(window_at("9999999.000000001").from, 9999999 * NSEC_PER_SEC + 1);
	assert_int_equal(
		window__select(SELECT(.since = "30m ago", .until = "-15m"), &today, &window), 0);
	assert_in_range(window.from, HOUR / 2, HOUR / 2 + SECONDS(60));
	assert_in_range(window.until, HOUR * 3 / 4, HOUR * 3 / 4 + SECONDS(60));
}

static void a_printed_time_selects_its_event(void **state)
{
	struct time_text (*const printers[])(const struct trace_info *, u64) = { format_timestamp,
										 format_time_of_day,
										 format_date_time };
	u64 time = 11 * HOUR - 123456789;

	for (int has_wall_clock = 0; has_wall_clock < 2; has_wall_clock++) {
		night.has_wall_clock = has_wall_clock;
		for (size_t i = 0; i < G_N_ELEMENTS(printers); i++) {
			struct window window = window_at(printers[i](&night, time).text);

			assert_in_range(time, window.from, window.until);
			assert_int_equal(window.until - window.from, i ? 999 : 0);
		}
	}
	assert_int_equal(window_at(format_utc(&night, time).text).from, time);
}

static void around_a_trigger_covers_the_wait_that_fired_it(void **state)
{
	OWNED(trace_info) struct trace_info *info = trace_info__new();
	struct window window;

	trace_info__add_note(info,
			     &(struct note){ SECONDS(50), "io > 1s", true, .value = SECONDS(7) });
	assert_int_equal(window__select(SELECT(.around = "trigger"), info, &window), 0);
	assert_int_equal(window.from, SECONDS(42));
	assert_int_equal(window.until, SECONDS(51));
	assert_int_equal(window__select(SELECT(.since = "12:00"), info, &window), -EUSAGE);
	assert_non_null(strstr(error_message(), "no wall clock"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(time_is_inclusive_and_keeps_earlier_forks),
		cmocka_unit_test(tasks_follow_each_events_subject),
		cmocka_unit_test(events_cpus_and_filters),
		cmocka_unit_test(a_summary_gets_the_complete_span_of_all_tasks),
		cmocka_unit_test(a_woken_task_is_found_by_its_tid),
		cmocka_unit_test(mistakes_are_named),
		cmocka_unit_test(times_read_as_people_write_them),
		cmocka_unit_test(a_printed_time_selects_its_event),
		cmocka_unit_test(around_a_trigger_covers_the_wait_that_fired_it),
	};

	setenv("TZ", "CET-1", 1);
	tzset();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
