// SPDX-License-Identifier: GPL-2.0
/* A trace's status for people. */
#include <libsmartcols.h>
#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "output/status.h"
#include "pinned/scope.h"
#include "stream/clock.h"
#include "pinned/trigger_plan.h"

#define BAR_WIDTH 24
/* With more events than this, those that never fired are only counted. */
#define MAX_IDLE_ROWS 40
#define FIELD "%-10s"

static struct time_text wall_time(const struct status *status, u64 time)
{
	struct trace_info info = { .has_wall_clock = true, .wall_offset = status->wall_offset };
	struct time_text text = format_date_time(&info, time);

	text.text[strcspn(text.text, ".")] = '\0';
	return text;
}

static int percent_used(const struct status *status)
{
	return status->is_full ||
			       (status->total.overwritten && !status->trace->geometry.ringbuf_size)
		       ? 100
		       : (int)(MIN(status->used, status->capacity) * 100 / status->capacity);
}

static void write_scope(const struct manifest *manifest, FILE *out)
{
	g_autofree char *scope = manifest__describe_scope(manifest);
	g_autofree char *printable = scope ? text_printable(scope) : NULL;
	g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);

	if (scope)
		fprintf(out, FIELD "%s\n", "Scope", printable);
	for_each_item(struct manifest_event, event, manifest->events) {
		g_autofree char *filter = NULL;
		u32 others = 0;

		if (!event->attached || !event->filter || !g_hash_table_add(told, event->filter))
			continue;
		for_each_item(struct manifest_event, other, manifest->events)
			others += other != event && other->attached &&
				  !g_strcmp0(other->filter, event->filter);
		filter = text_printable(event->filter);
		fprintf(out, FIELD "%s, on %s", "Filter", filter, event->name);
		fprintf(out, others ? " and %u more\n" : "\n", others);
	}
}

char *firing__describe(const struct firing *firing)
{
	g_autofree char *text = text_printable(firing->text);
	g_autofree char *comm = text_printable(firing->task.comm);

	if (!firing->value)
		return g_strdup_printf("'%s', in %s (tid %d)", text, comm, firing->task.tid);
	return g_strdup_printf(
		"'%s': %s%s, for %s (tid %d)", text, format_duration(firing->value).text,
		firing->is_unfinished ? " and not over" : "", comm, firing->task.tid);
}

static void write_firing(const struct status *status, FILE *out)
{
	const struct firing *firing = &status->firing;
	struct trace_info info = { .has_wall_clock = true, .wall_offset = status->wall_offset };
	g_autofree char *line = firing__describe(firing);

	if (!firing->time)
		return;
	fprintf(out, FIELD "%s\n" FIELD "at %s; ", "Trigger", line, "",
		format_date_time(&info, firing->time).text);
	if (!firing->is_frozen)
		fputs("recording the aftermath; ", out);
	else if (firing->frozen_at > firing->time)
		fprintf(out, "frozen %s later%s; ",
			format_duration(firing->frozen_at - firing->time).text,
			firing->is_cut_short ? ", to keep the cause" : "");
	fputs(status->has_undrained_trigger ? "not drained yet\n" : "'start' arms it again\n", out);
}

static void write_triggers(const struct status *status, FILE *out)
{
	const struct manifest *manifest = status->trace->manifest;
	g_autofree char **texts = manifest__list_triggers(manifest);

	for (char **text = texts; *text; text++) {
		g_autofree char *printable = text_printable(*text);

		fprintf(out, FIELD "%s\n", text == texts ? "Stops on" : "", printable);
	}
	if (manifest->post_trigger)
		fprintf(out, FIELD "for %s after a trigger\n", "Goes on",
			format_duration(manifest->post_trigger).text);
	if (status->unwatched)
		fprintf(out, FIELD "%s waits, as too many were in progress at once\n", "Not timed",
			format_count(status->unwatched).text);
	if (manifest->duration)
		fprintf(out, FIELD "%s%s%s\n", "Duration", format_duration(manifest->duration).text,
			status->has_expired ? ", which is over"
			: status->deadline  ? ", until "
					    : "",
			status->deadline ? wall_time(status, status->deadline).text : "");
}

static void write_buffer(const struct status *status, FILE *out)
{
	char bar[BAR_WIDTH + 1] = "";

	memset(bar, '.', BAR_WIDTH);
	memset(bar, '#', round_up(percent_used(status) * BAR_WIDTH, 100) / 100);
	fprintf(out, FIELD "[%s] %d%% of %s, %s, %s when full\n", "Buffer", bar,
		percent_used(status), format_size(status->size).text, status->kind,
		!strcmp(status->when_full, "stop") ? "stops" : "overwrites");
}

static void write_held(const struct status *status, FILE *out)
{
	if (!status->total.held) {
		fprintf(out, FIELD "no events\n", "Holds");
		return;
	}
	fprintf(out, FIELD "%s events over %s, from %s to %s\n", "Holds",
		format_count(status->total.held).text,
		format_duration(status->last_time - status->first_time).text,
		wall_time(status, status->first_time).text,
		wall_time(status, status->last_time).text);
	if (status->complete_from > status->first_time ||
	    status->complete_until < status->last_time)
		fprintf(out, FIELD "on all CPUs for %s, from %s\n", "Complete",
			format_duration(status->complete_until - status->complete_from).text,
			wall_time(status, status->complete_from).text);
	if (status->lasts_ns)
		fprintf(out,
			FIELD
			"%s events/s, at which the buffer lasts %s; --size %s holds an hour\n",
			"Rate", format_count((u64)ceil(status->events_per_second)).text,
			format_duration(status->lasts_ns).text,
			format_size(status->size_for_an_hour).text);
}

static void write_largest(const struct status *status, FILE *out)
{
	const struct event_status *largest = NULL;

	for (u32 i = 0; i < status->events->len; i++) {
		const struct event_status *entry =
			&g_array_index(status->events, struct event_status, i);

		if (entry->share > (largest ? largest->share : 0))
			largest = entry;
	}
	if (largest && status->events->len > 1)
		fprintf(out, FIELD "%s takes %.0f%% of the room\n", "Largest", largest->event->name,
			largest->share * 100);
}

static void write_losses(const struct status *status, FILE *out)
{
	fprintf(out, FIELD "%s of %s events", "Lost", format_count(status->total.lost).text,
		format_count(status->total.fired).text);
	if (status->total.skipped > 0)
		fprintf(out, "; the kernel skipped %s", format_count(status->total.skipped).text);
	if (status->drained_until)
		fprintf(out, "\n" FIELD "up to %s; %s events since\n", "Drained",
			wall_time(status, status->drained_until).text,
			format_count(status->undrained).text);
	else
		fprintf(out, "\n" FIELD "never\n", "Drained");
}

static void write_sampler(const struct status *status, const struct event_status *entry, FILE *out)
{
	const struct sampler_state *sampler = entry->sampler;
	const char *name = entry->event->name;
	const GArray *dead = sampler->dead_cpus;

	fprintf(out, FIELD "%s ran for %s of the %s of CPU time that it was enabled\n", "Sampler",
		name, format_duration(sampler->time_running).text,
		format_duration(sampler->time_enabled).text);
	if (!dead->len)
		return;
	fprintf(out, FIELD "%s takes no samples on CPU", "DEAD", name);
	for (u32 i = 0; i < dead->len; i++)
		fprintf(out, "%c%u", i ? ',' : ' ', g_array_index(dead, u32, i));
	fprintf(out, "; 'bpfpersist start%s' re-arms it\n", name_option(status->trace->pins->name));
}

static void write_samplers(const struct status *status, FILE *out)
{
	for (u32 i = 0; i < status->events->len; i++) {
		const struct event_status *entry =
			&g_array_index(status->events, struct event_status, i);

		if (entry->sampler)
			write_sampler(status, entry, out);
	}
}

static void write_origin(const struct status *status, FILE *out)
{
	const struct manifest *manifest = status->trace->manifest;
	g_autofree char *cgroup = text_printable(manifest->memory_cgroup);
	g_autofree char *user = text_printable(manifest->user);

	if (status->marks)
		fprintf(out, FIELD "%u, and %s overwritten\n", "Marks", status->marks,
			format_count(status->marks_overwritten).text);
	fprintf(out, FIELD "%s of %s, %s records, %s lost\n", "Tracking",
		format_size(status->tracking_used).text, format_size(manifest->tracking_size).text,
		format_count(status->tracking.held).text, format_count(status->tracking.lost).text);
	fprintf(out, FIELD "%s by %s; cgroup %s pays for the memory\n", "Attached",
		wall_time(status, manifest->created).text, user, cgroup);
}

/* The first `text_columns` are aligned left. */
static struct libscols_table *new_table(const char *const *titles, int text_columns, FILE *out)
{
	struct libscols_table *table = scols_new_table();

	scols_table_set_stream(table, out);
	scols_table_set_column_separator(table, "  ");
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	for (int i = 0; titles[i]; i++)
		scols_table_new_column(table, titles[i], 0, i < text_columns ? 0 : SCOLS_FL_RIGHT);
	return table;
}

static void add_line(struct libscols_table *table, const char *const *cells)
{
	struct libscols_line *line = scols_table_new_line(table, NULL);

	for (int i = 0; cells[i]; i++)
		scols_line_set_data(line, i, cells[i]);
}

static void write_events(const struct status *status, FILE *out)
{
	struct libscols_table *table =
		new_table((const char *[]){ "EVENT", "PATH", "FIRED", "HELD", "OVERWRITTEN",
					    "DROPPED", "LOST", "SKIPPED", NULL },
			  2, out);
	u32 hidden = 0;

	for (u32 i = 0; i < status->events->len; i++) {
		const struct event_status *entry =
			&g_array_index(status->events, struct event_status, i);
		const struct event_counts *counts = &entry->counts;
		struct short_text skipped = counts->skipped < 0 ? (struct short_text){ "-" }
								: format_count(counts->skipped);

		if (!counts->fired && counts->skipped <= 0 && status->events->len > MAX_IDLE_ROWS) {
			hidden++;
			continue;
		}
		add_line(table,
			 (const char *[]){
				 entry->event->name,
				 entry->event->attached ? manifest_event__path(entry->event)
							: "detached",
				 format_count(counts->fired).text, format_count(counts->held).text,
				 format_count(counts->overwritten).text,
				 format_count(counts->dropped).text,
				 format_count(counts->lost).text, skipped.text, NULL });
	}
	fputc('\n', out);
	scols_print_table(table);
	scols_unref_table(table);
	if (hidden)
		fprintf(out, "%u more events have not fired; --json lists them\n", hidden);
}

void status__write_text(const struct status *status, FILE *out)
{
	fprintf(out, FIELD "%s, %s%s\n", "Trace", status->trace->pins->name, status->state,
		status->is_full ? ", but full: new events are dropped until a drain or reset" : "");
	write_firing(status, out);
	write_triggers(status, out);
	write_scope(status->trace->manifest, out);
	write_buffer(status, out);
	write_held(status, out);
	write_largest(status, out);
	write_losses(status, out);
	write_samplers(status, out);
	write_origin(status, out);
	write_events(status, out);
}

void statuses_write_text(GPtrArray *statuses, FILE *out)
{
	struct libscols_table *table =
		new_table((const char *[]){ "NAME", "STATE", "ATTACHED", "SIZE", "USED", "EVENTS",
					    "HELD", "SPAN", "LOST", NULL },
			  3, out);

	for_each_item(struct status, status, statuses) {
		g_autofree char *used = g_strdup_printf("%d%%", percent_used(status));

		add_line(table,
			 (const char *[]){
				 status->trace->pins->name, status->state,
				 wall_time(status, status->trace->manifest->created).text,
				 format_size(status->size).text, used,
				 format_count(status->events->len).text,
				 format_count(status->total.held).text,
				 format_duration(status->last_time - status->first_time).text,
				 format_count(status->total.lost).text, NULL });
	}
	scols_print_table(table);
	scols_unref_table(table);
}
