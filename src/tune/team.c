#include "tune/team.h"

#include "base/memory.h"
#include "mpi/coll/coll.h"
#include "mpi/construct/create.h"
#include "mpi/construct/hints.h"
#include "mpi/op/op.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 4 * SL_MIB, BUFFER_BYTES = 16 * SL_MIB, CALLS_FOR_A_BOARD = 8 };

/* The number of a rank's host, and its place among the ranks there. */
static void find_seat(int rank, int *host, int *place)
{
    const struct sl_comm_plan *plan = sl_plan_of(SL_COMM_WORLD);
    *host = plan->map ? plan->map->host_of[rank] : plan->spread.hosts > 1 ? rank : 0;
    *place = plan->spread.hosts > 1 ? 0 : rank;
    while (plan->map && sl_host_ranks(plan->map, *host)[*place] != rank)
        ++*place;
}

/* Of the ranks on the first `hosts` hosts, and in the first `places` places of each. */
static struct sl_spread spread_within(int hosts, int places)
{
    const struct sl_comm_plan *plan = sl_plan_of(SL_COMM_WORLD);
    int fullest = plan->map ? 0 : plan->spread.ranks_per_host;
    for (int host = 0; plan->map && host < hosts; host++)
        fullest = SL_MAX(fullest, sl_host_size(plan->map, host));
    return (struct sl_spread){.hosts = hosts, .ranks_per_host = SL_MIN(fullest, places)};
}

int sl_list_teams(struct sl_spread spreads[SL_MOST_TEAMS])
{
    struct sl_spread job = sl_plan_of(SL_COMM_WORLD)->spread;
    int count = 0;
    for (int places = spread_within(1, job.ranks_per_host).ranks_per_host; places > 1; places /= 2)
        spreads[count++] = spread_within(1, places);
    for (int hosts = job.hosts; hosts > 1; hosts /= 2)
        spreads[count++] = spread_within(hosts, 1);
    for (int hosts = job.hosts; hosts > 1; hosts /= 2)
        if (spread_within(hosts, job.ranks_per_host).ranks_per_host > 1)
            spreads[count++] = spread_within(hosts, job.ranks_per_host);
    return count;
}

static char *new_buffer(void)
{
    /* Not zeros, which the compiler may leave to the kernel's one shared page. */
    return memset(sl_alloc(BUFFER_BYTES), 1, BUFFER_BYTES);
}

struct sl_team sl_team_open(struct sl_spread spread)
{
    struct sl_team team = {.spread = spread};
    int host, place;
    find_seat(SL_COMM_WORLD->rank, &host, &place);
    bool is_member = host < spread.hosts && place < spread.ranks_per_host;
    sl_insist(sl_comm_split(SL_COMM_WORLD, is_member ? 0 : SL_UNDEFINED, 0, &team.comm));
    if (is_member) {
        sl_insist(sl_comm_clone(team.comm, &team.control));
        sl_team_force(&team, SL_DIRECT);
        for (int i = 0; i < CALLS_FOR_A_BOARD; i++)
            sl_insist(sl_barrier(team.comm));
        team.spread = sl_plan_of(team.comm)->spread;
        team.out = new_buffer();
        team.in = new_buffer();
        team.counts = sl_resize(NULL, 2 * (size_t)team.comm->size, sizeof *team.counts);
        team.displacements = team.counts + team.comm->size;
    }
    sl_insist(sl_bcast(&team.spread, sizeof team.spread, SL_BYTE, 0, SL_COMM_WORLD));
    return team;
}

void sl_team_close(struct sl_team *team)
{
    if (team->comm) {
        sl_comm_release(team->comm);
        sl_comm_release(team->control);
    }
    free(team->out);
    free(team->in);
    free(team->counts);
    sl_insist(sl_barrier(SL_COMM_WORLD));
}

sl_count sl_team_most_bytes(const struct sl_team *team, enum sl_collective collective)
{
    if (collective == SL_BARRIER)
        return 0;
    bool has_blocks =
        collective != SL_BCAST && (!sl_is_reduction(collective) || collective == SL_REDUCE_SCATTER);
    return SL_MIN(MOST_BYTES, BUFFER_BYTES / (has_blocks ? team->comm->size : 1));
}

void sl_team_force(const struct sl_team *team, enum sl_method method)
{
    struct sl_info *hints = sl_info_new();
    sl_info_put(hints, SL_ALGORITHM_KEY, sl_method_names[method]);
    sl_insist(sl_comm_set_info(team->comm, hints));
    sl_info_release(hints);
}

static sl_status call_once(const struct sl_team *team, enum sl_collective collective,
                           sl_count count, int root)
{
    struct sl_datatype *type = &sl_predefined_datatypes[SL_TYPE_DOUBLE];
    const struct sl_op *sum = &sl_predefined_ops[SL_OP_SUM];
    const sl_count *counts = team->counts, *places = team->displacements;
    struct sl_comm *comm = team->comm;
    char *out = team->out, *in = team->in;
    switch (collective) {
    case SL_BCAST:
        return sl_bcast(in, count, type, root, comm);
    case SL_GATHER:
        return sl_gather(out, count, type, in, count, type, root, comm);
    case SL_SCATTER:
        return sl_scatter(out, count, type, in, count, type, root, comm);
    case SL_ALLGATHER:
        return sl_allgather(out, count, type, in, count, type, comm);
    case SL_ALLGATHERV:
        return sl_allgatherv(out, count, type, in, counts, places, type, comm);
    case SL_ALLTOALL:
        return sl_alltoall(out, count, type, in, count, type, comm);
    case SL_ALLTOALLV:
        return sl_alltoallv(out, counts, places, type, in, counts, places, type, comm);
    case SL_REDUCE:
        return sl_reduce(out, in, count, type, sum, root, comm);
    case SL_ALLREDUCE:
        return sl_allreduce(out, in, count, type, sum, comm);
    case SL_REDUCE_SCATTER:
        return sl_reduce_scatter_block(out, in, count, type, sum, comm);
    case SL_SCAN:
        return sl_scan(out, in, count, type, sum, comm);
    case SL_EXSCAN:
        return sl_exscan(out, in, count, type, sum, comm);
    default:
        return sl_barrier(comm);
    }
}

void sl_team_call(const struct sl_team *team, enum sl_collective collective, sl_count bytes,
                  long call_count)
{
    sl_count count = bytes / (sl_count)sizeof(double);
    for (int rank = 0; rank < team->comm->size; rank++) {
        team->counts[rank] = count;
        team->displacements[rank] = rank * count;
    }
    for (long i = 0; i < call_count; i++)
        sl_insist(call_once(team, collective, count, (int)(i % team->comm->size)));
}
