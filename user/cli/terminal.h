/* SPDX-License-Identifier: GPL-2.0 */
/* Colour and a pager, which only a terminal gets unless the user says otherwise. */
#pragma once

#include "cli/command.h"

/* --color and --no-pager */
extern const GOptionEntry terminal_options[];

/* Ask before the pager starts. */
int terminal_wants_colour(bool *ret);

/* If stdout is a terminal, leads it through a pager until pager_finish(). */
void pager_start(void);
/* Waits until the user has left the pager. */
void pager_finish(void);
