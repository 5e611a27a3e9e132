/* The fastest method is found in one contest and meets the rules' choice in another: the least of
 * several noisy times would flatter it. */
#include "tune/check.h"

#include "tune/contest.h"

#include <math.h>
#include <stdio.h>

enum { FIRST_BYTES = 24, HEAT_ROUNDS = 9, FINAL_ROUNDS = SL_MOST_ROUNDS };
static const double NEAR = 1.10;

struct score {
    int count, near_count;
    double log_sum, worst;
};

static struct score total;

static void add_ratio(struct score *score, double ratio)
{
    score->count++;
    score->near_count += ratio <= NEAR;
    score->log_sum += log(ratio);
    score->worst = SL_MAX(score->worst, ratio);
}

static void print_score(const char *name, const struct score *score)
{
    printf("%-15s %3d of %3d lengths within 10%%, mean %.2f, worst %.2f", name, score->near_count,
           score->count, exp(score->log_sum / score->count), score->worst);
}

void sl_check(const struct sl_team *team, enum sl_collective collective)
{
    sl_methods methods = sl_candidates(team, collective);
    if (__builtin_popcount(methods) < 2)
        return;
    struct score score = {0};
    sl_count most_bytes = sl_team_most_bytes(team, collective), worst_bytes = 0;
    enum sl_method worst_rival = SL_NO_METHOD;
    /* Each is an odd multiple of 8 bytes, which lands all over the gaps between powers of two. */
    for (sl_count bytes = SL_MIN(FIRST_BYTES, most_bytes); bytes <= most_bytes;
         bytes = bytes * 27 / 160 * 16 + 8) {
        struct sl_times times = sl_hold_contest(team, collective, bytes, methods, HEAT_ROUNDS);
        enum sl_method rival = sl_fastest(&times, methods);
        times = sl_hold_contest(team, collective, bytes, 1U << SL_NO_METHOD | 1U << rival,
                                FINAL_ROUNDS);
        double ratio = times.of[SL_NO_METHOD] / times.of[rival];
        if (ratio > score.worst) {
            worst_bytes = bytes;
            worst_rival = rival;
        }
        add_ratio(&score, ratio);
        add_ratio(&total, ratio);
        if (times.of[rival] > SL_LONGEST_CALL_SECONDS)
            break;
    }
    if (team->comm->rank != 0)
        return;
    print_score(sl_collective_names[collective], &score);
    printf(" (against %s at %lld bytes)\n", sl_method_names[worst_rival], (long long)worst_bytes);
    fflush(stdout);
}

void sl_check_finish(void)
{
    if (SL_COMM_WORLD->rank != 0)
        return;
    print_score("all", &total);
    putchar('\n');
}
