#include "abi/buffers.h"

void abi_explain_address(const char *name, const void *address, sl_count bytes)
{
    if (address == MPI_IN_PLACE)
        sl_fail(SL_ERR_BUFFER, "%s is MPI_IN_PLACE, which is not allowed here", name);
    else if (address)
        sl_fail(SL_ERR_BUFFER, "%s is %p, which is not an address", name, address);
    else
        sl_fail(SL_ERR_BUFFER, "%s is NULL, but should hold %" PRId64 " bytes", name, bytes);
}

void abi_explain_overflow(const char *name, sl_count count, const struct sl_datatype *type)
{
    sl_fail(SL_ERR_COUNT, "a count of %" PRId64 ", at %" PRId64 " bytes each, is too much for %s",
            count, type->size, name);
}

static sl_status refuse_total(const char *name)
{
    return ABI_REFUSE(SL_ERR_COUNT, "the counts for %s add up to more than 64 bits hold", name);
}

/* Wraps around, because the result is only compared. */
static const void *element_at(const void *address, sl_count index, const struct sl_datatype *type)
{
    return sl_displace(address, (sl_count)((uint64_t)index * (uint64_t)type->extent));
}

/* Between two groups, or among neighbours, a rank has no block of its own, and any will do. */
static int own_block(int block_count, const struct sl_comm *comm)
{
    return comm->rank < block_count ? comm->rank : 0;
}

sl_status abi_bytes_in(const char *name, const void *address, sl_count bytes,
                       struct abi_buffer *ours)
{
    return abi_buffer_in(name, address, bytes, SL_BYTE, ours);
}

sl_status abi_blocks_in(const char *name, const void *address, sl_count count,
                        const struct sl_datatype *type, int block_count, const struct sl_comm *comm,
                        struct abi_buffer *ours)
{
    sl_count total;
    if (__builtin_mul_overflow(count, block_count, &total))
        return refuse_total(name);
    sl_status failure = abi_buffer_in(name, address, total, type, ours);
    ours->own_block = element_at(address, count * own_block(block_count, comm), type);
    return failure;
}

static sl_status total_in(const char *name, const void *address, const sl_count *counts,
                          const struct sl_datatype *type, int block_count, struct abi_buffer *ours)
{
    sl_count total = 0;
    for (int i = 0; i < block_count; i++)
        if (__builtin_add_overflow(total, counts[i], &total))
            return refuse_total(name);
    return abi_buffer_in(name, address, total, type, ours);
}

sl_status abi_shares_in(const char *name, const void *address, const sl_count *counts,
                        const struct sl_datatype *type, const struct sl_comm *comm,
                        struct abi_buffer *ours)
{
    return total_in(name, address, counts, type, comm->size, ours);
}

sl_status abi_share_in(const char *name, const void *address, const sl_count *counts,
                       const struct sl_datatype *type, struct abi_buffer input,
                       const struct sl_comm *comm, struct abi_buffer *ours)
{
    if (input.address == SL_IN_PLACE)
        return abi_shares_in(name, address, counts, type, comm, ours);
    return abi_buffer_in(name, address, counts[comm->rank], type, ours);
}

sl_status abi_placed_blocks_in(const char *name, const void *address, const sl_count *counts,
                               const sl_count *displacements, const struct sl_datatype *type,
                               int block_count, const struct sl_comm *comm, struct abi_buffer *ours)
{
    sl_status failure = total_in(name, address, counts, type, block_count, ours);
    int own = own_block(block_count, comm);
    if (block_count > 0 && counts[own] > 0)
        ours->first_block = ours->own_block = element_at(address, displacements[own], type);
    else
        ours->type = NULL;
    return failure;
}

sl_status abi_typed_blocks_in(const char *name, const void *address, const sl_count *counts,
                              const sl_count *displacements, struct sl_datatype *const *types,
                              int block_count, const struct sl_comm *comm, struct abi_buffer *ours)
{
    *ours = (struct abi_buffer){0};
    for (int i = 0; i < block_count; i++) {
        if (counts[i] == 0)
            continue;
        /* From MPI_BOTTOM, the displacements may be the addresses. */
        const void *start =
            address == MPI_IN_PLACE ? address : sl_displace(address, displacements[i]);
        struct abi_buffer block;
        sl_status failure = abi_buffer_in(name, start, counts[i], types[i], &block);
        if (failure)
            return failure;
        if (i == comm->rank)
            *ours = block;
    }
    ours->address = abi_is_sentinel(address) ? NULL : (void *)address;
    return SL_OK;
}

sl_status abi_attached_buffer_in(const char *name, void *address, sl_count bytes, void **ours)
{
    *ours = SL_BUFFER_AUTOMATIC;
    if (address == MPI_BUFFER_AUTOMATIC)
        return SL_OK;
    struct abi_buffer buffer = {0};
    sl_status failure = abi_bytes_in(name, address, bytes, &buffer);
    *ours = buffer.address;
    return failure;
}

void abi_detached_buffer_out(void *ours, void *place)
{
    *(void **)place = ours == SL_BUFFER_AUTOMATIC ? MPI_BUFFER_AUTOMATIC : ours;
}
