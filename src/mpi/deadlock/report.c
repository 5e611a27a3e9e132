/* The report. Ranks that differ in nothing but their peers share a line. */
#include "base/memory.h"
#include "base/settings.h"
#include "base/source_line.h"
#include "boot/boot.h"
#include "mpi/deadlock/testimony.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_FOLDS = 16,
    MOST_LISTED = 8,  /* Of the runs in a list of ranks, and of the ranks in the cycle. */
    MOST_UNFOLDED = 3 /* Up to here, ranks that have different peers get a line each. */
};

struct report {
    FILE *out;
    const struct sl_testimony *testimonies;
    size_t count;
    bool *is_printed;
    size_t *fold; /* Places in `testimonies`. */
    size_t fold_size;
};

static const struct sl_testimony *in_fold(const struct report *report, size_t i)
{
    return &report->testimonies[report->fold[i]];
}

static bool are_alike(const struct sl_testimony *a, const struct sl_testimony *b)
{
    return a->note.call.number == b->note.call.number && a->note.kind == b->note.kind &&
           a->note.tag == b->note.tag && a->note.other_needs == b->note.other_needs &&
           (a->note.peer == SL_WAIT_ANY) == (b->note.peer == SL_WAIT_ANY) &&
           a->site.offset == b->site.offset && strcmp(a->note.comm, b->note.comm) == 0 &&
           strcmp(a->site.object, b->site.object) == 0;
}

static void gather_fold(struct report *report, size_t model)
{
    report->fold_size = 0;
    for (size_t i = 0; i < report->count; i++) {
        const struct sl_testimony *testimony = &report->testimonies[i];
        if (report->is_printed[i] || !are_alike(testimony, &report->testimonies[model]))
            continue;
        report->is_printed[i] = true;
        report->fold[report->fold_size++] = i;
    }
}

static void print_ranks(const struct report *report)
{
    size_t size = report->fold_size;
    fputs(in_fold(report, 0)->rank == in_fold(report, size - 1)->rank ? "rank " : "ranks ",
          report->out);
    for (size_t start = 0, end, runs = 0; start < size; start = end, runs++) {
        if (runs == MOST_LISTED) {
            fprintf(report->out, " and %zu more", size - start);
            return;
        }
        end = start + 1;
        while (end < size && in_fold(report, end)->rank <= in_fold(report, end - 1)->rank + 1)
            end++;
        int first = in_fold(report, start)->rank, last = in_fold(report, end - 1)->rank;
        fprintf(report->out, "%s%d", runs ? ", " : "", first);
        if (last > first)
            fprintf(report->out, "-%d", last);
    }
}

static int distance_to_peer(const struct sl_testimony *testimony)
{
    return (testimony->note.peer - testimony->rank + sl_job.size) % sl_job.size;
}

/* Returns NULL if the fold has one peer. */
static const char *name_peers(const struct report *report, char *text, size_t room)
{
    const struct sl_testimony *first = in_fold(report, 0);
    bool same_peer = true, same_distance = true;
    for (size_t i = 1; i < report->fold_size; i++) {
        same_peer &= in_fold(report, i)->note.peer == first->note.peer;
        same_distance &= distance_to_peer(in_fold(report, i)) == distance_to_peer(first);
    }
    if (same_peer)
        return NULL;
    int distance = distance_to_peer(first);
    if (same_distance && (distance <= 1 || distance == sl_job.size - 1))
        return distance == 0 ? "itself" : distance == 1 ? "the next rank" : "the previous rank";
    if (same_distance)
        snprintf(text, room, "the rank %d further on", distance);
    else
        snprintf(text, room, "another rank (%d for %d, %d for %d, ...)", first->rank,
                 first->note.peer, in_fold(report, 1)->rank, in_fold(report, 1)->note.peer);
    return text;
}

static void print_near_miss(const struct report *report)
{
    static const char *const remarks[] = {[SL_MISS_UNRELATED] = ", which it has not received",
                                          [SL_MISS_BY_SOURCE] = ": is the source wrong?",
                                          [SL_MISS_BY_COMM] = " on another communicator",
                                          [SL_MISS_BY_TAG] = ": is the tag wrong?"};
    const struct sl_testimony *nearest = in_fold(report, 0);
    for (size_t i = 1; i < report->fold_size; i++)
        if (in_fold(report, i)->near_miss > nearest->near_miss)
            nearest = in_fold(report, i);
    if (nearest->near_miss != SL_NO_NEAR_MISS)
        fprintf(report->out, "sluice:     rank %d holds a message from rank %d with tag %d%s\n",
                nearest->rank, nearest->held_peer, nearest->held_tag, remarks[nearest->near_miss]);
}

static void print_line(const struct report *report, const char *peers)
{
    const struct sl_testimony *first = in_fold(report, 0);
    fputs("sluice:   ", report->out);
    print_ranks(report);
    fputs(first->rank == in_fold(report, report->fold_size - 1)->rank ? " waits " : " wait ",
          report->out);
    sl_wait_note_print(report->out, &first->note, peers);
    if (*first->site.object) {
        char line[SL_SOURCE_LINE_BYTES];
        const char *function = sl_source_line(first->site.object, first->site.offset, line);
        fprintf(report->out, ", at %s%s%s", line, *function ? " in " : "", function);
    }
    fputc('\n', report->out);
    print_near_miss(report);
}

static void print_fold(const struct report *report)
{
    char text[SL_FAILURE_TEXT_BYTES];
    const char *peers = name_peers(report, text, sizeof text);
    if (!peers || report->fold_size > MOST_UNFOLDED) {
        print_line(report, peers);
        return;
    }
    struct report single = *report;
    for (single.fold_size = 1; single.fold < report->fold + report->fold_size; single.fold++)
        print_line(&single, NULL);
}

static int by_rank(const void *rank, const void *testimony)
{
    return *(const int32_t *)rank - ((const struct sl_testimony *)testimony)->rank;
}

/* The testimony of the rank that this one names, if it names one that is in the report. */
static const struct sl_testimony *awaited_by(const struct report *report,
                                             const struct sl_testimony *testimony)
{
    if (testimony->note.kind == SL_NEED_LOCK || testimony->note.kind == SL_NEED_UNKNOWN)
        return NULL;
    return bsearch(&testimony->note.peer, report->testimonies, report->count, sizeof *testimony,
                   by_rank);
}

/* Follows the named peers to the cycle, or to a rank that names none, and returns where that is. */
static const struct sl_testimony *find_core(const struct report *report)
{
    const struct sl_testimony *core = report->testimonies;
    for (size_t step = 0; step < report->count && awaited_by(report, core); step++)
        core = awaited_by(report, core);
    const struct sl_testimony *start = core;
    for (const struct sl_testimony *next = awaited_by(report, start); next && next != start;
         next = awaited_by(report, next))
        core = SL_MIN(core, next);
    return core;
}

static void print_cycle(const struct report *report, const struct sl_testimony *core)
{
    if (!awaited_by(report, core))
        return;
    int length = 0;
    fputs("sluice:   the cycle: ", report->out);
    for (const struct sl_testimony *at = core; at != core || !length; at = awaited_by(report, at))
        if (length++ < MOST_LISTED)
            fprintf(report->out, "%d -> ", at->rank);
    if (length > MOST_LISTED)
        fprintf(report->out, "(%d more) -> ", length - MOST_LISTED);
    fprintf(report->out, "%d\n", core->rank);
}

static void print_title(const struct report *report, bool is_proven)
{
    int ranks = 1;
    for (size_t i = 1; i < report->count; i++)
        ranks += report->testimonies[i].rank != report->testimonies[i - 1].rank;
    if (is_proven)
        fprintf(report->out, "sluice: deadlock: %d of %d ranks can never go on\n", ranks,
                sl_job.size);
    else
        fprintf(report->out,
                "sluice: suspected deadlock: %d of %d ranks can go on only if another thread calls "
                "MPI, and those have been idle for %g s; the job is left running\n",
                ranks, sl_job.size, (double)sl_settings.suspect_ms / 1000);
}

/* The ranks of the cycle come first, so that no crowd behind them pushes them out. */
static void print_folds(struct report *report, const struct sl_testimony *core)
{
    size_t folds = 0, printed = 0, count = report->count;
    const struct sl_testimony *at = core;
    for (size_t step = 0; step < 2 * count && folds < MOST_FOLDS; step++) {
        size_t model = step < count ? (size_t)(at - report->testimonies) : step - count;
        at = awaited_by(report, at) ? awaited_by(report, at) : at;
        if (report->is_printed[model])
            continue;
        gather_fold(report, model);
        print_fold(report);
        printed += report->fold_size;
        folds++;
    }
    if (printed < count)
        fprintf(report->out, "sluice:   and %zu more wait in other ways\n", count - printed);
}

void sl_report_deadlock(const struct sl_testimony *testimonies, size_t count, bool is_proven)
{
    char *text;
    size_t length;
    struct report report = {.out = open_memstream(&text, &length),
                            .testimonies = testimonies,
                            .count = count,
                            .is_printed = sl_alloc_zeroed(count, sizeof(bool)),
                            .fold = sl_resize(NULL, count, sizeof(size_t))};
    if (!report.out)
        sl_die("deadlock, and no memory to describe it");
    const struct sl_testimony *core = find_core(&report);
    print_title(&report, is_proven);
    print_folds(&report, core);
    print_cycle(&report, core);
    fclose(report.out);
    /* In one piece, so that no other rank's output comes between its lines. */
    dprintf(STDERR_FILENO, "%s", text);
    free(text);
    free(report.is_printed);
    free(report.fold);
}
