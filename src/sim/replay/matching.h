/* Matches messages with receives, in MPI's order, at a cost that no queue's length changes. */
#ifndef SL_SIM_REPLAY_MATCHING_H
#define SL_SIM_REPLAY_MATCHING_H
#include "sim/replay/courier.h"

enum { SIM_PATTERNS = 4 }; /* That a message fits: its source or any, with its tag or any. */

/* Part of a receive. */
struct sim_posted {
    struct sim_queued queued;
    uint64_t number;
};

struct sim_matching {
    int pattern_count;
    uint64_t posted_count;
    struct sim_map posted, unexpected;
    struct sl_table kept;
};

struct sim_matching sim_matching_open(bool has_wildcards);
void sim_matching_close(struct sim_matching *matching);

/* Returns the receive that the message is for, or keeps the message and returns NULL. */
struct sim_posted *sim_match_message(struct sim_matching *matching,
                                     const struct sim_envelope *message);

/* Replaces `wanted` by the message that fits it, or posts the receive and returns false. */
bool sim_match_receive(struct sim_matching *matching, struct sim_posted *receive,
                       struct sim_envelope *wanted);

#endif
