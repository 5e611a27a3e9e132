/* It is meant to be hard to beat. Totals are compact, maps have 32 bits, both directions share
 * their buffers, and a vector whose indices are sorted is sent and received where it lies. */
#include "owner_computes.h"

#include "bench.h"

#include <stdlib.h>
#include <string.h>

struct layout {
    int *counts, *starts;
    int total;
};

/* How one vector's entries get to their owners, or back. */
struct route {
    const struct sparse_vector *vector;
    struct layout here, at_owner;
    int *position_of; /* Of each entry, once they are sorted by owner. NULL if they are already. */
    int *entry_at;    /* The inverse. */
    int *slot_of;     /* For each entry at the owner, among the totals. */
};

struct owner_computes {
    struct route given, wanted;
    int slot_count;
    double *packed, *at_owner, *totals;
};

static struct layout layout_of(int *counts)
{
    struct layout layout = {counts, zeroed(size, sizeof(int)), 0};
    for (int i = 0; i < size; i++) {
        layout.starts[i] = layout.total;
        layout.total += counts[i];
    }
    return layout;
}

static void exchange(const void *from, const struct layout *sent, void *to,
                     const struct layout *received, MPI_Datatype type)
{
    MPI_Alltoallv(from, sent->counts, sent->starts, type, to, received->counts, received->starts,
                  type, MPI_COMM_WORLD);
}

/* Each rank owns a block of indices. slot_of gets their offsets in it, not yet slots. */
static struct route route_of(const struct sparse_vector *vector, int block)
{
    int *counts = zeroed(size, sizeof(int)), *theirs = zeroed(size, sizeof(int));
    int *position_of = zeroed(vector->count, sizeof(int));
    for (int i = 0; i < vector->count; i++)
        position_of[i] = counts[vector->indices[i] / block]++;
    MPI_Alltoall(counts, 1, MPI_INT, theirs, 1, MPI_INT, MPI_COMM_WORLD);
    struct route route = {.vector = vector,
                          .here = layout_of(counts),
                          .at_owner = layout_of(theirs),
                          .entry_at = zeroed(vector->count, sizeof(int))};

    int *offsets = zeroed(vector->count, sizeof(int));
    for (int i = 0; i < vector->count; i++) {
        position_of[i] += route.here.starts[vector->indices[i] / block];
        route.entry_at[position_of[i]] = i;
        offsets[position_of[i]] = (int)(vector->indices[i] % block);
        if (position_of[i] != i)
            route.position_of = position_of;
    }
    if (!route.position_of)
        free(position_of);
    route.slot_of = zeroed(route.at_owner.total, sizeof(int));
    exchange(offsets, &route.here, route.slot_of, &route.at_owner, MPI_INT);
    free(offsets);
    return route;
}

struct owner_computes *owner_computes_new(const struct sparse_vector *given,
                                          const struct sparse_vector *wanted, int length)
{
    int block = (length + size - 1) / size;
    struct owner_computes *sum = zeroed(1, sizeof *sum);
    sum->given = route_of(given, block);
    sum->wanted = route_of(wanted, block);

    /* Slot 0 stays zero, for what nobody gives. */
    int *slots = zeroed(block, sizeof(int));
    sum->slot_count = 1;
    for (int i = 0; i < sum->given.at_owner.total; i++) {
        int *slot = &slots[sum->given.slot_of[i]];
        *slot = sum->given.slot_of[i] = *slot ? *slot : sum->slot_count++;
    }
    for (int i = 0; i < sum->wanted.at_owner.total; i++)
        sum->wanted.slot_of[i] = slots[sum->wanted.slot_of[i]];
    free(slots);

    sum->packed = zeroed(given->count + wanted->count, sizeof(double));
    sum->at_owner = zeroed(sum->given.at_owner.total + sum->wanted.at_owner.total, sizeof(double));
    sum->totals = zeroed(sum->slot_count, sizeof(double));
    return sum;
}

static void gather(double *restrict to, const double *from, const int *places, int count)
{
#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        to[i] = from[places[i]];
}

static void add(double *restrict to, const int *places, const double *from, int count)
{
#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        to[places[i]] += from[i];
}

void owner_computes_run(const struct owner_computes *sum)
{
    const struct route *down = &sum->given, *up = &sum->wanted;
    if (down->position_of)
        gather(sum->packed, down->vector->values, down->entry_at, down->here.total);
    exchange(down->position_of ? sum->packed : down->vector->values, &down->here, sum->at_owner,
             &down->at_owner, MPI_DOUBLE);
    memset(sum->totals, 0, (size_t)sum->slot_count * sizeof *sum->totals);
    add(sum->totals, down->slot_of, sum->at_owner, down->at_owner.total);
    gather(sum->at_owner, sum->totals, up->slot_of, up->at_owner.total);
    exchange(sum->at_owner, &up->at_owner, up->position_of ? sum->packed : up->vector->values,
             &up->here, MPI_DOUBLE);
    if (up->position_of)
        gather(up->vector->values, sum->packed, up->position_of, up->here.total);
}

static void free_route(struct route *route)
{
    free(route->here.counts);
    free(route->here.starts);
    free(route->at_owner.counts);
    free(route->at_owner.starts);
    free(route->position_of);
    free(route->entry_at);
    free(route->slot_of);
}

void owner_computes_free(struct owner_computes *sum)
{
    free_route(&sum->given);
    free_route(&sum->wanted);
    free(sum->packed);
    free(sum->at_owner);
    free(sum->totals);
    free(sum);
}
