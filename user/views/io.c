// SPDX-License-Identifier: GPL-2.0
/* Block requests by device and by submitter, and fsyncs. */
#include "stream/devices.h"
#include "views/grouper.h"
#include "views/latency.h"

#define OPERATION_BITS 8

struct request_row {
	struct timed timed; /* group or NULL, device and operation; the time in the device */
	u64 bytes;
	u64 errors;
	u64 queued;
	u64 queue_total;
	u64 queue_max;
};

struct fsync_row {
	struct timed timed; /* group */
	u64 errors;
};

struct io {
	struct grouper grouper;
	struct tally *devices;
	struct tally *submitters;
	struct tally *fsyncs;
	bool has_requests;
	bool has_writeback;
};

static void add_request(struct request_row *row, const struct interval *request)
{
	u64 queue_time = request->io.issued - request->start;

	latency__add(&row->timed.latency, request->io.issued, request->end - request->io.issued,
		     request->is_unfinished);
	row->bytes += request->io.bytes;
	row->errors += request->io.error != 0;
	row->queued += request->io.has_queue_time;
	row->queue_total += queue_time;
	row->queue_max = MAX(row->queue_max, queue_time);
}

static void on_request(void *data, const struct interval *request)
{
	struct io *view = data;
	struct group *group = grouper__interval(&view->grouper, request);
	u64 target = (u64)request->io.device << OPERATION_BITS | (u8)request->io.operation;

	if (!group)
		return;
	add_request(tally__get(view->devices, NULL, target), request);
	add_request(tally__get(view->submitters, group, target), request);
	view->has_writeback |= request->io.flusher != NULL;
}

static void on_fsync(void *data, const struct interval *fsync)
{
	struct io *view = data;
	struct group *group = grouper__interval(&view->grouper, fsync);
	struct fsync_row *row;

	if (!group)
		return;
	row = tally__get(view->fsyncs, group, 0);
	latency__add_interval(&row->timed.latency, fsync);
	row->errors += fsync->fsync.error != 0;
}

static void *start(struct pass *pass, const struct view_options *options)
{
	struct io *view = pass__alloc(pass, sizeof(*view));

	view->grouper = grouper__of(pass, options, BY_PID);
	view->devices = timed_tally__new(pass, sizeof(struct request_row));
	view->submitters = timed_tally__new(pass, sizeof(struct request_row));
	view->fsyncs = timed_tally__new(pass, sizeof(struct fsync_row));
	view->has_requests = pass__on_interval(pass, INTERVAL_IO, on_request, view);
	return pass__on_interval(pass, INTERVAL_FSYNC, on_fsync, view) || view->has_requests ? view
											     : NULL;
}

static const struct column request_columns[] = {
	{ "device", "device", .type = CELL_TEXT },
	{ "operation", "op", .type = CELL_TEXT },
	{ "bytes", "bytes", .type = CELL_BYTES },
	{ "errors", "errors", .type = CELL_COUNT, .is_rare = true },
	{ "queue_mean", "queue avg", .type = CELL_DURATION },
	{ "queue_max", "queue max", .type = CELL_DURATION },
	{ 0 },
};

static void fill_requests(struct report *report, struct table *table, const struct tally *rows,
			  const struct grouper *grouper)
{
	if (grouper)
		grouper__add_columns(grouper, table);
	table__add_columns(table, request_columns);
	table__add_latency_columns(table, "requests", "in device");
	table__add_column(table, "histogram", "in device", CELL_HISTOGRAM)->is_detail = grouper;
	table->order = "total";
	for_each_tallied(struct request_row, row, rows) {
		u64 target = row->timed.key.detail;

		if (grouper)
			grouper__put(grouper, table, row->timed.key.owner);
		table__put_text(table, format_device(report->info, target >> OPERATION_BITS).text);
		table__put_text(table, operation_name((char)target));
		table__put_number(table, row->bytes);
		table__put_number(table, row->errors);
		table__put_number_if(table, row->queued,
				     row->queue_total / row->timed.latency.count);
		table__put_number_if(table, row->queued, row->queue_max);
		table__put_latency(table, &row->timed.latency);
		table__put_latency_histogram(table, &row->timed.latency);
	}
}

static void add_fsyncs(struct io *view, struct report *report)
{
	struct table *table = report__add_table(report, "fsync", "fsync and fdatasync");

	grouper__add_columns(&view->grouper, table);
	table__add_column(table, "errors", "errors", CELL_COUNT)->is_rare = true;
	table__add_latency_columns(table, "calls", "total");
	table__add_column(table, "histogram", "latency", CELL_HISTOGRAM);
	table->order = "max";
	for_each_tallied(struct fsync_row, row, view->fsyncs) {
		grouper__put(&view->grouper, table, row->timed.key.owner);
		table__put_number(table, row->errors);
		table__put_latency(table, &row->timed.latency);
		table__put_latency_histogram(table, &row->timed.latency);
	}
}

static void finish(void *data, struct report *report)
{
	struct io *view = data;
	struct table *table;

	if (view->has_requests) {
		table = report__add_table(report, "io_devices", "Block requests by device");
		fill_requests(report, table, view->devices, NULL);
		table = report__add_table(report, "io_submitters", "Block requests by submitter");
		fill_requests(report, table, view->submitters, &view->grouper);
		table->is_minor = true;
		if (view->has_writeback)
			table__add_footnote(table,
					    "Writeback counts for the task that dirtied the file.");
	}
	add_fsyncs(view, report);
}

const struct view io_view = {
	.name = "io",
	.summary = "block requests by device and by submitter, and fsync latency",
	.attach = "io",
	.start = start,
	.finish = finish,
};
