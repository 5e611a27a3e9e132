#include "policy/agreement.h"

#include "base/compiler.h"
#include "base/memory.h"

#include <stdlib.h>

/* A member that has failed counts as having done both. */
struct sl_seat {
    bool has_failed, has_voted, has_assented;
};

void sl_agreement_open(struct sl_agreement *agreement)
{
    agreement->seats = sl_alloc_zeroed((size_t)agreement->size, sizeof *agreement->seats);
    agreement->unvoted = agreement->unassented = agreement->size - 1;
    agreement->tally = agreement->own;
}

void sl_agreement_close(struct sl_agreement *agreement)
{
    free(agreement->seats);
}

static void count_off(bool *has_done, int *missing)
{
    *missing -= !*has_done;
    *has_done = true;
}

static void tell_all(struct sl_agreement *agreement, enum sl_motion_kind kind)
{
    for (int member = 0; member < agreement->size; member++)
        if (member != agreement->rank && !agreement->seats[member].has_failed)
            agreement->send(agreement, member, (struct sl_motion){kind, agreement->proposal});
}

static void hold(struct sl_agreement *agreement, int proposer, struct sl_verdict proposal)
{
    agreement->has_proposal = true;
    agreement->proposer = proposer;
    agreement->proposal = proposal;
}

/* Takes whatever steps are due, if this member is the coordinator. */
static void preside(struct sl_agreement *agreement)
{
    if (agreement->coordinator != agreement->rank)
        return;
    if (!agreement->has_proposal) {
        if (agreement->unvoted > 0)
            return;
        agreement->tally.failures = SL_MAX(agreement->tally.failures, agreement->own.failures);
        hold(agreement, agreement->rank, agreement->tally);
        tell_all(agreement, SL_PROPOSAL);
    } else if (agreement->proposer != agreement->rank) {
        hold(agreement, agreement->rank, agreement->proposal);
        tell_all(agreement, SL_PROPOSAL);
    }
    if (agreement->unassented == 0) {
        agreement->has_decided = true;
        tell_all(agreement, SL_DECISION);
    }
}

static void vote(struct sl_agreement *agreement)
{
    struct sl_motion motion = {agreement->has_proposal ? SL_LATE_VOTE : SL_VOTE, agreement->own};
    if (agreement->coordinator != agreement->rank)
        agreement->send(agreement, agreement->coordinator, motion);
}

void sl_agreement_begin(struct sl_agreement *agreement)
{
    agreement->has_begun = true;
    vote(agreement);
    preside(agreement);
}

void sl_agreement_on_failure(struct sl_agreement *agreement, int member)
{
    struct sl_seat *seat = &agreement->seats[member];
    seat->has_failed = true;
    agreement->own.failures++;
    count_off(&seat->has_voted, &agreement->unvoted);
    count_off(&seat->has_assented, &agreement->unassented);

    bool was_coordinator = member == agreement->coordinator;
    while (agreement->seats[agreement->coordinator].has_failed)
        agreement->coordinator++;
    if (!agreement->has_begun)
        return;
    if (was_coordinator)
        vote(agreement);
    preside(agreement);
}

static void merge(struct sl_verdict *tally, struct sl_verdict vote)
{
    tally->bits &= vote.bits;
    tally->failures = SL_MAX(tally->failures, vote.failures);
    tally->acknowledged = SL_MIN(tally->acknowledged, vote.acknowledged);
}

void sl_agreement_on_motion(struct sl_agreement *agreement, int member, struct sl_motion motion)
{
    struct sl_seat *seat = &agreement->seats[member];
    switch (motion.kind) {
    case SL_VOTE:
    case SL_LATE_VOTE:
        agreement->has_votes = true;
        merge(&agreement->tally, motion.verdict);
        count_off(&seat->has_voted, &agreement->unvoted);
        break;
    case SL_PROPOSAL:
        /* One from a lower member has been overtaken by that of its successor. */
        if (member < agreement->proposer)
            return;
        hold(agreement, member, motion.verdict);
        agreement->send(agreement, member, (struct sl_motion){.kind = SL_ASSENT});
        break;
    case SL_ASSENT:
        count_off(&seat->has_assented, &agreement->unassented);
        break;
    case SL_DECISION:
        agreement->has_decided = true;
        /* Others may have learnt first that the sender has failed, and voted with this member. */
        if (agreement->has_votes)
            tell_all(agreement, SL_DECISION);
        return;
    }
    preside(agreement);
}

bool sl_agreement_reply_late(enum sl_motion_kind kind, enum sl_motion_kind *reply)
{
    *reply = kind == SL_PROPOSAL ? SL_ASSENT : SL_DECISION;
    return kind == SL_PROPOSAL || kind == SL_LATE_VOTE;
}
