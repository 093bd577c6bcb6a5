/* SPDX-License-Identifier: GPL-2.0 */
/* What a view builds, once, and what text, JSON, folded and HTML render. */
#pragma once

#include <stdint.h>

#include "base/base.h"
#include "base/compare.h"

/* Bucket i of a histogram counts 2^i <= ns < 2^(i+1); the first and last are open-ended. */
#define HISTOGRAM_BUCKETS 48

enum cell_type {
	CELL_TEXT,	/* text */
	CELL_ID,	/* number, signed: a pid, a CPU, an exit code */
	CELL_COUNT,	/* number */
	CELL_DURATION,	/* number, in ns */
	CELL_BYTES,	/* number */
	CELL_TIME,	/* number, in ns on the trace's clock */
	CELL_SHARE,	/* share, from 0 to 1 */
	CELL_HISTOGRAM, /* buckets, of durations */
	CELL_SERIES,	/* series: u64 counts in equal steps over the report's span */
	CELL_STACK,	/* frames, leaf first, NULL-terminated */
	CELL_PARTS,	/* parts: struct part, largest first */
};

static inline bool cell_type__is_numeric(enum cell_type type)
{
	return type == CELL_ID || type == CELL_COUNT || type == CELL_DURATION ||
	       type == CELL_BYTES || type == CELL_SHARE;
}

/* One of the few things that make up a whole: a culprit, an errno. */
struct part {
	char *name;
	u64 amount; /* in the column's `part_type` */
};

struct column {
	const char *key;   /* for JSON and --sort */
	const char *title; /* for people */
	enum cell_type type;
	enum cell_type part_type; /* of CELL_PARTS: CELL_COUNT or CELL_DURATION */
	bool is_detail;		  /* too long for a terminal's column: goes below its row */
	bool is_rare;		  /* mostly zero: people see only the other values */
};

/* Every string in a table is valid UTF-8 without control characters. */
struct cell {
	bool is_set;
	union {
		u64 number;
		double share;
		char *text;
		u64 *buckets;
		GArray *series;
		char **frames;
		GArray *parts;
	};
};

struct table {
	const char *view; /* name of the view that made it */
	const char *key;  /* unique in a report: "sched", "io_devices" */
	char *title;
	GArray *columns; /* of struct column */
	GPtrArray *rows; /* of arrays of struct cell, one for each column */
	u32 shown;	 /* rows within the limit; the rest serve flame graphs */
	GPtrArray *footnotes;
	/* The longest interval in the table, or zeros, and the `show` command for it, or NULL. */
	u64 moment_from;
	u64 moment_until;
	char *command;

	const char *order;  /* key of the column to sort by; NULL keeps the order of the rows */
	const char *weight; /* key of the column that weighs each row's stack, or NULL */
	bool is_record;	    /* has one row, best shown as a line for each column */
	bool is_minor;	    /* left out of the overview */
	bool is_heading;    /* tells of the trace, and not of the view's subject */
	u32 filled;	    /* cells of the last row so far */
};

struct table *table__new(const char *key, const char *title);
void table__free(struct table *table);

/* Columns come before rows. The result is valid until the next is added. */
struct column *table__add_column(struct table *table, const char *key, const char *title,
				 enum cell_type type);
/* Up to one without a key. */
void table__add_columns(struct table *table, const struct column *columns);
/* -1 if there is none. */
int table__find_column(const struct table *table, const char *key);
void table__add_footnote(struct table *table, const char *format, ...) PRINTF_LIKE(2);
/* Keeps the longest of the moments that it is given. */
void table__offer_moment(struct table *table, u64 from, u64 until);

static inline const struct column *table__column(const struct table *table, u32 index)
{
	return &g_array_index(table->columns, struct column, index);
}

static inline const struct cell *table__row(const struct table *table, u32 index)
{
	return table->rows->pdata[index];
}

/* Cells are put left to right, and a full row starts the next. All arguments are copied. */
void table__put_nothing(struct table *table);
void table__put_number(struct table *table, u64 number);
void table__put_number_if(struct table *table, bool is_known, u64 number);
void table__put_share(struct table *table, u64 part, u64 whole);
/* NULL puts nothing. */
void table__put_text(struct table *table, const char *text);
void table__put_histogram(struct table *table, const u64 buckets[HISTOGRAM_BUCKETS]);
void table__put_series(struct table *table, const u64 *counts, u32 steps);
void table__put_stack(struct table *table, const char *const *frames, u32 depth);
/* Adds to the cell that was put last, which table__put_nothing() began. */
void table__add_part(struct table *table, const char *name, u64 amount);

/* Amounts go largest first; text, ids and times ascend. Ties go by the other cells. */
void table__sort(struct table *table, u32 column);

/* Whether people would see nothing in the column's shown rows. */
bool table__is_column_blank(const struct table *table, u32 column);

/* The cell as people read it, on one line. Times are wall-clock if `info` has that clock. */
struct trace_info;
char *cell__text(const struct cell *cell, const struct column *column,
		 const struct trace_info *info);
