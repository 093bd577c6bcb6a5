/* SPDX-License-Identifier: GPL-2.0 */
/* How often triggers would have fired. Unlike a view's start(), its start can fail in many ways. */
#pragma once

#include "views/view.h"

extern const struct view stop_on_view;

/* `texts` are as --stop-on takes them. Gives the state for stop_on_view.finish(). */
int stop_on__start(struct pass *pass, char **texts, void **ret_state);
