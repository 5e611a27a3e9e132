#include "mpi/fault/agree.h"

#include "base/memory.h"
#include "mpi/comm/health.h"
#include "mpi/fault/watch.h"
#include "mpi/p2p/protocol.h"

#include <stdlib.h>

enum { KIND_BITS = 3, NUMBER_LIMIT = 1 << (32 - KIND_BITS) };

/* Only mpiexec's jobs have failures, and it starts fewer ranks than 16 bits count. */
struct note {
    uint64_t context, bits, token;
    uint32_t number : 32 - KIND_BITS, kind : KIND_BITS;
    uint16_t failures, acknowledged;
};
_Static_assert(sizeof(struct note) <= SL_HEAD_BYTES, "a motion needs no body");

struct sitting {
    struct sl_link link;
    struct sl_consensus consensus;
    struct sl_group *group;
    uint64_t context;
    uint32_t number;
    int told_count; /* How many of the job's failures it has been through. */
};

/* A vote in an agreement that this rank has yet to begin. */
struct early_vote {
    struct sl_link link;
    int peer;
    struct note note;
};

static struct sl_list sittings, early_votes;

static void send_motion(struct sl_consensus *consensus, int member, struct sl_motion motion)
{
    const struct sitting *sitting = SL_CONTAINER_OF(consensus, struct sitting, consensus);
    struct note note = {.context = sitting->context,
                        .bits = motion.ruling.bits,
                        .token = motion.ruling.token,
                        .number = sitting->number,
                        .kind = motion.kind,
                        .failures = (uint16_t)motion.ruling.failures,
                        .acknowledged = (uint16_t)motion.ruling.acknowledged};
    sl_outbox_send_note(sl_group_peer(sitting->group, member), SL_HANDLER_MOTION, &note,
                        sizeof note);
}

static bool is_for(const struct sitting *sitting, const struct note *note)
{
    return !sitting->consensus.has_decided && sitting->context == note->context &&
           sitting->number == note->number;
}

static void take_motion(struct sitting *sitting, int peer, const struct note *note)
{
    struct sl_motion motion = {(enum sl_motion_kind)note->kind,
                               {note->bits, note->token, note->failures, note->acknowledged}};
    sl_consensus_on_motion(&sitting->consensus, sl_group_find(sitting->group, peer), motion);
}

static SL_NOTE_HANDLER(on_motion)
{
    struct note note = *(const struct note *)head;
    for (struct sl_link *link = sittings.first; link; link = link->next) {
        struct sitting *sitting = SL_CONTAINER_OF(link, struct sitting, link);
        if (is_for(sitting, &note)) {
            take_motion(sitting, peer, &note);
            return NULL;
        }
    }
    enum sl_motion_kind reply;
    if (note.kind == SL_VOTE) {
        struct early_vote *vote = sl_alloc(sizeof *vote);
        *vote = (struct early_vote){.peer = peer, .note = note};
        sl_list_append(&early_votes, &vote->link);
    } else if (sl_consensus_reply_late((enum sl_motion_kind)note.kind, &reply)) {
        note.kind = reply;
        sl_outbox_send_note(peer, SL_HANDLER_MOTION, &note, sizeof note);
    }
    return NULL;
}

static void take_early_votes(struct sitting *sitting)
{
    for (struct sl_link *link = early_votes.first; link;) {
        struct early_vote *vote = SL_CONTAINER_OF(link, struct early_vote, link);
        link = link->next;
        if (!is_for(sitting, &vote->note))
            continue;
        take_motion(sitting, vote->peer, &vote->note);
        sl_list_remove(&early_votes, &vote->link);
        free(vote);
    }
}

static void tell_failures(struct sitting *sitting)
{
    while (sitting->told_count < sl_failure_count && !sitting->consensus.has_decided) {
        int member = sl_group_find(sitting->group, sl_roll->dead[sitting->told_count++]);
        if (member != SL_UNDEFINED)
            sl_consensus_on_failure(&sitting->consensus, member);
    }
}

void sl_agreements_note_failures(void)
{
    for (struct sl_link *link = sittings.first; link; link = link->next)
        tell_failures(SL_CONTAINER_OF(link, struct sitting, link));
}

static bool has_decided(void *consensus)
{
    return ((struct sl_consensus *)consensus)->has_decided;
}

struct sl_ruling sl_decide(struct sl_comm *comm, struct sl_ruling own)
{
    const struct sl_comm *all = sl_comm_all(comm);
    struct sitting sitting = {
        .consensus = {.rank = all->rank, .size = all->size, .own = own, .send = send_motion},
        .group = all->group,
        .context = comm->context,
        .number = comm->agreement_count++ % NUMBER_LIMIT};
    sl_consensus_open(&sitting.consensus);
    sl_list_append(&sittings, &sitting.link);
    take_early_votes(&sitting);
    tell_failures(&sitting);
    sl_consensus_begin(&sitting.consensus);
    sl_engine_wait(has_decided, &sitting.consensus);
    sl_list_remove(&sittings, &sitting.link);
    sl_consensus_close(&sitting.consensus);

    struct sl_ruling decision = sitting.consensus.proposal;
    for (struct sl_waiter waiter = {0}; sl_health_of(comm)->failed_count < decision.failures;)
        sl_faults_hasten(&waiter);
    return decision;
}

void sl_agreements_start(void)
{
    sl_handlers[SL_HANDLER_MOTION] = on_motion;
}

void sl_agreements_stop(void)
{
    while (early_votes.first) {
        struct early_vote *vote = SL_CONTAINER_OF(early_votes.first, struct early_vote, link);
        sl_list_remove_first(&early_votes);
        free(vote);
    }
}
