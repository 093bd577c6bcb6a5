// SPDX-License-Identifier: GPL-2.0
/* Prometheus' text format, which wants all samples of a metric together. */
#include "base/text.h"
#include "output/status.h"

struct sheet {
	FILE *out;
	GPtrArray *statuses;
	const char *metric;
};

static void begin(struct sheet *sheet, const char *metric, const char *help)
{
	sheet->metric = metric;
	fprintf(sheet->out, "# HELP bpfpersist_%s %s\n# TYPE bpfpersist_%s %s\n", metric, help,
		metric, g_str_has_suffix(metric, "_total") ? "counter" : "gauge");
}

static void write_label(FILE *out, const char *key, const char *value)
{
	g_autofree char *printable = text_printable(value);

	fprintf(out, "%s=\"", key);
	for (const char *at = printable; *at; at++)
		fprintf(out, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
	fputc('"', out);
}

/* `key` is that of a second label, or NULL. */
static void sample(const struct sheet *sheet, const struct status *status, const char *key,
		   const char *label, double value)
{
	fprintf(sheet->out, "bpfpersist_%s{", sheet->metric);
	write_label(sheet->out, "trace", status->trace->pins->name);
	if (key) {
		fputc(',', sheet->out);
		write_label(sheet->out, key, label);
	}
	fprintf(sheet->out, "} %.16g\n", value);
}

/* One sample for each trace; `value` is an expression of `status`. */
#define METRIC(sheet, metric, help, value)                                  \
	do {                                                                \
		begin(sheet, metric, help);                                 \
		for_each_item(struct status, status, (sheet)->statuses)     \
			sample(sheet, status, NULL, NULL, (double)(value)); \
	} while (0)

static double seconds(u64 ns)
{
	return (double)ns / NSEC_PER_SEC;
}

static void write_states(struct sheet *sheet)
{
	static const char *const states[] = { "recording", "stopped", "triggered" };

	begin(sheet, "state", "1 for the state that the trace is in.");
	for_each_item(struct status, status, sheet->statuses)
		for (size_t i = 0; i < G_N_ELEMENTS(states); i++)
			sample(sheet, status, "state", states[i],
			       g_str_equal(status->state, states[i]));
}

static void write_triggers(struct sheet *sheet)
{
	METRIC(sheet, "triggers_total", "Triggers that have fired.", status->firings);
	METRIC(sheet, "trigger_undrained", "1 while a trigger waits to be drained.",
	       status->has_undrained_trigger);
	METRIC(sheet, "trigger_unwatched_total", "Waits that the triggers had no room to time.",
	       status->unwatched);
	begin(sheet, "trigger_timestamp_seconds", "When the trigger that holds the trace fired.");
	for_each_item(struct status, status, sheet->statuses)
		if (status->firing.time)
			sample(sheet, status, "trigger", status->firing.text,
			       seconds(status->firing.time + status->wall_offset));
	begin(sheet, "trigger_value_seconds", "The length of the wait that fired it.");
	for_each_item(struct status, status, sheet->statuses)
		if (status->firing.value)
			sample(sheet, status, "trigger", status->firing.text,
			       seconds(status->firing.value));
}

static void write_buffers(struct sheet *sheet)
{
	METRIC(sheet, "buffer_size_bytes", "The size of the buffer.", status->size);
	METRIC(sheet, "buffer_used_bytes", "The part of it that holds events.", status->used);
	METRIC(sheet, "buffer_full", "1 while new events are dropped.", status->is_full);
	METRIC(sheet, "history_seconds", "The time that the trace holds of all CPUs.",
	       seconds(status->complete_until - status->complete_from));
	METRIC(sheet, "tracking_lost_total", "Forks, execs, exits and mappings that were lost.",
	       status->tracking.lost);
}

/* An event whose module was reloaded is listed twice, and a series must not be. */
static s64 sum_by_name(const struct status *status, u32 last, size_t offset, GHashTable *seen)
{
	const struct event_status *entries = (const void *)status->events->data;
	const char *name = entries[last].event->name;
	s64 sum = G_STRUCT_MEMBER(s64, &entries[last].counts, offset);

	if (!g_hash_table_add(seen, (void *)name))
		return -1;
	for (u32 i = 0; i < last && sum >= 0; i++)
		if (!entries[i].event->attached && g_str_equal(entries[i].event->name, name))
			sum += MAX(G_STRUCT_MEMBER(s64, &entries[i].counts, offset), 0);
	return sum;
}

static void write_count(struct sheet *sheet, const char *metric, const char *help, size_t offset)
{
	begin(sheet, metric, help);
	for_each_item(struct status, status, sheet->statuses) {
		g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

		for (u32 i = status->events->len; i--;) {
			s64 count = sum_by_name(status, i, offset, seen);

			if (count >= 0)
				sample(sheet, status, "event",
				       g_array_index(status->events, struct event_status, i)
					       .event->name,
				       (double)count);
		}
	}
}

#define COUNT(member) offsetof(struct event_counts, member)

void statuses_write_prometheus(GPtrArray *statuses, FILE *out)
{
	struct sheet sheet = { out, statuses, NULL };

	write_states(&sheet);
	write_triggers(&sheet);
	write_buffers(&sheet);
	write_count(&sheet, "events_fired_total", "Events within scope and filter.", COUNT(fired));
	write_count(&sheet, "events_held", "Events in the buffer.", COUNT(held));
	write_count(&sheet, "events_overwritten_total", "Events that made room for newer ones.",
		    COUNT(overwritten));
	write_count(&sheet, "events_dropped_total", "Events that found no room.", COUNT(dropped));
	write_count(&sheet, "events_lost_total", "Overwritten or dropped, and never drained.",
		    COUNT(lost));
	write_count(&sheet, "events_skipped_total", "Runs that the kernel refused, where it tells.",
		    COUNT(skipped));
}

void status__write_prometheus(const struct status *status, FILE *out)
{
	g_autoptr(GPtrArray) statuses = g_ptr_array_new();

	g_ptr_array_add(statuses, (void *)status);
	statuses_write_prometheus(statuses, out);
}
