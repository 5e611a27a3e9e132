/* How far a command is, on standard error. */
#include "base/clock.h"
#include "sim/command/command.h"

#include <unistd.h>

enum { BAR_WIDTH = 30 };

static int64_t next_progress_ns;
static bool is_bar_drawn;
static double part_from = 0, part_to = 1;

void sim_progress_begin_part(double from, double to)
{
    part_from = from;
    part_to = to;
}

/* On a terminal a bar is redrawn in place. Elsewhere there is a line every ten seconds. */
void sim_progress_show(double fraction, int64_t now_ps)
{
    int64_t now_ns = sl_roughly_now_ns();
    if (!next_progress_ns)
        next_progress_ns = now_ns + (isatty(STDERR_FILENO) ? 1 : 5) * (int64_t)SL_NS_PER_S;
    if (now_ns < next_progress_ns)
        return;
    is_bar_drawn = isatty(STDERR_FILENO);
    next_progress_ns = now_ns + (is_bar_drawn ? SL_NS_PER_S / 5 : 10 * (int64_t)SL_NS_PER_S);
    char time[SIM_TIME_TEXT], bar[2 * BAR_WIDTH] = "";
    if (fraction >= 0 || part_to - part_from < 1) {
        fraction = part_from + (part_to - part_from) * SL_MAX(fraction, 0);
        snprintf(bar, sizeof bar, "[%-*.*s] %3d%%  ", BAR_WIDTH, (int)(BAR_WIDTH * fraction),
                 "##############################", (int)(100 * fraction));
    }
    fprintf(stderr, is_bar_drawn ? "\r%s%s%s\033[K" : "%s%s%s\n", bar,
            now_ps >= 0 ? sim_format_time((double)now_ps, time) : "",
            now_ps >= 0 ? " simulated" : "");
}

void sim_progress_erase(void)
{
    if (is_bar_drawn)
        fputs("\r\033[K", stderr);
    is_bar_drawn = false;
}
