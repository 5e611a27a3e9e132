#include "mpi/coll/choice/selection.h"

#include "base/settings.h"

struct sl_rule *sl_tuned_rules[SL_COLLECTIVE_COUNT];
struct sl_forced sl_forced_by_setting;

static sl_count mean_bytes(const struct sl_rank_blocks *blocks, int size)
{
    if (!blocks->counts)
        return sl_data_bytes(blocks->base);
    sl_count total = 0;
    for (int rank = 0; rank < size; rank++)
        if (blocks->counts[rank] > 0)
            total += blocks->counts[rank] *
                     (blocks->types ? blocks->types[rank] : blocks->base.type)->size;
    return total / size;
}

/* Where it can, this goes by the sending side, on which the members agree even if one of them has
 * too little room. They may differ for SL_ALLTOALLV, whose algorithms all send the same messages.
 */
sl_count sl_call_bytes(const struct sl_call *call)
{
    switch (call->collective) {
    case SL_SCATTER:
        return sl_data_bytes(call->rank == call->root ? call->send.base : call->receive.base);
    case SL_GATHER:
    case SL_ALLGATHER:
    case SL_ALLTOALL:
    case SL_ALLTOALLV:
        return mean_bytes(sl_is_in_place(&call->send) ? &call->receive : &call->send, call->size);
    case SL_BCAST:
    case SL_ALLGATHERV:
    case SL_REDUCE:
    case SL_ALLREDUCE:
    case SL_REDUCE_SCATTER:
    case SL_SCAN:
    case SL_EXSCAN:
        return mean_bytes(&call->receive, call->size);
    default:
        return 0;
    }
}

static bool is_within(struct sl_bounds range, int64_t value)
{
    return value >= range.least && value <= range.most;
}

static bool is_for_spread(const struct sl_rule *rule, struct sl_spread spread)
{
    return is_within(rule->hosts, spread.hosts) &&
           is_within(rule->ranks_per_host, spread.ranks_per_host) &&
           (rule->crowding == SL_CROWDED_OR_NOT ||
            (rule->crowding == SL_CROWDED) == spread.is_crowded);
}

static bool is_allowed(enum sl_collective collective, enum sl_method method)
{
    return !sl_settings.reproducible || sl_method_is_reproducible(collective, method);
}

static bool may_use(enum sl_method method, const struct sl_call *call, const struct sl_op *op)
{
    return sl_method_suits(method, call, op) && is_allowed(call->collective, method);
}

static enum sl_method first_usable(const struct sl_rule *rule, const struct sl_call *call,
                                   const struct sl_op *op, sl_count bytes)
{
    for (; rule && rule->method != SL_NO_METHOD; rule++)
        if (is_within(rule->bytes, bytes) && is_for_spread(rule, call->spread) &&
            may_use(rule->method, call, op))
            return rule->method;
    return SL_NO_METHOD;
}

static const struct sl_rule *tuned_rules(enum sl_collective collective, struct sl_spread spread)
{
    return spread.spans_jobs ? NULL : sl_tuned_rules[collective];
}

enum sl_method sl_select(const struct sl_call *call, const struct sl_op *op, enum sl_method forced)
{
    if (forced != SL_NO_METHOD && may_use(forced, call, op))
        return forced;
    sl_count bytes = sl_call_bytes(call);
    enum sl_method tuned =
        first_usable(tuned_rules(call->collective, call->spread), call, op, bytes);
    return tuned != SL_NO_METHOD
               ? tuned
               : first_usable(sl_built_in_rules[call->collective], call, op, bytes);
}

/* Whether the method can take the calls that the direct path can. */
static bool rivals_direct(enum sl_collective collective, enum sl_method method)
{
    return method != SL_NODE_AWARE && is_allowed(collective, method);
}

static enum sl_method first_fitting(const struct sl_rule *rule, enum sl_collective collective,
                                    struct sl_spread spread, sl_count bytes, sl_count *same_up_to)
{
    for (; rule && rule->method != SL_NO_METHOD; rule++) {
        if (!is_for_spread(rule, spread) || rule->bytes.most < bytes ||
            !rivals_direct(collective, rule->method))
            continue;
        bool fits = rule->bytes.least <= bytes;
        *same_up_to = SL_MIN(*same_up_to, fits ? rule->bytes.most : rule->bytes.least - 1);
        if (fits)
            return rule->method;
    }
    return SL_NO_METHOD;
}

bool sl_prefers_direct(enum sl_collective collective, struct sl_spread spread, sl_count bytes,
                       enum sl_method forced, sl_count *same_up_to)
{
    *same_up_to = INT64_MAX;
    if (spread.hosts > 1)
        return false;
    enum sl_method method = rivals_direct(collective, forced) ? forced : SL_NO_METHOD;
    if (method == SL_NO_METHOD)
        method =
            first_fitting(tuned_rules(collective, spread), collective, spread, bytes, same_up_to);
    if (method == SL_NO_METHOD)
        method =
            first_fitting(sl_built_in_rules[collective], collective, spread, bytes, same_up_to);
    return method == SL_DIRECT;
}
