#include "policy/consensus.h"

#include "base/compiler.h"
#include "base/memory.h"

#include <stdlib.h>

/* A member that has failed counts as having done both. */
struct sl_voter {
    bool has_failed, has_voted, has_assented;
};

void sl_consensus_open(struct sl_consensus *consensus)
{
    consensus->voters = sl_alloc_zeroed((size_t)consensus->size, sizeof *consensus->voters);
    consensus->unvoted = consensus->unassented = consensus->size - 1;
    consensus->tally = consensus->own;
}

void sl_consensus_close(struct sl_consensus *consensus)
{
    free(consensus->voters);
}

static void count_off(bool *has_done, int *missing)
{
    *missing -= !*has_done;
    *has_done = true;
}

static void tell_all(struct sl_consensus *consensus, enum sl_motion_kind kind)
{
    for (int member = 0; member < consensus->size; member++)
        if (member != consensus->rank && !consensus->voters[member].has_failed)
            consensus->send(consensus, member, (struct sl_motion){kind, consensus->proposal});
}

static void hold(struct sl_consensus *consensus, int proposer, struct sl_ruling proposal)
{
    consensus->has_proposal = true;
    consensus->proposer = proposer;
    consensus->proposal = proposal;
}

/* Takes whatever steps are due, if this member is the coordinator. */
static void preside(struct sl_consensus *consensus)
{
    if (!consensus->has_begun || consensus->coordinator != consensus->rank)
        return;
    if (!consensus->has_proposal) {
        if (consensus->unvoted > 0)
            return;
        consensus->tally.failures = SL_MAX(consensus->tally.failures, consensus->own.failures);
        hold(consensus, consensus->rank, consensus->tally);
        tell_all(consensus, SL_PROPOSAL);
    } else if (consensus->proposer != consensus->rank) {
        hold(consensus, consensus->rank, consensus->proposal);
        tell_all(consensus, SL_PROPOSAL);
    }
    if (consensus->unassented == 0) {
        consensus->has_decided = true;
        tell_all(consensus, SL_DECISION);
    }
}

static void vote(struct sl_consensus *consensus)
{
    struct sl_motion motion = {consensus->has_proposal ? SL_LATE_VOTE : SL_VOTE, consensus->own};
    if (consensus->coordinator != consensus->rank)
        consensus->send(consensus, consensus->coordinator, motion);
}

void sl_consensus_begin(struct sl_consensus *consensus)
{
    consensus->has_begun = true;
    vote(consensus);
    preside(consensus);
}

void sl_consensus_on_failure(struct sl_consensus *consensus, int member)
{
    struct sl_voter *voter = &consensus->voters[member];
    voter->has_failed = true;
    consensus->own.failures++;
    count_off(&voter->has_voted, &consensus->unvoted);
    count_off(&voter->has_assented, &consensus->unassented);

    bool was_coordinator = member == consensus->coordinator;
    while (consensus->voters[consensus->coordinator].has_failed)
        consensus->coordinator++;
    if (was_coordinator && consensus->has_begun)
        vote(consensus);
    preside(consensus);
}

static void merge(struct sl_ruling *tally, struct sl_ruling vote)
{
    tally->bits &= vote.bits;
    tally->failures = SL_MAX(tally->failures, vote.failures);
    tally->acknowledged = SL_MIN(tally->acknowledged, vote.acknowledged);
}

void sl_consensus_on_motion(struct sl_consensus *consensus, int member, struct sl_motion motion)
{
    struct sl_voter *voter = &consensus->voters[member];
    switch (motion.kind) {
    case SL_VOTE:
    case SL_LATE_VOTE:
        consensus->has_votes = true;
        merge(&consensus->tally, motion.ruling);
        count_off(&voter->has_voted, &consensus->unvoted);
        break;
    case SL_PROPOSAL:
        /* One from a lower member has been overtaken by that of its successor. */
        if (member < consensus->proposer)
            return;
        hold(consensus, member, motion.ruling);
        consensus->send(consensus, member, (struct sl_motion){.kind = SL_ASSENT});
        break;
    case SL_ASSENT:
        count_off(&voter->has_assented, &consensus->unassented);
        break;
    case SL_DECISION:
        consensus->has_decided = true;
        /* Others may have learnt first that the sender has failed, and voted with this member. */
        if (consensus->has_votes)
            tell_all(consensus, SL_DECISION);
        return;
    }
    preside(consensus);
}

bool sl_consensus_reply_late(enum sl_motion_kind kind, enum sl_motion_kind *reply)
{
    *reply = kind == SL_PROPOSAL ? SL_ASSENT : SL_DECISION;
    return kind == SL_PROPOSAL || kind == SL_LATE_VOTE;
}
