#include "tune/progress.h"

#include "mpi/comm/comm.h"

#include <stdio.h>

static const char FULL_BAR[] = "##############################";
enum { WIDTH = sizeof FULL_BAR - 1 };

static int done_count, total_count;
static bool redraws;

void sl_progress_start(int step_count, bool is_on_terminal)
{
    total_count = step_count;
    redraws = is_on_terminal;
}

void sl_progress_step(const char *what)
{
    int tenths_before = 10 * done_count++ / total_count;
    if (SL_COMM_WORLD->rank != 0 || (!redraws && 10 * done_count / total_count == tenths_before))
        return;
    fprintf(stderr, "%s[%-*.*s] %3d%%  %-*s%s", redraws ? "\r" : "", WIDTH,
            WIDTH * done_count / total_count, FULL_BAR, 100 * done_count / total_count,
            redraws ? 40 : 0, what, redraws && done_count < total_count ? "" : "\n");
}
