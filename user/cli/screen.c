// SPDX-License-Identifier: GPL-2.0
#include "cli/screen.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <termios.h>

/* The alternate screen, no cursor, no wrapping; and back. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[?7h\033[?25h\033[?1049l"
#define MOVE_TO_ROW "\033[%uH"
#define CLEAR_LINE "\033[2K"
#define BAR "\033[7m%-*s\033[m"

static struct termios original;

bool screen_is_available(void)
{
	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb");
}

/* Safe in a signal handler. */
void screen_close(void)
{
	if (write(STDOUT_FILENO, LEAVE, strlen(LEAVE)) > 0)
		tcsetattr(STDIN_FILENO, TCSAFLUSH, &original);
}

static void on_signal(int number)
{
	if (number == SIGWINCH)
		return;
	screen_close();
	signal(number, SIG_DFL);
	raise(number);
}

int screen_open(void)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGQUIT, SIGHUP, SIGWINCH };
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };
	struct termios raw;

	if (tcgetattr(STDIN_FILENO, &original))
		return fail_errno("cannot read the terminal's settings");
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
		sigaction(signals[i], &action, NULL);
	raw = original;
	raw.c_lflag &= ~(ICANON | ECHO);
	raw.c_cc[VMIN] = 1;
	raw.c_cc[VTIME] = 0;
	/* Suspended, we would leave the shell our screen. */
	raw.c_cc[VSUSP] = _POSIX_VDISABLE;
	if (tcsetattr(STDIN_FILENO, TCSANOW, &raw))
		return fail_errno("cannot set up the terminal");
	fputs(ENTER, stdout);
	fflush(stdout);
	return 0;
}

static struct winsize window(void)
{
	struct winsize size = {};

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	return size.ws_col && size.ws_row ? size : (struct winsize){ .ws_row = 24, .ws_col = 80 };
}

u32 screen_columns(void)
{
	return window().ws_col;
}

u32 screen_rows(void)
{
	return MAX(window().ws_row, 3) - 2;
}

static void append_bar(GString *out, u32 row, const char *text)
{
	g_autofree char *cut =
		g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), screen_columns()));

	g_string_append_printf(out, MOVE_TO_ROW CLEAR_LINE BAR, row, (int)screen_columns(), cut);
}

void screen_draw(const char *top_bar, char *const *lines, const char *bottom_bar)
{
	g_autoptr(GString) out = g_string_new(NULL);
	u32 rows = screen_rows();

	append_bar(out, 1, top_bar);
	for (u32 row = 0; row < rows; row++)
		g_string_append_printf(out, MOVE_TO_ROW CLEAR_LINE "%s", row + 2,
				       *lines ? *lines++ : "");
	append_bar(out, rows + 2, bottom_bar);
	fputs(out->str, stdout);
	fflush(stdout);
}

/* One at a time, so that keys typed during a refresh wait their turn in the terminal. */
static int read_byte(int timeout_ms)
{
	struct pollfd keyboard = { .fd = STDIN_FILENO, .events = POLLIN };
	u8 byte;

	if (poll(&keyboard, 1, timeout_ms) <= 0)
		return KEY_NONE;
	return read(STDIN_FILENO, &byte, 1) == 1 ? byte : KEY_HANGUP;
}

int screen_read_key(int timeout_ms)
{
	const int sequence_ms = 20;
	int key = read_byte(timeout_ms);

	if (key != '\033')
		return key;
	key = read_byte(sequence_ms);
	if (key != '[' && key != 'O')
		return KEY_NONE;
	key = read_byte(sequence_ms);
	if (key >= 'A' && key <= 'D')
		return KEY_UP + key - 'A';
	if ((key == '5' || key == '6') && read_byte(sequence_ms) == '~')
		return KEY_PAGE_UP + key - '5';
	return KEY_NONE;
}
