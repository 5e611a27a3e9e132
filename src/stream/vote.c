/* The ranks form a tree. Those that share memory hang from the first of them, and that one from the
 * rank before it, so only consecutive ranks use the network. There is no root: a rank tells a
 * neighbour once it has heard from all its others, and a vote crosses the tree just once. */
#include "stream/vote.h"

#include "boot/boot.h"
#include "boot/roll.h"
#include "stream/engine.h"
#include "transport/host.h"

enum { NOBODY = -1 };

struct ballot {
    uint32_t parity; /* Of the vote's number: a neighbour is at most one vote ahead. */
    uint32_t yes;
};

/* A vote's beginning adds the neighbours and their ballots take them away, in either order. */
static struct tally {
    int missing;
    int missing_xor; /* Of their ranks, and so the rank of the last. */
    bool yes;
} tallies[2];

static uint32_t parity;

static void count(struct tally *tally, int peer, int change)
{
    tally->missing += change;
    tally->missing_xor ^= peer;
    sl_transport_count_owed(peer, change);
}

static SL_NOTE_HANDLER(on_ballot)
{
    const struct ballot *ballot = head;
    count(&tallies[ballot->parity], peer, -1);
    tallies[ballot->parity].yes |= ballot->yes;
    return NULL;
}

void sl_vote_start(void)
{
    sl_handlers[SL_HANDLER_BALLOT] = on_ballot;
}

static void await(int peer)
{
    count(&tallies[parity], peer, 1);
}

static void note_sent(struct sl_parcel *parcel)
{
    parcel->sent = NULL;
}

static bool has_gone(void *parcel)
{
    return !((struct sl_parcel *)parcel)->sent;
}

static void tell(int peer)
{
    static struct sl_parcel parcel;
    struct ballot ballot = {parity, tallies[parity].yes};
    sl_parcel_address(&parcel, SL_HANDLER_BALLOT, &ballot, sizeof ballot, (struct sl_body){0},
                      note_sent);
    sl_outbox_send(peer, &parcel);
    sl_engine_wait(has_gone, &parcel);
}

/* Other hosts come first, as they have further to pass it on. */
static void visit_neighbours(void (*visit)(int peer), int except)
{
    int own = sl_job.rank, first = sl_transport_first_sharing(own);
    int parent = own == first ? own - 1 : first, next = own + 1;
    if (next < sl_job.size && next != except && sl_transport_first_sharing(next) == next)
        visit(next);
    if (own > 0 && parent != except)
        visit(parent);
    for (int i = 1; own == first && i < sl_host.size; i++) {
        int peer = sl_host.peer_of[i];
        if (peer != own && peer != except && sl_host.rank_of[peer] != SL_NOT_SHARED)
            visit(peer);
    }
}

static bool misses_at_most(void *most)
{
    return tallies[parity].missing <= *(int *)most;
}

static bool is_counted(void *votes_before)
{
    return sl_roll->votes != *(uint32_t *)votes_before;
}

/* A tree would break with any rank, and one that has left cannot help to mend it. */
static bool vote_through_launcher(bool yes)
{
    uint32_t votes_before = sl_roll->votes;
    if (sl_boot_cast(yes) != SL_OK)
        sl_die("%s", sl_failure_text());
    sl_engine_wait(is_counted, &votes_before);
    return sl_roll->votes & 1;
}

bool sl_vote(bool yes)
{
    if (sl_roll)
        return vote_through_launcher(yes);
    parity ^= 1;
    struct tally *tally = &tallies[parity];
    tally->yes |= yes;
    visit_neighbours(await, NOBODY);
    sl_engine_wait(misses_at_most, &(int){1});
    int last = tally->missing ? tally->missing_xor : NOBODY;
    if (last != NOBODY)
        tell(last);
    sl_engine_wait(misses_at_most, &(int){0});
    /* The last one may begin its next vote now, but not end it, so this tally stays as it is. */
    visit_neighbours(tell, last);
    bool outcome = tally->yes;
    tally->yes = false;
    return outcome;
}
