/* SPDX-License-Identifier: GPL-2.0 */
/* The programs, maps and links of a trace's triggers. */
#pragma once

#include "pinned/filters.h"
#include "pinned/load.h"

/* Every trace has the first program and the first map. The others come with a timer. */
#define BY_HAND_PIN "trigger_by_hand"
#define WIND_PIN "trigger_wind"
#define BELL_PIN "bell"
#define WAITS_PIN "waits"
#define TICKER_PIN "ticker"

bool manifest__needs_timer(const struct manifest *manifest);

/* Before loading, once the manifest has the events that this attach adds. */
int triggers_prepare(const struct trace *trace, struct loader *loader, struct filter_slots *filters,
		     const GPtrArray *added);
/* For a new trace. */
int triggers_pin(const struct trace *trace, const struct loader *loader);
/* Puts the triggers behind the added events' links, so that a hit is recorded before it fires. */
int triggers_follow(const struct trace *trace, const struct loader *loader, const GPtrArray *added);

/* After the events' own links, so that what ends a wait is recorded before the trace freezes. */
int triggers_restore_links(const struct trace *trace);
