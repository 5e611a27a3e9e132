/* Folds like ranks together. Two are alike if they do the same and wait for the same peer; or, of
 * those that are then left alone, for the peer at the same distance from themselves. */
#include "base/memory.h"
#include "inspect/describe.h"
#include "inspect/explain.h"
#include "inspect/fields.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RANGES = 8, MOST_LINES = 64 };

/* One rank and one of its waits, or its doings if it has none. */
struct line {
    json_int_t rank, size;
    const json_t *described, *wait;
    char *words;
    json_int_t leader; /* The lowest rank with the same words. */
    bool is_alone;
};

struct lines {
    struct line *items;
    size_t count;
};

/* Writes rising ranks as "ranks 0-3, 5". It starts zeroed. */
struct ranges {
    json_int_t bounds[MOST_RANGES][2];
    json_int_t range_count, rank_count, last;
};

static void add_range(struct ranges *ranges, json_int_t first, json_int_t last)
{
    if (first > last || (ranges->range_count > 0 && last == ranges->last))
        return;
    if (ranges->range_count == 0 || first != ranges->last + 1)
        if (ranges->range_count++ < MOST_RANGES)
            ranges->bounds[ranges->range_count - 1][0] = first;
    if (ranges->range_count <= MOST_RANGES)
        ranges->bounds[ranges->range_count - 1][1] = last;
    ranges->rank_count += last - first + 1;
    ranges->last = last;
}

static void print_ranges(FILE *out, const struct ranges *ranges)
{
    fputs(ranges->rank_count == 1 ? "  rank" : "  ranks", out);
    for (int i = 0; i < SL_MIN(ranges->range_count, MOST_RANGES); i++) {
        fprintf(out, "%s %lld", i ? "," : "", ranges->bounds[i][0]);
        if (ranges->bounds[i][1] > ranges->bounds[i][0])
            fprintf(out, "-%lld", ranges->bounds[i][1]);
    }
    if (ranges->range_count > MOST_RANGES)
        fprintf(out, ", ... (%lld in all)", ranges->rank_count);
}

/* Ranks count round in a circle. */
static char *name_peer(const struct line *line, bool by_distance)
{
    json_int_t peer = sl_number_field(line->wait, "peer");
    if (!by_distance || peer < 0 || peer >= line->size)
        return sl_format("rank %lld", peer);
    json_int_t ahead = (peer - line->rank + line->size) % line->size, behind = line->size - ahead;
    if (ahead == 0)
        return sl_format("itself");
    if (ahead == 1 || behind == 1)
        return sl_format("the %s rank", ahead == 1 ? "next" : "previous");
    return sl_format("the rank %lld %s", SL_MIN(ahead, behind), ahead <= behind ? "ahead" : "back");
}

static char *word_wait(const struct line *line, const char *state, bool by_distance)
{
    const char *words = sl_text_field(line->wait, "words"), *mark = strstr(words, SL_PEER_MARK);
    const char *site = sl_text_field(line->wait, "site");
    char *peer = name_peer(line, by_distance);
    char *all =
        sl_format("%swaiting %.*s%s%s%s%s", state,
                  (int)(mark ? (size_t)(mark - words) : strlen(words)), words, mark ? peer : "",
                  mark ? mark + strlen(SL_PEER_MARK) : "", *site ? ", at " : "", site);
    free(peer);
    return all;
}

static char *word(const struct line *line, bool by_distance)
{
    const json_t *rank = line->described;
    const char *call = sl_text_field(rank, "call"), *site = sl_text_field(rank, "site");
    const char *state = sl_field_is(rank, "state", "failed")    ? "failed; "
                        : sl_field_is(rank, "state", "ended")   ? "dead; last seen "
                        : sl_field_is(rank, "state", "stopped") ? "stopped; "
                                                                : "";
    if (sl_field_is(rank, "state", "finalized"))
        return sl_format("finished with MPI");
    if (line->wait)
        return word_wait(line, state, by_distance);
    if (!*call && json_object_get(rank, "failure"))
        call = sl_text_field(json_object_get(rank, "failure"), "operation");
    if (*call)
        return sl_format("%sin %s%s%s", state, call, *site ? ", at " : "", site);
    return sl_format("%soutside MPI%s%s", state, *site ? ", after the call at " : "", site);
}

static struct lines list_lines(const json_t *record)
{
    const json_t *ranks = sl_array_field(record, "ranks");
    struct lines lines = {
        sl_resize(NULL, json_array_size(ranks), SL_NOTED_WAITS * sizeof *lines.items), 0};
    for (size_t i = 0; i < json_array_size(ranks); i++) {
        const json_t *rank = json_array_get(ranks, i), *waits = sl_array_field(rank, "waits");
        for (size_t w = 0; w == 0 || w < SL_MIN(json_array_size(waits), SL_NOTED_WAITS); w++) {
            struct line *line = &lines.items[lines.count++];
            *line = (struct line){.rank = sl_number_field(rank, "rank"),
                                  .size = sl_number_field(record, "size"),
                                  .described = rank,
                                  .wait = json_array_get(waits, w)};
            line->words = word(line, false);
        }
    }
    return lines;
}

static int compare_lines(const void *a, const void *b)
{
    const struct line *one = a, *other = b;
    if (one->leader != other->leader)
        return one->leader < other->leader ? -1 : 1;
    int order = strcmp(one->words, other->words);
    return order ? order : (one->rank > other->rank) - (one->rank < other->rank);
}

static size_t end_of_group(struct lines lines, size_t first)
{
    size_t end = first + 1;
    while (end < lines.count && strcmp(lines.items[end].words, lines.items[first].words) == 0)
        end++;
    return end;
}

/* Leaves like lines together, in the order of their leaders. */
static void group(struct lines lines)
{
    for (size_t i = 0; i < lines.count; i++)
        lines.items[i].leader = 0;
    qsort(lines.items, lines.count, sizeof *lines.items, compare_lines);
    for (size_t first = 0, end; first < lines.count; first = end) {
        end = end_of_group(lines, first);
        for (size_t i = first; i < end; i++) {
            lines.items[i].leader = lines.items[first].rank;
            lines.items[i].is_alone = end == first + 1;
        }
    }
    qsort(lines.items, lines.count, sizeof *lines.items, compare_lines);
}

static void reword_lone_lines(struct lines lines, bool by_distance)
{
    for (struct line *line = lines.items; line < lines.items + lines.count; line++) {
        if (!line->is_alone)
            continue;
        free(line->words);
        line->words = word(line, by_distance);
    }
}

static void print_group(FILE *out, const struct line *first, const struct line *end)
{
    struct ranges ranges = {0};
    double longest_s = 0;
    for (const struct line *line = first; line < end; line++) {
        add_range(&ranges, line->rank, line->rank);
        double waited_s = json_number_value(json_object_get(line->wait, "seconds"));
        longest_s = SL_MAX(longest_s, waited_s);
    }
    print_ranges(out, &ranges);
    fprintf(out, ": %s", first->words);
    if (longest_s >= 0.1)
        fprintf(out, " (for %s%.1f s)", ranges.rank_count > 1 ? "up to " : "", longest_s);
    fputc('\n', out);
}

static void print_missing(FILE *out, const json_t *record)
{
    const json_t *ranks = sl_array_field(record, "ranks");
    struct ranges missing = {0};
    json_int_t next = 0;
    for (size_t i = 0; i < json_array_size(ranks); i++) {
        json_int_t rank = sl_number_field(json_array_get(ranks, i), "rank");
        add_range(&missing, next, rank - 1);
        next = rank + 1;
    }
    add_range(&missing, next, sl_number_field(record, "size") - 1);
    if (missing.rank_count == 0)
        return;
    print_ranges(out, &missing);
    fputs(": not heard from: out of reach, or not yet in MPI_Init\n", out);
}

void sl_explain_ranks(FILE *out, const json_t *record)
{
    struct lines lines = list_lines(record);
    group(lines);
    reword_lone_lines(lines, true);
    group(lines);
    reword_lone_lines(lines, false);
    size_t printed = 0, left_out = 0;
    for (size_t first = 0, end; first < lines.count; first = end) {
        end = end_of_group(lines, first);
        /* A rank that does not wait is likely to be the one that the others wait for. */
        if (printed++ < MOST_LINES || !lines.items[first].wait)
            print_group(out, &lines.items[first], &lines.items[end]);
        else
            left_out += end - first;
    }
    if (left_out > 0)
        fprintf(out, "  and %zu more waits\n", left_out);
    print_missing(out, record);
    for (size_t i = 0; i < lines.count; i++)
        free(lines.items[i].words);
    free(lines.items);
}
