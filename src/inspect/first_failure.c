#include "inspect/first_failure.h"

#include "inspect/fields.h"

/* A rank's sockets close before its launcher learns of its death, and hosts' clocks differ. */
static bool is_consequence(const json_t *record, const json_t *failure)
{
    const json_t *peer = sl_record_rank(record, sl_number_field(failure, "peer"));
    const json_t *theirs = json_object_get(peer, "failure");
    return sl_field_is(failure, "cause", "lost_peer") && theirs &&
           !sl_field_is(theirs, "cause", "lost_peer");
}

static json_int_t awaited_by(const json_t *rank)
{
    return sl_number_field(json_array_get(sl_array_field(rank, "waits"), 0), "peer");
}

/* Who hears of a deadlock first says nothing. Following the waits leads from any bystander into the
 * cycle, or to the rank whose peer has finished. */
static json_t *heart_of_deadlock(const json_t *record, json_t *failure)
{
    const json_t *ranks = sl_array_field(record, "ranks"), *rank = NULL;
    for (size_t i = 0; i < json_array_size(ranks) && awaited_by(rank) < 0; i++)
        if (sl_field_is(json_object_get(json_array_get(ranks, i), "failure"), "cause", "deadlock"))
            rank = json_array_get(ranks, i);
    for (size_t steps = 0; steps <= 2 * json_array_size(ranks) && awaited_by(rank) >= 0; steps++) {
        if (sl_field_is(json_object_get(rank, "failure"), "cause", "deadlock"))
            failure = json_object_get(rank, "failure");
        rank = sl_record_rank(record, awaited_by(rank));
    }
    return failure;
}

static json_t *earliest_failure(const json_t *record)
{
    const json_t *ranks = sl_array_field(record, "ranks");
    json_t *first = NULL;
    for (size_t i = 0; i < json_array_size(ranks); i++) {
        json_t *failure = json_object_get(json_array_get(ranks, i), "failure");
        if (failure && !is_consequence(record, failure) &&
            (!first || sl_number_field(failure, "unix_us") < sl_number_field(first, "unix_us")))
            first = failure;
    }
    return json_incref(sl_field_is(first, "cause", "deadlock") ? heart_of_deadlock(record, first)
                                                               : first);
}

/* The launcher has lost a host before any rank has. A rank that waits for one there is the one that
 * would have noticed; failing that, any that waits. */
static json_t *lost_host(const json_t *record, const struct sl_inbox *inbox, int first_lost)
{
    const json_t *ranks = sl_array_field(record, "ranks"), *witness = NULL, *wait = NULL;
    json_int_t lost = first_lost;
    for (size_t i = 0; i < json_array_size(ranks); i++) {
        const json_t *rank = json_array_get(ranks, i);
        const json_t *its_wait = json_array_get(sl_array_field(rank, "waits"), 0);
        json_int_t peer = awaited_by(rank);
        bool is_cut_off = peer >= 0 && !sl_inbox_has_heard_from(inbox, (int)peer);
        if (!witness || is_cut_off || (its_wait && !wait)) {
            witness = rank;
            wait = its_wait;
        }
        if (is_cut_off) {
            lost = peer;
            break;
        }
    }
    const json_t *call = wait ? wait : witness;
    return json_pack("{sO sO? sO* ss sI}", "rank", json_object_get(witness, "rank"), "operation",
                     json_object_get(call, "call"), "site", json_object_get(call, "site"), "cause",
                     "lost_peer", "peer", lost);
}

static json_t *launchers_failure(const json_t *record, enum sl_ending ending,
                                 const struct sl_inbox *inbox)
{
    json_int_t size = sl_number_field(record, "size");
    int silent = 0;
    while (silent < size && sl_inbox_has_heard_from(inbox, silent))
        silent++;
    json_t *failure = ending == SL_ENDING_FAILED && silent < size
                          ? lost_host(record, inbox, silent)
                          : json_pack("{sn sn ss}", "rank", "operation", "cause",
                                      ending == SL_ENDING_TIMED_OUT   ? "timeout"
                                      : ending == SL_ENDING_SIGNALLED ? "signal"
                                                                      : "launcher");
    json_object_set(failure, "text", json_object_get(record, "verdict"));
    return failure;
}

/* A host that loses mpiexec ends its own ranks, and to their peers they merely hang up. */
static void tell_of_lost_host(json_t *failure, const struct sl_inbox *inbox)
{
    json_int_t peer = sl_number_field(failure, "peer");
    if (sl_field_is(failure, "cause", "lost_peer") && peer >= 0 &&
        !sl_inbox_has_heard_from(inbox, (int)peer))
        json_object_set_new(
            failure, "text",
            json_sprintf("%s; mpiexec has lost its host too", sl_text_field(failure, "text")));
}

json_t *sl_first_failure(const json_t *record, enum sl_ending ending, const struct sl_inbox *inbox)
{
    json_t *failure = earliest_failure(record);
    if (failure && ending == SL_ENDING_FAILED)
        tell_of_lost_host(failure, inbox);
    if (!failure && ending != SL_ENDING_BY_RANK)
        failure = launchers_failure(record, ending, inbox);
    return failure;
}
