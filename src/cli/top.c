/* `sluice top`: a live job's traffic. */
#include "base/text.h"
#include "cli/cli.h"
#include "inspect/traffic_view.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Glances take at most this part of the time, however large the job is. */
    GLANCING_PART = 10,
    /* Looks in a row that give no frame, after which a script is told so. */
    MOST_VAIN_LOOKS = 20
};

static const double LEAST_INTERVAL_S = 0.05, MOST_INTERVAL_S = 3600;

struct top {
    const char *pid_text;
    int64_t interval_ns;
    int64_t frames_left; /* Zero for the default. */
    struct sl_traffic_watch watch;
    struct sl_screen screen;
    bool is_quitting;
};

static sl_status parse_option(struct top *top, const char *name, const char *value)
{
    if (strcmp(name, "--frames") == 0)
        return sl_parse_integer(value, 1, INT64_MAX, &top->frames_left)
                   ? SL_OK
                   : sl_fail(SL_ERR_ARG, "--frames takes a number from 1 up, not '%.64s'", value);
    if (strcmp(name, "--interval") != 0)
        return sl_fail(SL_ERR_ARG, "unknown option '%.64s'; see sluice top --help", name);
    char *end;
    double seconds = strtod(value, &end);
    if (*end || !(seconds >= LEAST_INTERVAL_S && seconds <= MOST_INTERVAL_S))
        return sl_fail(SL_ERR_ARG, "--interval takes seconds from %g to %g, not '%.64s'",
                       LEAST_INTERVAL_S, MOST_INTERVAL_S, value);
    top->interval_ns = (int64_t)(seconds * SL_NS_PER_S);
    return SL_OK;
}

static sl_status parse(struct top *top, int count, char **words)
{
    sl_status status = SL_OK;
    for (int i = 0; i < count && status == SL_OK; i++) {
        char *value = words[i];
        if (*value == '-') {
            const char *name = strsep(&value, "=");
            status = parse_option(top, name, value ? value : ++i < count ? words[i] : "");
        } else if (top->pid_text) {
            status = sl_fail(SL_ERR_ARG, "top shows one job, and was also given '%.64s'", value);
        } else {
            top->pid_text = value;
        }
    }
    return status;
}

static void pause_until(struct top *top, int64_t until_ns)
{
    enum sl_screen_event event;
    while ((event = sl_screen_wait(until_ns)) == SL_SCREEN_REDRAW)
        sl_traffic_view_draw(&top->screen, &top->watch);
    top->is_quitting = event == SL_SCREEN_QUIT;
}

static sl_status watch_an_interval(struct top *top)
{
    int64_t end_ns = top->watch.looked_ns + top->interval_ns;
    for (int64_t glance_ns = 0;;) {
        int64_t pause_ns = SL_MAX(top->interval_ns / SL_MOST_GLANCES, glance_ns * GLANCING_PART);
        pause_until(top, SL_MIN(sl_now_ns() + pause_ns, end_ns));
        int64_t now_ns = sl_now_ns();
        if (top->is_quitting)
            return SL_OK;
        if (now_ns >= end_ns)
            return sl_traffic_watch_look(&top->watch);
        sl_status status = sl_traffic_watch_glance(&top->watch);
        if (status != SL_OK)
            return status;
        glance_ns = sl_now_ns() - now_ns;
    }
}

static sl_status show_frames(struct top *top)
{
    if (top->frames_left == 0)
        top->frames_left = top->screen.is_terminal ? INT64_MAX : 1;
    sl_status status = sl_traffic_watch_look(&top->watch);
    for (int vain_looks = 0; status == SL_OK && !top->is_quitting && !ferror(stdout);) {
        bool has_frame = top->watch.recent.answer_count > 0;
        vain_looks = has_frame ? 0 : vain_looks + 1;
        if (has_frame || top->screen.is_terminal)
            sl_traffic_view_draw(&top->screen, &top->watch);
        else if (vain_looks > MOST_VAIN_LOOKS)
            return sl_fail(SL_ERR_OTHER, "the job's ranks have not started MPI, or do not answer");
        if (has_frame && --top->frames_left == 0)
            break;
        status = watch_an_interval(top);
    }
    return status;
}

static sl_status run(int count, char **words)
{
    struct top top = {.interval_ns = SL_NS_PER_S};
    sl_status status = parse(&top, count, words);
    if (status == SL_OK)
        status = sl_live_find(top.pid_text, &top.watch.job);
    if (status != SL_OK)
        return status;
    sl_screen_open(&top.screen);
    status = show_frames(&top);
    sl_screen_close(&top.screen);
    sl_traffic_watch_free(&top.watch);
    if (status != SL_ERR_NAME)
        return status;
    puts("The job has ended.");
    return SL_OK;
}

const struct sl_command sl_top_command = {
    .name = "top",
    .summary = "Show a running job's traffic, with heat maps",
    .help = "Usage: sluice top [PID] [--interval SECONDS] [--frames N]\n\n"
            "Shows who sends to whom, who stalls, and which calls the ranks are in. PID is that\n"
            "of mpiexec or of a rank, and can be left out if you have one job on this host.\n\n"
            "  --interval SECONDS  the time that a frame covers (default: 1)\n"
            "  --frames N          stop after so many (default: 1, unless on a terminal)\n\n"
            "Example: sluice top --frames 600 >traffic.log\n",
    .run = run,
};
