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

static uint16_t parity;
static bool has_gone;

static SL_NOTE_HANDLER(on_ballot)
{
    const struct ballot *ballot = head;
    heard[ballot->parity][ballot->round].has_come = true;
    heard[ballot->parity][ballot->round].yes = ballot->yes;
    return NULL;
}

static void note_sent(struct sl_parcel *parcel SL_UNUSED)
{
    has_gone = true;
}

static bool is_set(void *flag)
{
    return *(bool *)flag;
}

void sl_vote_start(void)
{
    sl_handlers[SL_HANDLER_BALLOT] = on_ballot;
}

static void tell(int peer, uint32_t round, bool yes)
{
    static struct sl_parcel parcel;
    struct ballot ballot = {round, parity, yes};
    sl_parcel_address(&parcel, SL_HANDLER_BALLOT, &ballot, sizeof ballot, (struct sl_body){0},
                      note_sent);
    has_gone = false;
    sl_outbox_send(peer, &parcel);
    sl_engine_wait(is_set, &has_gone);
}

static bool hear(int peer, uint32_t round)
{
    if (!heard[parity][round].has_come)
        sl_transport_still_needs(peer);
    sl_engine_wait(is_set, &heard[parity][round].has_come);
    sl_transport_still_needs(-1);
    heard[parity][round].has_come = false;
    return heard[parity][round].yes;
}

/* In round r each rank tells the one 2^r above it all that it has heard. */
static bool vote_by_dissemination(bool yes)
{
    for (uint32_t round = 0; 1 << round < sl_job.size; round++) {
        tell((sl_job.rank + (1 << round)) % sl_job.size, round, yes);
        yes |= hear((sl_job.rank + sl_job.size - (1 << round)) % sl_job.size, round);
    }
    return yes;
}

/* Up the ranks and down again. That takes longer, but opens no connection except to a neighbour. */
static bool vote_along_chain(bool yes)
{
    enum { UP, DOWN };
    if (sl_job.rank > 0)
        yes |= hear(sl_job.rank - 1, UP);
    if (sl_job.rank + 1 < sl_job.size) {
        tell(sl_job.rank + 1, UP, yes);
        yes = hear(sl_job.rank + 1, DOWN);
    }
    if (sl_job.rank > 0)
        tell(sl_job.rank - 1, DOWN, yes);
    return yes;
}

bool sl_vote(bool yes)
{
    parity ^= 1;
    return sl_job_has_network() ? vote_along_chain(yes) : vote_by_dissemination(yes);
}
