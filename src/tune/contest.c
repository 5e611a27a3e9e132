#include "tune/contest.h"

#include "base/clock.h"
#include "base/order.h"
#include "mpi/coll/coll.h"
#include "mpi/op/op.h"
#include "transport/transport.h"

#include <math.h>
#include <stdlib.h>

enum { ROUNDS_FOR_ALL = 3 };
static const double BATCH_SECONDS = 1e-3, FAR_BEHIND = 1.5;

sl_methods sl_candidates(const struct sl_team *team, enum sl_collective collective)
{
    const struct sl_comm_plan *plan = sl_plan_of(team->comm);
    struct sl_call call = {.collective = collective, .map = plan->map};
    sl_methods methods =
        team->comm->board && sl_collective_has(collective, SL_DIRECT) ? 1U << SL_DIRECT : 0;
    for (enum sl_method method = SL_FLAT; method < SL_METHOD_COUNT; method++)
        if (sl_collective_has(collective, method) && sl_method_suits(method, &call, NULL))
            methods |= 1U << method;
    /* Elsewhere it is only another flat. */
    return plan->spread.hosts > 2 && sl_job_can_multicast() ? methods
                                                            : methods & ~(1U << SL_MULTICAST);
}

enum sl_method sl_fastest(const struct sl_times *times, sl_methods among)
{
    enum sl_method fastest = (enum sl_method)__builtin_ctz(among);
    for (enum sl_method method = fastest; method < SL_METHOD_COUNT; method++)
        if (among >> method & 1 && times->of[method] < times->of[fastest])
            fastest = method;
    return fastest;
}

struct entrant {
    const struct sl_team *team;
    enum sl_collective collective;
    enum sl_method method;
    sl_count bytes;
    long batch_calls;
    double seconds[SL_MOST_ROUNDS];
};

static double time_batch(const struct entrant *entrant)
{
    const struct sl_team *team = entrant->team;
    sl_team_force(team, entrant->method);
    /* The caches and the credits are still those of another method. */
    sl_team_call(team, entrant->collective, entrant->bytes, entrant->batch_calls / 4);
    sl_insist(sl_barrier(team->control));
    int64_t start_ns = sl_now_ns();
    sl_team_call(team, entrant->collective, entrant->bytes, entrant->batch_calls);
    double seconds = (double)(sl_now_ns() - start_ns) / SL_NS_PER_S;
    sl_insist(sl_allreduce(SL_IN_PLACE, &seconds, 1, &sl_predefined_datatypes[SL_TYPE_DOUBLE],
                           &sl_predefined_ops[SL_OP_MAX], team->control));
    return seconds;
}

/* All entrants get as many calls a batch, as successive calls overlap more in a longer batch. */
static long choose_batch_calls(struct entrant *entrants, sl_methods methods)
{
    long calls = 1;
    for (enum sl_method method = 0; method < SL_METHOD_COUNT; method++) {
        struct entrant *entrant = &entrants[method];
        for (entrant->batch_calls = calls; methods >> method & 1; entrant->batch_calls = calls) {
            double seconds = time_batch(entrant);
            if (seconds > BATCH_SECONDS * 0.75)
                break;
            calls = (long)ceil((double)calls * SL_MIN(BATCH_SECONDS / seconds, 16));
        }
    }
    return calls;
}

static double median_call(struct entrant *entrant, int round_count)
{
    qsort(entrant->seconds, (size_t)round_count, sizeof *entrant->seconds, sl_compare_doubles);
    return entrant->seconds[round_count / 2] / (double)entrant->batch_calls;
}

/* Nonblocking calls cannot go direct, so the schedules' own order matters even far behind that. */
static sl_methods still_in_reach(const struct sl_times *times, sl_methods methods)
{
    sl_methods schedules = methods & ~(1U << SL_DIRECT | 1U << SL_NO_METHOD);
    if (!schedules || methods & 1U << SL_NO_METHOD)
        return methods;
    double limit = FAR_BEHIND * times->of[sl_fastest(times, schedules)];
    for (enum sl_method method = 0; method < SL_METHOD_COUNT; method++)
        if (times->of[method] > limit)
            methods &= ~(1U << method);
    return methods;
}

struct sl_times sl_hold_contest(const struct sl_team *team, enum sl_collective collective,
                                sl_count bytes, sl_methods methods, int round_count)
{
    struct entrant entrants[SL_METHOD_COUNT];
    struct sl_times times;
    for (enum sl_method method = 0; method < SL_METHOD_COUNT; method++) {
        entrants[method] = (struct entrant){team, collective, method, bytes, 0, {0}};
        times.of[method] = INFINITY;
    }
    long batch_calls = choose_batch_calls(entrants, methods);
    for (int round = 0; round < round_count; round++) {
        for (enum sl_method method = 0; method < SL_METHOD_COUNT; method++) {
            if (!(methods >> method & 1))
                continue;
            entrants[method].batch_calls = batch_calls;
            entrants[method].seconds[round] = time_batch(&entrants[method]);
            times.of[method] = median_call(&entrants[method], round + 1);
        }
        if (round + 1 >= ROUNDS_FOR_ALL)
            methods = still_in_reach(&times, methods);
    }
    return times;
}
