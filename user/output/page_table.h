/* SPDX-License-Identifier: GPL-2.0 */
/* A report's table as HTML, which reads well without any script. */
#pragma once

#include "views/view.h"

/* Any bytes, as text within an element or a quoted attribute. */
void append_html_text(GString *out, const char *text);
void append_html_table(const struct report *report, const struct table *table, GString *out);
