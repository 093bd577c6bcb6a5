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

/* For a new trace, once its events are in the manifest: before loading, and after linking them. */
int triggers_prepare(const struct trace *trace, struct loader *loader,
		     struct filter_slots *filters);
int triggers_pin(const struct trace *trace, const struct loader *loader);

/* After the events' own links, so that what ends a wait is recorded before the trace freezes. */
int triggers_restore_links(const struct trace *trace);
