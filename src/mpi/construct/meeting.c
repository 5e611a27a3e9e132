/* The leaders swap their groups and a context each, and tell their members. If several jobs are
 * involved, all members' cards then go the same way. */
#include "mpi/construct/meeting.h"

#include "base/memory.h"
#include "mpi/coll/coll.h"
#include "mpi/comm/comm.h"
#include "mpi/construct/acquaintance.h"
#include "mpi/construct/group_code.h"
#include "mpi/datatype/datatype.h"
#include "mpi/error/failure.h"
#include "stream/engine.h"

#include <stdlib.h>

/* "Sluice", and the version of what a meeting sends. */
#define MARK UINT64_C(0x536c756963650001)

enum { MOST_MEMBERS = 1 << 24 };

struct meeting {
    struct sl_comm *local;
    int leader;
    struct sl_channel *channel; /* NULL except at the leader. */
};

/* What a leader tells the other leader, and then its members. A group's code follows. */
struct terms {
    uint64_t mark, context;
    uint32_t size, goes_first;
};

/* Gives every member the leader's status, and if that is good its bytes. */
static sl_status pass_on(const struct meeting *meeting, sl_status status, void *bytes, size_t count)
{
    struct sl_failure news = sl_failure_of(status);
    status = sl_bcast(&news, sizeof news, SL_BYTE, meeting->leader, meeting->local);
    if (status != SL_OK)
        return status;
    if (news.status != SL_OK)
        return sl_failure_recall(&news);
    return sl_bcast(bytes, (sl_count)count, SL_BYTE, meeting->leader, meeting->local);
}

/* Every member gets what the other leader has sent for `ours`. */
static sl_status trade(const struct meeting *meeting, const void *ours, size_t our_bytes,
                       void *theirs, size_t their_bytes)
{
    struct sl_channel *channel = meeting->channel;
    sl_status status =
        channel ? channel->swap(channel, ours, our_bytes, theirs, their_bytes) : SL_OK;
    return pass_on(meeting, status, theirs, their_bytes);
}

/* Gives the context, the other group's size, and whether ours goes first. */
static sl_status negotiate(const struct meeting *meeting, struct terms *agreed)
{
    struct sl_channel *channel = meeting->channel;
    struct terms ours = {MARK, sl_mint_context(), (uint32_t)meeting->local->size,
                         channel->goes_first};
    struct terms theirs;
    sl_status status = channel->swap(channel, &ours, sizeof ours, &theirs, sizeof theirs);
    if (status != SL_OK)
        return status;
    if (theirs.mark != MARK || theirs.size == 0 || theirs.size > MOST_MEMBERS)
        return sl_fail(SL_ERR_OTHER, "the other side is not this release of Sluice");
    bool is_first =
        ours.goes_first != theirs.goes_first ? ours.goes_first : ours.context < theirs.context;
    *agreed = (struct terms){MARK, is_first ? ours.context : theirs.context, theirs.size, is_first};
    return SL_OK;
}

static bool lists_outsiders(struct sl_group_code code)
{
    const struct sl_identity *members = code.bytes;
    for (size_t rank = 0; rank < code.size_bytes / sizeof *members; rank++)
        if (members[rank].job != sl_job.id)
            return true;
    return false;
}

/* A member that dropped out here would leave both groups waiting. */
static void prepare_for_outsiders(void)
{
    if (sl_engine_open_up() != SL_OK)
        sl_die("cannot connect to another job: %s", sl_failure_text());
    sl_forget_outsiders();
}

static sl_status trade_groups(const struct meeting *meeting, size_t size, struct sl_group **remote)
{
    struct sl_group_code ours = sl_group_encode(meeting->local->group);
    size_t their_bytes = size * sizeof(struct sl_identity);
    struct sl_group_code theirs = {sl_alloc(their_bytes), their_bytes};
    sl_status status = trade(meeting, ours.bytes, ours.size_bytes, theirs.bytes, their_bytes);
    if (status == SL_OK) {
        if (lists_outsiders(theirs))
            prepare_for_outsiders();
        *remote = sl_group_decode(theirs);
    }
    free(ours.bytes);
    free(theirs.bytes);
    return status;
}

static sl_status check_apart(const struct sl_group *local, struct sl_group *remote)
{
    for (int rank = 0; rank < local->size; rank++)
        if (sl_group_find(remote, sl_group_peer(local, rank)) != SL_UNDEFINED)
            return sl_fail(SL_ERR_COMM, "rank %d of the local group is in the remote one too",
                           rank);
    return SL_OK;
}

static sl_status trade_cards(const struct meeting *meeting, const struct sl_group *remote)
{
    struct sl_comm *local = meeting->local;
    size_t our_bytes = meeting->channel ? (size_t)local->size * sizeof sl_own_card : 0;
    size_t their_bytes = (size_t)remote->size * sizeof sl_own_card;
    struct sl_card *ours = sl_alloc(our_bytes), *theirs = sl_alloc(their_bytes);
    sl_status status = sl_gather(&sl_own_card, sizeof sl_own_card, SL_BYTE, ours,
                                 sizeof sl_own_card, SL_BYTE, meeting->leader, local);
    if (status == SL_OK)
        status = trade(meeting, ours, our_bytes, theirs, their_bytes);
    if (status == SL_OK && theirs->is_reproducible != sl_own_card.is_reproducible)
        status = sl_fail(SL_ERR_OTHER, "the two jobs differ in SLUICE_REPRODUCIBLE");
    if (status == SL_OK)
        sl_take_cards(remote, theirs);
    free(ours);
    free(theirs);
    return status;
}

/* Nobody leaves this until all have everyone's card, as a call from a stranger would be dropped. */
static sl_status introduce(const struct meeting *meeting, const struct sl_group *remote)
{
    prepare_for_outsiders();
    sl_status status = trade_cards(meeting, remote);
    if (status == SL_OK)
        status = sl_barrier(meeting->local);
    return status == SL_OK ? trade(meeting, "", 1, &(char){0}, 1) : status;
}

static sl_status conclude(const struct meeting *meeting, const struct terms *terms,
                          struct sl_group *remote, struct sl_comm **result)
{
    struct sl_comm *local = meeting->local;
    bool spans_jobs = sl_group_has_outsiders(local->group) || sl_group_has_outsiders(remote);
    sl_status status = check_apart(local->group, remote);
    if (status == SL_OK && spans_jobs)
        status = introduce(meeting, remote);
    if (status != SL_OK) {
        sl_group_release(remote);
        return status;
    }
    struct sl_comm *inter = sl_intercomm_new(local, sl_group_share(local->group), remote,
                                             terms->goes_first, terms->context);
    /* This opens connections between the jobs, by which each notices the other's failure. */
    status = spans_jobs ? sl_barrier(inter) : SL_OK;
    if (status == SL_OK)
        *result = inter;
    else
        sl_comm_release(inter);
    return status;
}

sl_status sl_meet(struct sl_comm *local, int leader, sl_status opening, struct sl_channel *channel,
                  struct sl_comm **result)
{
    bool is_leader = local->rank == leader;
    struct meeting meeting = {local, leader, is_leader ? channel : NULL};
    struct terms terms = {0};
    sl_status status = is_leader ? opening : SL_OK;
    if (status == SL_OK && is_leader)
        status = negotiate(&meeting, &terms);
    status = pass_on(&meeting, status, &terms, sizeof terms);
    if (status != SL_OK)
        return status;
    struct sl_group *remote;
    status = trade_groups(&meeting, terms.size, &remote);
    return status == SL_OK ? conclude(&meeting, &terms, remote, result) : status;
}
