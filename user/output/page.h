/* SPDX-License-Identifier: GPL-2.0 */
/* The HTML report: one file that needs nothing else, with a report's tables and charts. */
#pragma once

#include <stdio.h>

#include "views/view.h"

struct page;

/* Call between report__new() and report__run(). The report owns the result. */
struct page *page__new(struct report *report);
int page__write(const struct page *page, FILE *out);
