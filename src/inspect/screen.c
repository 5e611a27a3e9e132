#include "inspect/screen.h"

#include "base/clock.h"

#include <limits.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#define CSI "\033["

enum { PLAIN_WIDTH = 100, PLAIN_HEIGHT = 60, USUAL_WIDTH = 80, USUAL_HEIGHT = 24 };

static int signal_fd = -1, key_fd = -1;
static struct termios usual_modes;

/* The second screen, with no cursor. Keys come unseen, and without waiting for a line's end. */
static void take_terminal(void)
{
    key_fd = tcgetpgrp(STDIN_FILENO) == getpgrp() ? STDIN_FILENO : -1;
    if (key_fd >= 0 && tcgetattr(key_fd, &usual_modes) == 0) {
        struct termios modes = usual_modes;
        modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        modes.c_cc[VMIN] = 1;
        tcsetattr(key_fd, TCSANOW, &modes);
    }
    fputs(CSI "?1049h" CSI "?25l", stdout);
}

static void give_terminal_back(void)
{
    fputs(CSI "?25h" CSI "?1049l", stdout);
    fflush(stdout);
    if (key_fd >= 0)
        tcsetattr(key_fd, TCSANOW, &usual_modes);
}

void sl_screen_open(struct sl_screen *screen)
{
    const char *kind = getenv("TERM"), *no_colour = getenv("NO_COLOR");
    *screen = (struct sl_screen){.is_terminal =
                                     isatty(STDOUT_FILENO) && kind && strcmp(kind, "dumb") != 0};
    setlocale(LC_CTYPE, "");
    if (!screen->is_terminal)
        return;
    screen->has_colour = !no_colour || !*no_colour;
    static const int HEEDED[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < SL_COUNT_OF(HEEDED); i++)
        sigaddset(&signals, HEEDED[i]);
    signal_fd = signalfd(-1, &signals, SFD_CLOEXEC);
    if (signal_fd >= 0)
        sigprocmask(SIG_BLOCK, &signals, NULL);
    /* A frame that comes in one piece does not flicker. */
    static char buffer[64 * SL_KIB];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    take_terminal();
}

void sl_screen_close(struct sl_screen *screen)
{
    if (screen->is_terminal)
        give_terminal_back();
}

void sl_screen_begin_frame(struct sl_screen *screen)
{
    screen->row = screen->column = 0;
    screen->width = PLAIN_WIDTH;
    screen->height = PLAIN_HEIGHT;
    if (!screen->is_terminal)
        return;
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    /* Writing in the last column would wrap on some terminals. */
    screen->width = (size.ws_col ? size.ws_col : USUAL_WIDTH) - 1;
    screen->height = size.ws_row ? size.ws_row : USUAL_HEIGHT;
    fputs(CSI "H", stdout);
}

void sl_screen_end_frame(struct sl_screen *screen)
{
    fputs(screen->is_terminal ? CSI "J" : "\n", stdout);
    fflush(stdout);
}

/* Returns how many bytes of the text fit before the column `limit`, and prints those. */
static size_t print_until(struct sl_screen *screen, const char *text, size_t length, int limit)
{
    size_t done = 0;
    limit = screen->row < screen->height ? SL_MIN(limit, screen->width) : 0;
    while (done < length) {
        wchar_t letter;
        size_t bytes = mbrtowc(&letter, text + done, length - done, &(mbstate_t){0});
        int width = bytes <= MB_LEN_MAX ? wcwidth(letter) : -1;
        if (screen->column + abs(width) > limit)
            break;
        fwrite(width < 0 ? "?" : text + done, 1, width < 0 ? 1 : bytes, stdout);
        screen->column += abs(width);
        done += bytes <= MB_LEN_MAX ? bytes : 1;
    }
    return done;
}

void sl_screen_print(struct sl_screen *screen, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    print_until(screen, text, strlen(text), INT_MAX);
}

void sl_screen_move_to(struct sl_screen *screen, int column)
{
    while (print_until(screen, " ", 1, column))
        continue;
}

void sl_screen_print_field(struct sl_screen *screen, const char *text, int width)
{
    int end = screen->column + width;
    print_until(screen, text, strlen(text), end);
    sl_screen_move_to(screen, end);
}

void sl_screen_print_wrapped(struct sl_screen *screen, const char *text, int most_lines)
{
    for (int line = 0; line < most_lines && *text; line++) {
        size_t length = strlen(text), width = (size_t)screen->width;
        bool is_cut = line + 1 == most_lines && length > width;
        width -= is_cut ? SL_MIN(width, strlen("...")) : 0;
        const char *blank = length > width ? memrchr(text, ' ', width + 1) : NULL;
        text += print_until(screen, text, blank ? (size_t)(blank - text) : length, (int)width);
        text += *text == ' ';
        if (is_cut)
            sl_screen_print(screen, "...");
        sl_screen_end_line(screen);
    }
}

void sl_screen_end_line(struct sl_screen *screen)
{
    if (screen->row < screen->height && screen->is_terminal)
        fputs(screen->row + 1 < screen->height ? CSI "m" CSI "K\r\n" : CSI "m" CSI "K", stdout);
    else if (screen->row < screen->height)
        putchar('\n');
    screen->row++;
    screen->column = 0;
}

void sl_screen_style(struct sl_screen *screen, int style)
{
    if (!screen->is_terminal || screen->row >= screen->height)
        return;
    if (style >= 0)
        printf(CSI "48;5;%dm", style);
    else
        fputs(style == SL_BOLD ? CSI "1m" : style == SL_REVERSE ? CSI "7m" : CSI "m", stdout);
}

static enum sl_screen_event take_signal(void)
{
    struct signalfd_siginfo caught;
    if (read(signal_fd, &caught, sizeof caught) != sizeof caught || caught.ssi_signo == SIGWINCH)
        return SL_SCREEN_REDRAW;
    if (caught.ssi_signo != SIGTSTP)
        return SL_SCREEN_QUIT;
    give_terminal_back();
    raise(SIGSTOP);
    take_terminal();
    return SL_SCREEN_REDRAW;
}

enum sl_screen_event sl_screen_wait(int64_t until_ns)
{
    struct pollfd watched[] = {{signal_fd, POLLIN, 0}, {key_fd, POLLIN, 0}};
    int64_t left_ns = SL_MAX(until_ns - sl_now_ns(), 0);
    struct timespec left = sl_timespec_of(left_ns);
    if (ppoll(watched, SL_COUNT_OF(watched), &left, NULL) <= 0)
        return SL_SCREEN_TIME_IS_UP;
    if (watched[0].revents)
        return take_signal();
    char key;
    return read(key_fd, &key, 1) != 1 || key == 'q' || key == 'Q' ? SL_SCREEN_QUIT
                                                                  : SL_SCREEN_REDRAW;
}
