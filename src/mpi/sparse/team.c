#include "mpi/sparse/team.h"

#include "base/memory.h"
#include "base/text.h"
#include "mpi/coll/operation.h"
#include "mpi/comm/health.h"
#include "mpi/construct/hints.h"
#include "mpi/datatype/datatype.h"

#include <stdlib.h>
#include <string.h>

/* The further copies of one message. The first lands in place. */
struct spares {
    struct sl_link link;
    const struct sl_batch *batch;
    void *place;
    size_t bytes;
    int source;
    char copies[];
};

static sl_status count_replicas(const struct sl_comm *comm, const struct sl_info *info,
                                int64_t *count)
{
    const char *text = sl_info_find(info, SL_REPLICAS_KEY);
    if (!text)
        text = sl_comm_hint(comm, SL_REPLICAS_KEY);
    int64_t asked = 1;
    if (text && (!sl_parse_integer(text, 1, comm->size, &asked) || comm->size % asked != 0))
        return sl_fail(SL_ERR_INFO_VALUE,
                       SL_REPLICAS_KEY " is \"%.32s\", but must be a number that divides the "
                                       "communicator's size, %d",
                       text, comm->size);
    *count = asked;
    return SL_OK;
}

sl_status sl_sparse_team_open(struct sl_sparse_team *team, struct sl_comm *comm,
                              const struct sl_info *info)
{
    int64_t count = 1;
    sl_status status = count_replicas(comm, info, &count);
    int size = comm->size / (int)count;
    *team = (struct sl_sparse_team){
        .comm = comm, .rank = comm->rank % size, .size = size, .replica_count = (int)count};
    if (count == 1) {
        sl_comm_retain(comm);
        return status;
    }
    /* The program's communicator is broken by one failure. This one shares its contexts. */
    team->comm = sl_comm_congruent(comm, comm->context);
    team->comm->replica_count = team->replica_count;
    /* After a failure, ranks may differ in how many ordinary collectives they have begun. */
    team->tag = sl_prepare_collective(comm);
    return SL_OK;
}

void sl_sparse_team_close(struct sl_sparse_team *team)
{
    sl_comm_release(team->comm);
}

/* A rank's replicas, counted from the one that stands in the same copy of the group as this. */
static int replica_of(const struct sl_sparse_team *team, int rank, int number)
{
    return (team->comm->rank / team->size + number) % team->replica_count * team->size + rank;
}

void sl_sparse_team_send(struct sl_sparse_team *team, struct sl_batch *batch, const void *buffer,
                         size_t bytes, int dest)
{
    for (int number = 0; number < team->replica_count; number++)
        sl_batch_send(batch, buffer, (sl_count)bytes, SL_BYTE, replica_of(team, dest, number),
                      team->tag, team->comm);
}

static void receive_copy(struct sl_sparse_team *team, struct sl_batch *batch, void *buffer,
                         size_t bytes, int source, int number)
{
    sl_batch_receive(batch, buffer, (sl_count)bytes, SL_BYTE, replica_of(team, source, number),
                     team->tag, team->comm);
}

void sl_sparse_team_receive(struct sl_sparse_team *team, struct sl_batch *batch, void *buffer,
                            size_t bytes, int source)
{
    receive_copy(team, batch, buffer, bytes, source, 0);
    if (team->replica_count == 1)
        return;
    struct spares *spares = sl_alloc(sizeof *spares + (size_t)(team->replica_count - 1) * bytes);
    *spares = (struct spares){.batch = batch, .place = buffer, .bytes = bytes, .source = source};
    sl_list_append(&team->spares, &spares->link);
    for (int number = 1; number < team->replica_count; number++)
        receive_copy(team, batch, spares->copies + (size_t)(number - 1) * bytes, bytes, source,
                     number);
}

/* Only the receives from failed replicas have failed, and the source has another. */
static void use_a_live_copy(const struct sl_sparse_team *team, const struct spares *spares)
{
    int number = 0;
    while (
        sl_has_failed(sl_group_peer(team->comm->group, replica_of(team, spares->source, number))))
        number++;
    if (number > 0)
        memcpy(spares->place, spares->copies + (size_t)(number - 1) * spares->bytes, spares->bytes);
}

void sl_sparse_team_settle(struct sl_sparse_team *team, struct sl_batch *batch)
{
    bool lacks_copies = batch->status == SL_ERR_PROC_FAILED;
    sl_status failure = lacks_copies ? sl_collective_fault(team->comm) : batch->status;
    if (team->failure == SL_OK)
        team->failure = failure;
    batch->status = SL_OK;
    for (struct sl_link *link = team->spares.first; link;) {
        struct spares *spares = SL_CONTAINER_OF(link, struct spares, link);
        link = link->next;
        if (spares->batch != batch)
            continue;
        if (lacks_copies && failure == SL_OK)
            use_a_live_copy(team, spares);
        sl_list_remove(&team->spares, &spares->link);
        free(spares);
    }
}

void sl_sparse_team_wait(struct sl_sparse_team *team, struct sl_batch *batch)
{
    sl_batch_wait(batch);
    sl_sparse_team_settle(team, batch);
}

bool sl_sparse_team_replicas_agree(struct sl_sparse_team *team, uint64_t digest)
{
    uint64_t *theirs = sl_resize(NULL, (size_t)team->replica_count, sizeof *theirs);
    struct sl_batch batch = {0};
    for (int number = 0; number < team->replica_count; number++) {
        theirs[number] = digest;
        receive_copy(team, &batch, &theirs[number], sizeof digest, team->rank, number);
    }
    sl_sparse_team_send(team, &batch, &digest, sizeof digest, team->rank);
    sl_sparse_team_wait(team, &batch);
    bool agree = true;
    for (int number = 0; number < team->replica_count; number++)
        agree &= theirs[number] == digest;
    free(theirs);
    return agree;
}

sl_status sl_sparse_team_status(const struct sl_sparse_team *team)
{
    if (team->failure == SL_OK)
        return SL_OK;
    if (sl_is_fault(team->failure))
        return sl_fail_for_fault(team->failure, team->comm, SL_ANY_SOURCE);
    return sl_fail(team->failure, "a rank is in another collective call");
}
