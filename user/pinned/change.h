/* SPDX-License-Identifier: GPL-2.0 */
/* Changes to a locked trace. Each takes effect whole or not at all. */
#pragma once

#include "pinned/trace.h"

/*
 * `specs` are struct event_spec. Those that are attached already, in the same way, are left
 * alone. For a trace just created, this is the commit that makes it exist.
 */
int trace__attach(struct trace *trace, GPtrArray *specs, u32 *ret_added);
/* `names` are of attached events. */
int trace__detach(struct trace *trace, GPtrArray *names);

int trace__stop(struct trace *trace);
/* Leaves alone a trace that needs trace__rearm() first. */
int trace__start(struct trace *trace);
