#include "mpi/coll/plan.h"

#include "base/memory.h"
#include "mpi/info/info.h"
#include "transport/outsider.h"
#include "transport/transport.h"

#include <stdlib.h>
#include <string.h>

sl_status sl_force_by_info(struct sl_forced *forced, const struct sl_info *info)
{
    const char *list = sl_info_find(info, SL_ALGORITHM_KEY);
    if (list && sl_force(forced, list) != SL_OK)
        return sl_fail(SL_ERR_INFO_VALUE, SL_ALGORITHM_KEY ": %s", sl_failure_text());
    return SL_OK;
}

struct seat {
    uint64_t job;
    int domain, rank;
};

static int compare_domains(const void *first, const void *second)
{
    return memcmp(first, second, offsetof(struct seat, rank));
}

/* Jobs share no memory, not even on one host. */
static void number_domains_of_jobs(const struct sl_group *group, int *domains)
{
    struct seat *seats = sl_resize(NULL, (size_t)group->size, sizeof *seats);
    for (int rank = 0; rank < group->size; rank++) {
        int peer = sl_group_peer(group, rank);
        int domain =
            sl_is_outsider(peer) ? sl_card_of(peer)->memory_domain : sl_memory_domain(peer);
        seats[rank] = (struct seat){sl_identity_of(peer).job, domain, rank};
    }
    qsort(seats, (size_t)group->size, sizeof *seats, compare_domains);
    for (int i = 0, domain = 0; i < group->size; i++) {
        domain += i > 0 && compare_domains(&seats[i - 1], &seats[i]) != 0;
        domains[seats[i].rank] = domain;
    }
    free(seats);
}

static struct sl_host_map *place(const struct sl_group *group, bool spans_jobs)
{
    int *domains = sl_alloc((size_t)group->size * sizeof *domains), limit = 0;
    if (spans_jobs)
        number_domains_of_jobs(group, domains);
    for (int rank = 0; rank < group->size; rank++) {
        if (!spans_jobs)
            domains[rank] = sl_memory_domain(sl_group_peer(group, rank));
        limit = SL_MAX(limit, domains[rank] + 1);
    }
    struct sl_host_map *map = sl_host_map_new(domains, group->size, limit);
    map->is_own_host_crowded = sl_host_is_crowded();
    free(domains);
    return map;
}

static void find_spread(struct sl_comm_plan *plan, const struct sl_comm *comm)
{
    bool spans_jobs = sl_group_has_outsiders(comm->group);
    plan->spread = (struct sl_spread){.hosts = 1, .ranks_per_host = comm->size};
    if (sl_job_has_network() || spans_jobs) {
        plan->map = place(comm->group, spans_jobs);
        plan->spread = sl_host_map_spread(plan->map);
    }
    plan->spread.spans_jobs = spans_jobs;
    if (!spans_jobs)
        plan->spread.is_crowded =
            plan->spread.hosts == 1 ? sl_host_is_crowded() : sl_job_is_crowded();
    if (plan->spread.hosts == 1 || plan->spread.ranks_per_host == 1) {
        free(plan->map);
        plan->map = NULL;
    }
}

SL_COLD static struct sl_comm_plan *make_plan(struct sl_comm *comm)
{
    struct sl_comm_plan *plan = sl_alloc_zeroed(1, sizeof *plan);
    comm->close_part[SL_PLAN_PART] = sl_plan_forget;
    find_spread(plan, comm);
    /* Both groups of an intercommunicator take part in its barrier. */
    if (!sl_group_has_outsiders(sl_comm_all(comm)->group))
        plan->forced = sl_forced_by_setting;
    sl_force_by_info(&plan->forced, comm->hints); /* It was checked when it was given. */
    for (enum sl_collective collective = 0; comm->board && collective < SL_COLLECTIVE_COUNT;
         collective++) {
        sl_count most;
        if (sl_prefers_direct(collective, plan->spread, 0, plan->forced.method[collective], &most))
            plan->direct_below[collective] = most + (most < INT64_MAX);
    }
    return plan;
}

struct sl_comm_plan *sl_plan_of(struct sl_comm *comm)
{
    if (SL_UNLIKELY(!comm->plan))
        comm->plan = make_plan(comm);
    return comm->plan;
}

void sl_plan_forget(struct sl_comm *comm)
{
    if (comm->plan)
        free(comm->plan->map);
    free(comm->plan);
    comm->plan = NULL;
}

bool sl_plan_prefers_direct(struct sl_comm *comm, enum sl_collective collective, sl_count bytes)
{
    const struct sl_comm_plan *plan = sl_plan_of(comm);
    return sl_prefers_direct(collective, plan->spread, bytes, plan->forced.method[collective],
                             &(sl_count){0});
}
