/* SPDX-License-Identifier: GPL-2.0 */
/* Only the basic colours, which follow the terminal's theme. */
#pragma once

#define COLOUR_OFF "\033[m"
#define COLOUR_DIM "\033[2m"
#define COLOUR_GREEN "\033[32m"
#define COLOUR_BLUE "\033[34m"
#define COLOUR_MAGENTA "\033[35m"
#define COLOUR_CYAN "\033[36m"
#define COLOUR_NOTE "\033[1;33m"
#define COLOUR_LOSS "\033[1;31m"
