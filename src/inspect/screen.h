/* Standard output as frames of lines: drawn in place on a terminal, and otherwise as plain text,
 * one after another. Text is cut to fit, and none of it can act as a control code. */
#ifndef SL_INSPECT_SCREEN_H
#define SL_INSPECT_SCREEN_H
#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

struct sl_screen {
    bool is_terminal, has_colour;
    int width, height;
    int row, column; /* Where the next text goes. */
};

/* A terminal is taken over, and is as it was after closing, also if a signal asked for that. */
void sl_screen_open(struct sl_screen *screen);
void sl_screen_close(struct sl_screen *screen);

/* A frame begins by measuring the screen. Lines beyond its height are dropped. */
void sl_screen_begin_frame(struct sl_screen *screen);
void sl_screen_end_frame(struct sl_screen *screen);

void sl_screen_print(struct sl_screen *screen, const char *format, ...) SL_PRINTF(2);
void sl_screen_end_line(struct sl_screen *screen);

/* Prints a name in just so many columns. */
void sl_screen_print_field(struct sl_screen *screen, const char *text, int width);

/* Prints whole lines, broken between words. */
void sl_screen_print_wrapped(struct sl_screen *screen, const char *text, int most_lines);

/* Blanks the line up to this column. */
void sl_screen_move_to(struct sl_screen *screen, int column);

enum { SL_PLAIN = -1, SL_BOLD = -2, SL_REVERSE = -3 };

/* One of those, or a background from the terminal's 256 colours. It lasts until the line ends. */
void sl_screen_style(struct sl_screen *screen, int style);

enum sl_screen_event { SL_SCREEN_TIME_IS_UP, SL_SCREEN_REDRAW, SL_SCREEN_QUIT };

/* Waits until this time of sl_now_ns, or until the user does something. */
enum sl_screen_event sl_screen_wait(int64_t until_ns);

#endif
