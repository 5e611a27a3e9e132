/* Agreement among the members of a group, any of which may fail at any moment.
 *
 * The coordinator is the lowest member that is not known to have failed:
 *
 *     VOTE(own ruling)  ->                       from every member that has not failed
 *                        <-  PROPOSAL(ruling)    all the votes, merged
 *     ASSENT             ->                       likewise from every member
 *                        <-  DECISION
 *
 * When a coordinator fails, the members vote again with the next. If that one holds a proposal, it
 * proposes the same. If it holds none, it cannot have assented, so nobody has decided, and it
 * begins afresh. All who ever decide thus decide alike, even if they fail afterwards. A decision
 * carries no ruling, since its receiver has assented to that, and so a member that has decided can
 * answer latecomers without remembering anything.
 *
 * No I/O and no clock. It needs reliable channels that keep order, no message from a member after
 * the news of its failure, and failures made known in the same order everywhere. */
#ifndef SL_POLICY_CONSENSUS_H
#define SL_POLICY_CONSENSUS_H
#include <stdbool.h>
#include <stdint.h>

struct sl_ruling {
    uint64_t bits;    /* Merged by AND. */
    uint64_t token;   /* That of the member who first proposed it. */
    int failures;     /* The most that any voter knew of. No other member's vote is missing. */
    int acknowledged; /* Merged to the least. */
};

enum sl_motion_kind {
    SL_VOTE,
    SL_LATE_VOTE, /* From a member that holds a proposal, which shows that all have begun. */
    SL_PROPOSAL,
    SL_ASSENT,
    SL_DECISION
};

struct sl_motion {
    enum sl_motion_kind kind;
    struct sl_ruling ruling;
};

/* Set the first group of members, and zero the rest. It is done with once it has decided. */
struct sl_consensus {
    int rank, size;
    struct sl_ruling own; /* With no failures: those are told one by one. */
    void (*send)(struct sl_consensus *consensus, int member, struct sl_motion motion);

    bool has_decided;
    struct sl_ruling proposal; /* In the end, the decision. */

    bool has_begun, has_votes, has_proposal;
    int coordinator, proposer;
    int unvoted, unassented; /* Other members that have neither done so nor failed. */
    struct sl_ruling tally;
    struct sl_voter *voters;
};

void sl_consensus_open(struct sl_consensus *consensus);
void sl_consensus_close(struct sl_consensus *consensus);

/* The failures that are known already, and the votes that came early, are told before beginning. */
void sl_consensus_begin(struct sl_consensus *consensus);
void sl_consensus_on_failure(struct sl_consensus *consensus, int member);
void sl_consensus_on_motion(struct sl_consensus *consensus, int member, struct sl_motion motion);

/* For a motion of an agreement that is not under way here. An SL_VOTE has come early, and must be
 * kept until that begins. Any other has come after the decision, and this says if it needs a reply.
 */
bool sl_consensus_reply_late(enum sl_motion_kind kind, enum sl_motion_kind *reply);

#endif
