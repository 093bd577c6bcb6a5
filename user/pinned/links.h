/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The programs and links of a trace's events. Each event has pins named "e<type>_<role>", and
 * events that share a program or link each pin it, so that it lives until the last is detached.
 */
#pragma once

#include "pinned/trace.h"

#define ROLE_PROGRAM "program"
/* Roles and pins that start like this are quick to close, and are dropped while the trace is
 * stopped. */
#define ROLE_LINK "link"
/* The map of a sampler's perf events, which keeps them alive as a link does. */
#define ROLE_COUNTERS ROLE_LINK "_counters"
/* Is slow to close, so it stays until detach, which only unpins it. */
#define ROLE_CLASSIC_LINK "classic"

struct pin_name {
	char text[40];
};

struct pin_name event_pin(const struct manifest_event *event, const char *role);

/* These give the descriptor of a link, whose program runs after those linked before. */
int links_make_classic(const struct manifest_event *event, int program_fd, u64 cookie);
/* For a tp_btf program, or its classic twin. */
int links_make_tracing(int program_fd);
int links_pin_tracing(const struct pins *pins, const char *pin, int program_fd);
/* Pins the program. For a generic event it also links it. */
int links_pin_program(const struct trace *trace, const struct manifest_event *event,
		      int program_fd);

/* Gives each attached event that lacks its link one, and starts dead samplers again. */
int links_restore(const struct trace *trace);
/* Removes the pins of events that are not attached, and the quick links if the trace is stopped. */
int links_sweep(const struct trace *trace);
int links_remove_pin(const struct pins *pins, const char *pin);

/* For each event of the manifest, the runs that the kernel refused, or -1. */
int links_count_skipped(const struct trace *trace, s64 **ret);
