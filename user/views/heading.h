/* SPDX-License-Identifier: GPL-2.0 */
/* The table that opens every report: the trigger, the span and the losses. */
#pragma once

#include "views/view.h"

void report__add_heading(struct report *report);
