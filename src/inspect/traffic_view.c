#include "inspect/traffic_view.h"

#include "base/memory.h"
#include "report/findings.h"
#include "report/wording.h"

#include <stdlib.h>

enum {
    LEVELS = 8, /* Beyond that of zero. */
    LABEL_WIDTH = 6,
    CELL_WIDTH = 2,
    LEAST_MAP_WIDTH = 34, /* For its title and its legend. */
    MAP_TRIMMINGS = 4,    /* Lines beside its rows. */
    MOST_SIDE = 32,
    HOST_WIDTH = 12,
    MAPS = 2
};

static const char SHADES[] = " .:-=+*#@";
static const int COLOURS[MAPS][LEVELS + 1] = {{234, 17, 18, 20, 27, 33, 39, 81, 159},
                                              {234, 52, 88, 124, 160, 202, 208, 214, 228}};

static double per_second(const struct sl_report *report, uint64_t amount)
{
    return sl_share_of_run(report, amount) * SL_NS_PER_S;
}

static void draw_heading(struct sl_screen *screen, const struct sl_traffic_watch *watch)
{
    const struct sl_report *report = &watch->recent;
    sl_screen_style(screen, SL_BOLD);
    sl_screen_print(screen, "%s", report->program);
    sl_screen_style(screen, SL_PLAIN);
    sl_screen_print(screen, "   %d rank%s, up %s, process %d%s", report->rank_count,
                    report->rank_count == 1 ? "" : "s", sl_time_words(watch->age_ns).text,
                    (int)watch->job.pid, screen->is_terminal ? "   (q quits)" : "");
    sl_screen_end_line(screen);
    struct sl_rank_report sum = sl_report_sum(report);
    double unexpected =
        sl_share_of(sum.counters[SL_UNEXPECTED_ARRIVALS], sl_arrivals_in(sum.counters));
    sl_screen_print(screen, "sent %s/s   in MPI %s   stalled %s   unexpected messages %s",
                    sl_size_words(per_second(report, sum.sent_bytes + sum.other_jobs_bytes)).text,
                    sl_share_words(sl_share_of_all(report, sum.in_mpi_ns)).text,
                    sl_share_words(sl_share_of_all(report, sum.stalled_ns)).text,
                    sl_share_words(unexpected).text);
    sl_screen_end_line(screen);
}

/* They always take the same lines of a terminal, so that the maps stay put. */
static void draw_findings(struct sl_screen *screen, const struct sl_report *report)
{
    struct sl_findings *findings = sl_alloc(sizeof *findings);
    sl_findings_of(report, "the time", findings);
    int end = screen->row + screen->height / 8;
    for (int i = 0; i < findings->count; i++)
        sl_screen_print_wrapped(screen, findings->each[i].text, end - screen->row);
    while (screen->is_terminal && screen->row < end)
        sl_screen_end_line(screen);
    sl_screen_end_line(screen);
    free(findings);
}

/* The report's two maps, folded to fit. */
struct maps {
    int side, ranks_each, width;
    uint64_t cells[MAPS][MOST_SIDE][MOST_SIDE], most[MAPS];
};

static void fold_maps(struct maps *maps, const struct sl_report *report, int most_side)
{
    int side = report->rank_blocks.count;
    struct sl_folding blocks = sl_folding_of(side, most_side);
    maps->side = blocks.count;
    maps->ranks_each = blocks.size * report->rank_blocks.size;
    maps->width = SL_MAX(LABEL_WIDTH + (maps->side + 1) * CELL_WIDTH, LEAST_MAP_WIDTH);
    const uint64_t *sources[MAPS] = {report->map_bytes, report->map_stall_ns};
    for (int map = 0; map < MAPS; map++) {
        for (int i = 0; i < side * side; i++) {
            uint64_t *cell = &maps->cells[map][i / side / blocks.size][i % side / blocks.size];
            *cell += sources[map][i];
            maps->most[map] = SL_MAX(maps->most[map], *cell);
        }
    }
    /* A slight stall must not look like a grave one. */
    maps->most[1] = SL_MAX(maps->most[1], (uint64_t)report->duration_ns);
}

static void draw_cell(struct sl_screen *screen, int map, int level)
{
    if (screen->has_colour) {
        sl_screen_style(screen, COLOURS[map][level]);
        sl_screen_print(screen, "%*s", CELL_WIDTH, "");
        sl_screen_style(screen, SL_PLAIN);
    } else {
        sl_screen_print(screen, "%c%c", SHADES[level], SHADES[level]);
    }
}

static void draw_row(struct sl_screen *screen, const struct maps *maps, int map, int row)
{
    sl_screen_print(screen, "%*d ", LABEL_WIDTH - 1, row * maps->ranks_each);
    for (int column = 0; column < maps->side; column++) {
        uint64_t value = maps->cells[map][row][column];
        int level = (int)(sl_share_of(value, maps->most[map]) * LEVELS) + (value > 0);
        draw_cell(screen, map, SL_MIN(level, LEVELS));
    }
}

static void draw_column_labels(struct sl_screen *screen, const struct maps *maps, int map)
{
    int last = (maps->side - 1) * maps->ranks_each, step = last < 10 ? 1 : last < 1000 ? 2 : 4;
    for (int column = 0; column < maps->side; column += step) {
        sl_screen_move_to(screen, map * maps->width + LABEL_WIDTH + column * CELL_WIDTH);
        sl_screen_print(screen, "%d", column * maps->ranks_each);
    }
}

static void draw_legend(struct sl_screen *screen, const struct sl_report *report,
                        const struct maps *maps, int map)
{
    sl_screen_print(screen, "%*s", LABEL_WIDTH, "0 ");
    for (int level = 1; level <= LEVELS; level++)
        draw_cell(screen, map, level);
    if (map == 0)
        sl_screen_print(screen, " %s/s", sl_size_words(per_second(report, maps->most[map])).text);
    else if (maps->ranks_each > 1)
        sl_screen_print(screen, " %.1f pairs", sl_share_of_run(report, maps->most[map]));
    else
        sl_screen_print(screen, " %s", sl_share_words(1).text);
}

static void draw_maps(struct sl_screen *screen, const struct sl_report *report)
{
    static const char *const TITLES[MAPS] = {"Bytes", "Stalls"};
    struct maps maps = {0};
    int count = screen->width >= MAPS * LEAST_MAP_WIDTH ? MAPS : 1;
    int rows = (screen->height - screen->row - MAP_TRIMMINGS) * 2 / 3;
    int columns = (screen->width / count - LABEL_WIDTH) / CELL_WIDTH - 1;
    int most_side = SL_MIN(SL_MIN(rows, columns), MOST_SIDE);
    if (most_side < 2)
        return;
    fold_maps(&maps, report, most_side);
    for (int line = -2; line <= maps.side; line++) {
        for (int map = 0; map < count; map++) {
            sl_screen_move_to(screen, map * maps.width);
            if (line == -2)
                sl_screen_print(screen, "%s, from row to column", TITLES[map]);
            else if (line == -1)
                draw_column_labels(screen, &maps, map);
            else if (line < maps.side)
                draw_row(screen, &maps, map, line);
            else
                draw_legend(screen, report, &maps, map);
        }
        sl_screen_end_line(screen);
    }
    sl_screen_end_line(screen);
}

static int compare_by_business(const void *left, const void *right, void *ranks)
{
    const struct sl_rank_report *a = (struct sl_rank_report *)ranks + *(const int *)left;
    const struct sl_rank_report *b = (struct sl_rank_report *)ranks + *(const int *)right;
    uint64_t of_a = a->sent_bytes + a->received_bytes, of_b = b->sent_bytes + b->received_bytes;
    return of_a != of_b ? (of_a < of_b ? 1 : -1) : (int)(a - b);
}

static void draw_rank(struct sl_screen *screen, const struct sl_traffic_watch *watch, int number)
{
    const struct sl_report *report = &watch->recent;
    const struct sl_rank_report *rank = &report->ranks[number];
    sl_screen_print(screen, "%5d ", number);
    sl_screen_print_field(screen, watch->ranks[number].host, HOST_WIDTH);
    sl_screen_print(screen, "%10s%11s%8s%5s%8llu %s",
                    sl_size_words(per_second(report, rank->sent_bytes)).text,
                    sl_size_words(per_second(report, rank->received_bytes)).text,
                    sl_share_words(sl_share_of_run(report, rank->stalled_ns)).text,
                    sl_share_words(sl_share_of_run(report, rank->in_mpi_ns)).text,
                    (unsigned long long)rank->counters[SL_UNEXPECTED_MESSAGES],
                    rank->longest_call < 0 ? "-" : report->calls[rank->longest_call].name);
    sl_screen_end_line(screen);
}

/* In order if all fit, and otherwise the busiest first. */
static void draw_ranks(struct sl_screen *screen, const struct sl_traffic_watch *watch)
{
    const struct sl_report *report = &watch->recent;
    sl_screen_style(screen, SL_REVERSE);
    sl_screen_print(screen, "%5s %-*s%10s%11s%8s%5s%8s %-19s", "RANK", HOST_WIDTH, "HOST", "SENT/s",
                    "RECEIVED/s", "STALLED", "MPI", "UNEXP.", "MOSTLY IN");
    sl_screen_end_line(screen);
    int *order = sl_resize(NULL, (size_t)report->rank_count, sizeof *order), count = 0;
    for (int rank = 0; rank < report->rank_count; rank++)
        if (report->ranks[rank].has_answered)
            order[count++] = rank;
    int room = screen->height - screen->row, shown = count <= room ? count : room - 1;
    if (shown < count)
        qsort_r(order, (size_t)count, sizeof *order, compare_by_business, report->ranks);
    for (int i = 0; i < shown; i++)
        draw_rank(screen, watch, order[i]);
    if (shown < count) {
        sl_screen_print(screen, "      and %d less busy", count - shown);
        sl_screen_end_line(screen);
    }
    free(order);
}

void sl_traffic_view_draw(struct sl_screen *screen, const struct sl_traffic_watch *watch)
{
    sl_screen_begin_frame(screen);
    if (watch->recent.answer_count == 0) {
        sl_screen_print(screen, "Waiting for the ranks of process %d...", (int)watch->job.pid);
        sl_screen_end_line(screen);
    } else {
        draw_heading(screen, watch);
        draw_findings(screen, &watch->recent);
        draw_maps(screen, &watch->recent);
        draw_ranks(screen, watch);
    }
    sl_screen_end_frame(screen);
}
