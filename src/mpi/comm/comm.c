/* The life of a communicator within one process. Nothing here communicates. */
#include "mpi/comm/comm.h"

#include "base/memory.h"
#include "boot/boot.h"
#include "mpi/comm/health.h"
#include "mpi/comm/topology.h"
#include "mpi/info/info.h"

#define PREDEFINED_COMM(index)                                         \
    [index] = {.object = SL_PREDEFINED_OBJECT(index),                  \
               .context = (uint64_t)(index)*SL_CONTEXTS_PER_COMM,      \
               .errors = {.handler = SL_ERRORS_ARE_FATAL,              \
                          .owner = &sl_predefined_comms[index].object, \
                          .kind = SL_COMM_OBJECT}}

struct sl_comm sl_predefined_comms[SL_PREDEFINED_COMMS] = {PREDEFINED_COMM(SL_COMM_WORLD_INDEX),
                                                           PREDEFINED_COMM(SL_COMM_SELF_INDEX)};

struct sl_table sl_comms =
    SL_TABLE("communicators", struct sl_comm, sl_predefined_comms, SL_PREDEFINED_COMMS);

struct sl_comm *sl_parent_comm;

static void set_group(struct sl_comm *comm, struct sl_group *group)
{
    comm->group = comm->remote = group;
    comm->rank = group->rank;
    comm->size = comm->remote_size = group->size;
}

void sl_comms_start(int world_rank, int world_size)
{
    if (SL_COMM_WORLD->group)
        return;
    set_group(SL_COMM_WORLD, sl_group_of_span(0, world_size, world_rank));
    set_group(SL_COMM_SELF, sl_group_of_span(world_rank, 1, 0));
}

uint64_t sl_mint_context(void)
{
    static uint64_t minted_count;
    uint64_t serial =
        minted_count++ * (uint64_t)SL_COMM_WORLD->size + (uint64_t)SL_COMM_WORLD->rank;
    return (SL_PREDEFINED_COMMS + (sl_job.id >> 4) + serial) * SL_CONTEXTS_PER_COMM;
}

struct sl_comm *sl_comm_new(const struct sl_comm *parent, struct sl_group *group, uint64_t context)
{
    struct sl_comm *comm = sl_table_new(&sl_comms);
    *comm = (struct sl_comm){.object = comm->object, .context = context};
    sl_forget_health(comm);
    if (group->session == SL_WORLD_MODEL)
        group->session = parent->group->session;
    set_group(comm, group);
    sl_errors_open(&comm->errors, SL_COMM_OBJECT, &comm->object, parent->errors.handler);
    return comm;
}

static struct sl_group *concatenate(const struct sl_group *first, const struct sl_group *second)
{
    int *peers = sl_resize(NULL, (size_t)first->size + (size_t)second->size, sizeof *peers);
    for (int rank = 0; rank < first->size; rank++)
        peers[rank] = sl_group_peer(first, rank);
    for (int rank = 0; rank < second->size; rank++)
        peers[first->size + rank] = sl_group_peer(second, rank);
    return sl_group_of_peers(peers, first->size + second->size,
                             first->rank != SL_UNDEFINED ? first->rank
                                                         : first->size + second->rank);
}

struct sl_comm *sl_intercomm_new(const struct sl_comm *parent, struct sl_group *local,
                                 struct sl_group *remote, bool is_local_first, uint64_t context)
{
    struct sl_comm *comm = sl_comm_new(parent, local, context);
    if (remote->session == SL_WORLD_MODEL)
        remote->session = local->session;
    comm->remote = remote;
    comm->remote_size = remote->size;
    comm->whole = sl_comm_new(
        parent, is_local_first ? concatenate(local, remote) : concatenate(remote, local), context);
    return comm;
}

struct sl_comm *sl_comm_congruent(const struct sl_comm *parent, uint64_t context)
{
    struct sl_comm *comm = sl_comm_new(parent, sl_group_share(parent->group), context);
    if (sl_comm_is_inter(parent)) {
        comm->remote = sl_group_share(parent->remote);
        comm->remote_size = parent->remote_size;
        comm->whole = sl_comm_new(parent, sl_group_share(parent->whole->group), context);
    }
    return comm;
}

struct sl_comm *sl_comm_twin(const struct sl_comm *comm)
{
    return sl_comm_congruent(comm, comm->context + SL_CONTEXTS_PER_COMM / 2);
}

const char *sl_comm_predefined_name(const struct sl_comm *comm)
{
    return comm == SL_COMM_WORLD ? "MPI_COMM_WORLD" : comm == SL_COMM_SELF ? "MPI_COMM_SELF" : NULL;
}

sl_status sl_require_intracomm(const char *name, const struct sl_comm *comm)
{
    if (!sl_comm_is_inter(comm))
        return SL_OK;
    return sl_fail(SL_ERR_COMM, "%s is an intercommunicator, which this call cannot use", name);
}

sl_status sl_require_intercomm(const char *name, const struct sl_comm *comm)
{
    if (sl_comm_is_inter(comm))
        return SL_OK;
    return sl_fail(SL_ERR_COMM, "%s is not an intercommunicator", name);
}

void sl_comm_destroy(struct sl_comm *comm)
{
    if (sl_comm_is_inter(comm)) {
        sl_comm_release(comm->whole);
        sl_group_release(comm->remote);
    }
    for (enum sl_comm_part part = 0; part < SL_COMM_PARTS; part++)
        if (comm->close_part[part])
            comm->close_part[part](comm);
    sl_errors_close(&comm->errors);
    sl_name_free(&comm->name);
    sl_info_release(comm->hints);
    sl_topology_release(comm->topology);
    sl_group_release(comm->group);
    sl_table_delete(&sl_comms, comm);
}

sl_status sl_comm_rank(struct sl_comm *comm, int *rank)
{
    *rank = comm->rank;
    return SL_OK;
}

sl_status sl_comm_size(struct sl_comm *comm, int *size)
{
    *size = comm->size;
    return SL_OK;
}

sl_status sl_comm_group(struct sl_comm *comm, struct sl_group **group)
{
    *group = sl_group_share(comm->group);
    return SL_OK;
}

sl_status sl_comm_remote_size(struct sl_comm *comm, int *size)
{
    *size = comm->remote_size;
    return SL_OK;
}

sl_status sl_comm_remote_group(struct sl_comm *comm, struct sl_group **group)
{
    *group = sl_group_share(comm->remote);
    return SL_OK;
}

sl_status sl_comm_test_inter(struct sl_comm *comm, int *is_inter)
{
    *is_inter = sl_comm_is_inter(comm);
    return SL_OK;
}

sl_status sl_comm_compare(struct sl_comm *first, struct sl_comm *second, enum sl_comparison *result)
{
    enum sl_comparison local, remote;
    sl_group_compare(first->group, second->group, &local);
    sl_group_compare(first->remote, second->remote, &remote);
    *result = first == second ? SL_IDENT : SL_MAX(SL_MAX(local, remote), SL_CONGRUENT);
    return SL_OK;
}
