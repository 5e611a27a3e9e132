/* How a schedule names the data that it moves. These only compute addresses; none is followed. */
#ifndef SL_MPI_COLL_DATA_H
#define SL_MPI_COLL_DATA_H
#include "mpi/datatype/datatype.h"

/* Elements in a user's buffer, or in scratch memory, which exists only while a schedule runs. */
struct sl_data {
    uintptr_t address; /* In scratch memory, from its start. */
    sl_count count;
    struct sl_datatype *type;
    bool in_scratch;
};

static inline struct sl_data sl_user_data(const void *buffer, sl_count count,
                                          struct sl_datatype *type)
{
    return (struct sl_data){.address = (uintptr_t)buffer, .count = count, .type = type};
}

/* What messages carry that only signal. */
static inline struct sl_data sl_no_data(void)
{
    return sl_user_data(NULL, 0, SL_BYTE);
}

static inline struct sl_data sl_in_place(void)
{
    return sl_user_data(SL_IN_PLACE, 0, SL_BYTE);
}

static inline sl_count sl_data_bytes(struct sl_data data)
{
    return data.count == 0 ? 0 : data.count * data.type->size;
}

static inline bool sl_data_coincide(struct sl_data one, struct sl_data other)
{
    return one.address == other.address && one.type == other.type &&
           one.in_scratch == other.in_scratch;
}

/* `count` elements from element `first` on. */
static inline struct sl_data sl_slice(struct sl_data data, sl_count first, sl_count count)
{
    data.address += (uintptr_t)first * (uintptr_t)data.type->extent;
    data.count = count;
    return data;
}

/* A buffer with a block for each rank, described in one of MPI's three ways. */
struct sl_rank_blocks {
    /* Without `counts`, this is block 0, and the others follow it. */
    struct sl_data base;
    /* Without `types`, the displacements are in elements of the base's type. */
    const sl_count *counts, *displacements;
    struct sl_datatype *const *types;
};

static inline struct sl_data sl_block_for(const struct sl_rank_blocks *blocks, int rank)
{
    struct sl_data base = blocks->base;
    if (!blocks->counts)
        return sl_slice(base, rank * base.count, base.count);
    if (!blocks->types)
        return sl_slice(base, blocks->displacements[rank], blocks->counts[rank]);
    return (struct sl_data){.address = base.address + (uintptr_t)blocks->displacements[rank],
                            .count = blocks->counts[rank],
                            .type = blocks->counts[rank] > 0 ? blocks->types[rank] : SL_BYTE};
}

static inline sl_count sl_block_bytes(const struct sl_rank_blocks *blocks, int rank)
{
    return sl_data_bytes(sl_block_for(blocks, rank));
}

static inline bool sl_is_in_place(const struct sl_rank_blocks *blocks)
{
    return blocks->base.address == (uintptr_t)SL_IN_PLACE && !blocks->base.in_scratch;
}

#endif
