/* SPDX-License-Identifier: GPL-2.0 */
/* The whole terminal, redrawn in place, and its keys. There is only one. */
#pragma once

#include "base/base.h"

/* Other keys are their characters. */
enum {
	KEY_NONE = 256, /* the time ran out, or the window changed */
	KEY_UP,
	KEY_DOWN,
	KEY_RIGHT,
	KEY_LEFT,
	KEY_PAGE_UP,
	KEY_PAGE_DOWN,
	KEY_HANGUP,
};

/* Whether stdin and stdout are a terminal that can do this. */
bool screen_is_available(void);
/* A signal that ends the process also restores the terminal. */
int screen_open(void);
void screen_close(void);

u32 screen_columns(void);
/* Between the two bars. */
u32 screen_rows(void);
/* All text is printable. Lines past the screen's end are left out. */
void screen_draw(const char *top_bar, char *const *lines, const char *bottom_bar);
/* A timeout of -1 waits for ever. */
int screen_read_key(int timeout_ms);
