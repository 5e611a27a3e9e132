#include "base/clock.h"
#include "base/draft.h"
#include "sim/command/command.h"

#include <string.h>
#include <unistd.h>

enum { DIGITS = 9, KEY_WIDTH = 22, BAR_WIDTH = 30 };

void sim_print_json(const char *name, int version, json_t *object)
{
    json_t *document = json_pack("{s:s+, s:i}", "format", "sluice-sim-", name, "version", version);
    json_object_update(document, object);
    sim_progress_erase();
    json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(DIGITS));
    putchar('\n');
    json_decref(document);
}

static void print_value(const json_t *value, int width)
{
    double real = json_real_value(value);
    if (json_is_string(value))
        printf("%*s", width, json_string_value(value));
    else if (json_is_integer(value))
        printf("%*" JSON_INTEGER_FORMAT, width, json_integer_value(value));
    else if (json_is_real(value))
        printf(real >= 1000 ? "%*.0f" : "%*.4g", width, real);
    else
        printf("%*s", width, json_is_boolean(value) ? json_is_true(value) ? "yes" : "no" : "-");
}

static void print_table(json_t *rows)
{
    const char *key;
    json_t *value, *first = json_array_get(rows, 0);
    json_object_foreach(first, key, value) printf("  %10s", key);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        putchar('\n');
        json_object_foreach(first, key, value)
        {
            fputs("  ", stdout);
            print_value(json_object_get(json_array_get(rows, i), key),
                        SL_MAX(10, (int)strlen(key)));
        }
    }
}

void sim_print_figures(json_t *object)
{
    const char *key;
    json_t *value;
    sim_progress_erase();
    json_object_foreach(object, key, value)
    {
        if (json_is_array(value)) {
            printf("%s\n", key);
            print_table(value);
        } else {
            printf("%-*s ", KEY_WIDTH, key);
            print_value(value, 0);
        }
        putchar('\n');
    }
}

const struct sim_option sim_output_options[] = {
    {"json", NULL, SIM_FLAG, offsetof(struct sim_outputs, is_json),
     .help = "print the figures as JSON"},
    {"report", "FILE", SIM_TEXT, offsetof(struct sim_outputs, page),
     .help = "also draw them in a web page"},
    {0}};

bool sim_outputs_has_page(const struct sim_outputs *outputs, struct sim_venue venue)
{
    return outputs->page && (!venue.peers || venue.peers->rank == 0);
}

sl_status sim_outputs_check(const struct sim_outputs *outputs, struct sim_venue venue)
{
    int64_t failures = sim_outputs_has_page(outputs, venue) && sl_draft_try(outputs->page) != SL_OK;
    if (venue.peers)
        venue.peers->sum(venue.peers, &failures, 1);
    return failures ? SL_ERR_OTHER : SL_OK;
}

void sim_outputs_print(const struct sim_outputs *outputs, const char *name, int version,
                       json_t *figures)
{
    if (outputs->is_json)
        sim_print_json(name, version, figures);
    else
        sim_print_figures(figures);
}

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
