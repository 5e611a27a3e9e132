#include "tune/search.h"

#include <math.h>

enum { LEAST_BYTES = 8, MOST_LENGTHS = 32, ROUNDS = 9, BISECTIONS = 3 };

/* A change of method costs this share of a call, so that noise alone makes no rules. */
static const double CHANGE_PENALTY = 0.04;

struct survey {
    const struct sl_team *team;
    enum sl_collective collective;
    int count;
    sl_count bytes[MOST_LENGTHS];
    struct sl_times times[MOST_LENGTHS];
};

static void take_survey(struct survey *survey, sl_methods methods)
{
    sl_count most_bytes = sl_team_most_bytes(survey->team, survey->collective);
    sl_count bytes = SL_MIN(LEAST_BYTES, most_bytes);
    for (bool is_over = false; !is_over; bytes *= 2) {
        struct sl_times *times = &survey->times[survey->count];
        *times = sl_hold_contest(survey->team, survey->collective, bytes, methods, ROUNDS);
        survey->bytes[survey->count++] = bytes;
        is_over = bytes == 0 || 2 * bytes > most_bytes ||
                  times->of[sl_fastest(times, methods)] > SL_LONGEST_CALL_SECONDS;
    }
}

/* The method for each length that loses least in all, by Viterbi's algorithm. */
static void choose_winners(const struct survey *survey, sl_methods methods, enum sl_method *winners)
{
    struct sl_times losses[MOST_LENGTHS];
    for (int i = 0; i < survey->count; i++) {
        const struct sl_times *before = i > 0 ? &losses[i - 1] : &(struct sl_times){0};
        double after_change = before->of[sl_fastest(before, methods)] + CHANGE_PENALTY;
        for (enum sl_method method = 0; method < SL_METHOD_COUNT; method++)
            losses[i].of[method] =
                log(survey->times[i].of[method]) + SL_MIN(before->of[method], after_change);
    }
    for (int i = survey->count; i-- > 0;) {
        winners[i] = sl_fastest(&losses[i], methods);
        if (i + 1 < survey->count &&
            losses[i].of[winners[i + 1]] <= losses[i].of[winners[i]] + CHANGE_PENALTY)
            winners[i] = winners[i + 1];
    }
}

static sl_count midway(sl_count low, sl_count high)
{
    return (sl_count)sqrt((double)low * (double)high) / LEAST_BYTES * LEAST_BYTES;
}

/* The most bytes for which `shorter` should be used, between a length and the next. */
static sl_count find_change(const struct survey *survey, int index, enum sl_method shorter,
                            enum sl_method longer)
{
    sl_count low = survey->bytes[index], high = survey->bytes[index + 1];
    for (int step = 0; step < BISECTIONS && midway(low, high) > low; step++) {
        sl_count middle = midway(low, high);
        struct sl_times times = sl_hold_contest(survey->team, survey->collective, middle,
                                                1U << shorter | 1U << longer, ROUNDS);
        *(times.of[shorter] <= times.of[longer] ? &low : &high) = middle;
    }
    /* Protocols change just past a power of two. */
    return low == survey->bytes[index] ? low : midway(low, high);
}

/* The counts that are nearer to this one than to its half or its double. */
static struct sl_bounds around(int count)
{
    return (struct sl_bounds){(int64_t)(count * M_SQRT1_2) + 1, (int64_t)(count * M_SQRT2)};
}

/* Finds the best of `methods` at each length, and adds rules where that is one of `wanted`. */
static void add_rules(const struct survey *survey, sl_methods methods, sl_methods wanted,
                      struct sl_tuning *tuning)
{
    enum sl_method winners[MOST_LENGTHS];
    choose_winners(survey, methods, winners);
    struct sl_spread spread = survey->team->spread;
    struct sl_rule rule = {.hosts = around(spread.hosts),
                           .ranks_per_host = around(spread.ranks_per_host),
                           .crowding = spread.is_crowded ? SL_CROWDED : SL_NOT_CROWDED};
    for (int i = 0; i < survey->count; i++) {
        bool is_last = i + 1 == survey->count;
        if (!is_last && winners[i + 1] == winners[i])
            continue;
        rule.method = winners[i];
        rule.bytes.most = is_last ? INT64_MAX : survey->bytes[i];
        if (!is_last && wanted & (1U << winners[i] | 1U << winners[i + 1]))
            rule.bytes.most = find_change(survey, i, winners[i], winners[i + 1]);
        if (wanted >> rule.method & 1)
            sl_tuning_add(tuning, survey->collective, rule);
        rule.bytes.least = is_last ? 0 : rule.bytes.most + 1;
    }
}

void sl_search(const struct sl_team *team, enum sl_collective collective, struct sl_tuning *tuning)
{
    sl_methods methods = sl_candidates(team, collective), direct = 1U << SL_DIRECT;
    if (__builtin_popcount(methods) < 2)
        return;
    struct survey survey = {.team = team, .collective = collective};
    take_survey(&survey, methods);
    /* The direct path's rules come first. Calls that cannot take it go on to the schedules'. */
    if (methods & direct)
        add_rules(&survey, methods, direct, tuning);
    add_rules(&survey, methods & ~direct, methods & ~direct, tuning);
}
