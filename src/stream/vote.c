/* Dissemination: in round r each rank tells the one 2^r above it all that it has heard. */
#include "stream/vote.h"

#include "boot/boot.h"
#include "stream/engine.h"

enum { MOST_ROUNDS = 31 };

struct ballot {
    uint32_t round;
    uint16_t parity; /* Of the vote's number: a peer is at most one vote ahead. */
    uint16_t yes;
};

static struct {
    bool has_come, yes;
} heard[2][MOST_ROUNDS];

static bool is_sending;

static SL_NOTE_HANDLER(on_ballot)
{
    const struct ballot *ballot = head;
    heard[ballot->parity][ballot->round].has_come = true;
    heard[ballot->parity][ballot->round].yes = ballot->yes;
    return NULL;
}

static void note_sent(struct sl_parcel *parcel SL_UNUSED)
{
    is_sending = false;
}

static bool round_is_over(void *has_come)
{
    return *(bool *)has_come && !is_sending;
}

void sl_vote_start(void)
{
    sl_handlers[SL_HANDLER_BALLOT] = on_ballot;
}

bool sl_vote(bool yes)
{
    static uint16_t parity;
    static struct sl_parcel parcel;
    parity ^= 1;
    for (uint32_t round = 0; INT64_C(1) << round < sl_job.size; round++) {
        struct ballot ballot = {round, parity, yes};
        sl_parcel_address(&parcel, SL_HANDLER_BALLOT, &ballot, sizeof ballot, (struct sl_body){0},
                          note_sent);
        is_sending = true;
        sl_outbox_send((int)((sl_job.rank + (INT64_C(1) << round)) % sl_job.size), &parcel);
        sl_engine_wait(round_is_over, &heard[parity][round].has_come);
        heard[parity][round].has_come = false;
        yes |= heard[parity][round].yes;
    }
    return yes;
}
