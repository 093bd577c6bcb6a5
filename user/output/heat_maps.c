// SPDX-License-Identifier: GPL-2.0
#include "output/heat_maps.h"

#include "output/append.h"
#include "output/page_data.h"

#define COLUMNS 2048
/* Row r starts at 2^(r/2) ns if r is even, and at 1.5 times the row below if it is odd. */
#define ROWS 96

static const struct {
	enum interval_kind kind;
	const char *title;
} latencies[] = {
	{ INTERVAL_RUNQ, "Run-queue delay" },	{ INTERVAL_BLOCKED, "Uninterruptible sleep" },
	{ INTERVAL_IO, "Block requests" },	{ INTERVAL_FSYNC, "fsync" },
	{ INTERVAL_SYSCALL, "System calls" },	{ INTERVAL_LOCK, "Lock waits" },
	{ INTERVAL_RECLAIM, "Direct reclaim" }, { INTERVAL_COMPACTION, "Compaction" },
	{ INTERVAL_IRQ, "Interrupts" },		{ INTERVAL_SOFTIRQ, "Softirqs" },
	{ INTERVAL_WORK, "Work items" },
};

struct longest {
	u64 start;
	u64 length;
	const struct thread *thread;
};

struct heat_map {
	struct pass *pass;
	struct time_axis axis;
	u64 total;
	u32 counts[COLUMNS][ROWS];
	struct longest longest[COLUMNS];
};

struct heat_maps {
	struct heat_map maps[G_N_ELEMENTS(latencies)];
};

static u32 row_of(u64 length)
{
	u32 octave = 63 - __builtin_clzll(length | 2);

	return MIN(2 * octave + (length >> (octave - 1) & 1), ROWS - 1);
}

static void count_interval(void *state, const struct interval *interval)
{
	struct heat_map *map = state;
	u32 column = time_axis__step(&map->axis, interval->start, COLUMNS);
	u64 length = interval__length(interval);

	if (!pass__selects(map->pass, interval->thread, interval->cpu) ||
	    (interval->kind == INTERVAL_BLOCKED &&
	     !(interval->blocked.state & STATE_UNINTERRUPTIBLE)))
		return;
	map->total++;
	map->counts[column][row_of(length)]++;
	if (length >= map->longest[column].length)
		map->longest[column] =
			(struct longest){ interval->start, length, interval->thread };
}

struct heat_maps *heat_maps__new(struct pass *pass)
{
	struct heat_maps *maps = pass__alloc(pass, sizeof(*maps));

	for (size_t i = 0; i < G_N_ELEMENTS(latencies); i++) {
		maps->maps[i].pass = pass;
		maps->maps[i].axis = time_axis__of(pass);
		pass__on_interval(pass, latencies[i].kind, count_interval, &maps->maps[i]);
	}
	return maps;
}

static void append_map(const struct heat_map *map, const char *title, GString *out)
{
	g_string_append_printf(out, "{\"title\":\"%s\",\"total\":%llu,\"columns\":%d,\"cells\":[",
			       title, map->total, COLUMNS);
	for (u32 column = 0; column < COLUMNS; column++) {
		for (u32 row = 0; row < ROWS; row++) {
			if (!map->counts[column][row])
				continue;
			json_list__add(out, column);
			json_list__add(out, row);
			json_list__add(out, map->counts[column][row]);
		}
	}
	json_list__end(out, ",\"longest\":[");
	for (u32 column = 0; column < COLUMNS; column++) {
		const struct longest *longest = &map->longest[column];

		if (!longest->thread)
			continue;
		append_char(out, '[');
		json_list__add(out, time_axis__offset(&map->axis, longest->start));
		json_list__add(out, longest->length);
		append_json_text(out, longest->thread->task.comm);
		g_string_append_printf(out, ",%d],", longest->thread->task.tid);
	}
	json_list__end(out, "},");
}

void heat_maps__append_json(const struct heat_maps *maps, GString *out)
{
	append_char(out, '[');
	for (size_t i = 0; i < G_N_ELEMENTS(latencies); i++)
		if (maps->maps[i].total)
			append_map(&maps->maps[i], latencies[i].title, out);
	json_list__end(out, "");
}
