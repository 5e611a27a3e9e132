/* Arguments that are buffers. Their counts and datatypes have been checked.
 *
 * A buffer that holds data has a size that fits in 64 bits, and is no sentinel. It may be NULL,
 * which is MPI_BOTTOM, only if its datatype places the data somewhere else. */
#ifndef SL_ABI_BUFFERS_H
#define SL_ABI_BUFFERS_H
#include "abi/values.h"
#include "mpi/comm/topology.h"

struct abi_buffer {
    void *address;
    /* The rest is for abi_require_apart. */
    const void *first_block;
    const void *own_block; /* The one that this rank sends to itself or gets from itself. */
    const struct sl_datatype *type; /* Of those blocks, or NULL if they are empty. */
};

/* NULL, and the sentinels of both ABIs. */
ABI_INLINE bool abi_is_sentinel(const void *address)
{
    return (uintptr_t)address + 2 <= 4;
}

SL_COLD void abi_explain_address(const char *name, const void *address, sl_count bytes);
SL_COLD void abi_explain_overflow(const char *name, sl_count count, const struct sl_datatype *type);

ABI_INLINE sl_status abi_buffer_in(const char *name, const void *address, sl_count count,
                                   const struct sl_datatype *type, struct abi_buffer *ours)
{
    sl_count bytes;
    if (SL_UNLIKELY(__builtin_mul_overflow(count, type->size, &bytes))) {
        abi_explain_overflow(name, count, type);
        return SL_ERR_COUNT;
    }
    if (SL_UNLIKELY(abi_is_sentinel(address))) {
        if (bytes > 0 && (address || type->true_lb == 0)) {
            abi_explain_address(name, address, bytes);
            return SL_ERR_BUFFER;
        }
        address = NULL;
    }
    *ours = (struct abi_buffer){(void *)address, address, address, bytes > 0 ? type : NULL};
    return SL_OK;
}

sl_status abi_bytes_in(const char *name, const void *address, sl_count bytes,
                       struct abi_buffer *ours);

/* These hold a block for each of `block_count` ranks: of one size, or each with its own count and
 * displacement, or with its own type too and a displacement in bytes. */
sl_status abi_blocks_in(const char *name, const void *address, sl_count count,
                        const struct sl_datatype *type, int block_count, const struct sl_comm *comm,
                        struct abi_buffer *ours);
sl_status abi_placed_blocks_in(const char *name, const void *address, const sl_count *counts,
                               const sl_count *displacements, const struct sl_datatype *type,
                               int block_count, const struct sl_comm *comm,
                               struct abi_buffer *ours);
sl_status abi_typed_blocks_in(const char *name, const void *address, const sl_count *counts,
                              const sl_count *displacements, struct sl_datatype *const *types,
                              int block_count, const struct sl_comm *comm, struct abi_buffer *ours);

/* The input of MPI_Reduce_scatter: every rank's share, back to back. */
sl_status abi_shares_in(const char *name, const void *address, const sl_count *counts,
                        const struct sl_datatype *type, const struct sl_comm *comm,
                        struct abi_buffer *ours);

/* Its output: this rank's share, or all of them if the input is in place. */
sl_status abi_share_in(const char *name, const void *address, const sl_count *counts,
                       const struct sl_datatype *type, struct abi_buffer input,
                       const struct sl_comm *comm, struct abi_buffer *ours);

/* Refuses only a certain overlap: buffers with one address may interleave by their types. */
ABI_INLINE sl_status abi_require_apart(const char *name, struct abi_buffer output,
                                       struct abi_buffer input)
{
    bool meet = output.first_block == input.first_block || output.own_block == input.own_block;
    if (SL_UNLIKELY(meet) && output.type && output.type == input.type)
        return ABI_REFUSE(SL_ERR_BUFFER,
                          "%s is %p and overlaps the input, which is not MPI_IN_PLACE", name,
                          output.address);
    return SL_OK;
}

/* The buffer for buffered sends, which may be MPI_BUFFER_AUTOMATIC. */
sl_status abi_attached_buffer_in(const char *name, void *address, sl_count bytes, void **ours);
void abi_detached_buffer_out(void *ours, void *place);

#endif
