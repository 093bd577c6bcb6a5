/* SPDX-License-Identifier: GPL-2.0 */
/* A view listens to a pass and then builds tables. It prints nothing. */
#pragma once

#include "views/pass.h"
#include "views/table.h"

struct view_options {
	enum grouping by;
	const char *sort; /* a column's key, or NULL */
	u32 limit;	  /* rows of each table; 0 for all */
	/* What makes `show` read the same trace, such as " -n NAME" or " -i FILE". May be NULL. */
	const char *source_arguments;
	char **stop_on; /* triggers to try out, in place of the overview; may be NULL */
};

struct report;

struct view {
	const char *name;
	const char *summary; /* one line */
	const char *attach;  /* the arguments of an `attach` that records its events */
	/* Subscribes, and gives its state, or NULL if the trace lacks its events. */
	void *(*start)(struct pass *pass, const struct view_options *options);
	void (*finish)(void *state, struct report *report);
};

/* NULL-terminated, in the order of the overview. */
extern const struct view *const views[];
int view__find(const char *name, const struct view **ret);

/* "comm", "pid", "tid", "cgroup" or "cpu". */
int parse_grouping(const char *text, enum grouping *ret);

/*
 *	report__new(stream, "sched", &options, &report);
 *	pass__on_interval(report->pass, ...);		if more is wanted from the same pass
 *	report__run(report);
 */
struct report {
	const struct trace_info *info;
	u64 from; /* the span that was read */
	u64 until;
	const struct view *view; /* NULL for the overview */
	GPtrArray *tables;	 /* sorted and limited, once it has run */
	struct pass *pass;

	struct view_options options;
	GArray *started;
	const char *finishing; /* name of the view that is adding tables */
};

/*
 * Borrows the stream. Without a `view_name`, takes every view that the events allow. Fails for
 * an unknown view, and for one that lacks its events, naming the `attach` that gives them.
 */
int report__new(struct stream *stream, const char *view_name, const struct view_options *options,
		struct report **ret);
int report__run(struct report *report);
void report__free(struct report *report);
DEFINE_OWNED(report)

/* For a view's finish(). The report owns the table. */
struct table *report__add_table(struct report *report, const char *key, const char *title);
/* Keeps only the main tables, for an overview that fits a screen or two. */
void report__drop_minor_tables(struct report *report);
