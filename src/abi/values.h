/* Arguments that are plain values: pointers, numbers, ranks, tags and named constants. */
#ifndef SL_ABI_VALUES_H
#define SL_ABI_VALUES_H
#include "abi/errors.h"
#include "abi/inline.h"
#include "mpi/comm/comm.h"
#include "mpi/datatype/type_calls.h"
#include "mpi/phase/phase.h"

#include <inttypes.h>

_Static_assert(MPI_UNDEFINED == SL_UNDEFINED, "ranks, indices and colours need no conversion");
_Static_assert(sizeof(MPI_Aint) == sizeof(sl_count), "arrays of addresses need no conversion");

SL_COLD void abi_explain_rank(const char *name, int rank, const struct sl_comm *comm);

ABI_INLINE sl_status abi_require_pointer(const char *name, const void *pointer)
{
    return SL_LIKELY(pointer) ? SL_OK : ABI_REFUSE(SL_ERR_ARG, "%s is NULL", name);
}

ABI_INLINE sl_status abi_require_not_negative(const char *name, sl_count value, sl_status class)
{
    if (SL_LIKELY(value >= 0))
        return SL_OK;
    return ABI_REFUSE(class, "%s is %" PRId64 ", which is negative", name, value);
}

static inline sl_status abi_position_in(const char *name, sl_count position, sl_count *ours)
{
    *ours = position;
    return abi_require_not_negative(name, position, SL_ERR_ARG);
}

/* For an output of this many bytes. */
static inline sl_count abi_count_out(sl_count count, size_t bytes)
{
    return bytes == sizeof(int) && count > INT32_MAX ? MPI_UNDEFINED : count;
}

ABI_INLINE bool abi_is_member(int rank, const struct sl_comm *comm)
{
    return SL_LIKELY((unsigned)rank < (unsigned)comm->remote_size);
}

ABI_INLINE sl_status abi_root_in(const char *name, int root, const struct sl_comm *comm, int *ours)
{
    *ours = root;
    if (abi_is_member(root, comm))
        return SL_OK;
    *ours = root == MPI_ROOT ? SL_ROOT : SL_PROC_NULL;
    if (sl_comm_is_inter(comm) && (root == MPI_ROOT || root == MPI_PROC_NULL))
        return SL_OK;
    abi_explain_rank(name, root, comm);
    return SL_ERR_ROOT;
}

ABI_INLINE bool abi_is_root(int root, const struct sl_comm *comm)
{
    return root == (sl_comm_is_inter(comm) ? SL_ROOT : comm->rank);
}

/* Whether a rooted collective uses this rank's buffer for its own part of the data. */
ABI_INLINE bool abi_has_own_part(const void *buffer, int root, const struct sl_comm *comm)
{
    return sl_comm_is_inter(comm) ? root >= 0 : buffer != MPI_IN_PLACE || comm->rank != root;
}

ABI_INLINE sl_status abi_dest_in(const char *name, int rank, const struct sl_comm *comm, int *ours)
{
    *ours = rank;
    if (abi_is_member(rank, comm))
        return SL_OK;
    *ours = SL_PROC_NULL;
    if (rank == MPI_PROC_NULL)
        return SL_OK;
    abi_explain_rank(name, rank, comm);
    return SL_ERR_RANK;
}

ABI_INLINE sl_status abi_source_in(const char *name, int rank, const struct sl_comm *comm,
                                   int *ours)
{
    if (abi_is_member(rank, comm) || rank != MPI_ANY_SOURCE)
        return abi_dest_in(name, rank, comm, ours);
    *ours = SL_ANY_SOURCE;
    return SL_OK;
}

ABI_INLINE int abi_rank_out(int rank)
{
    if (SL_LIKELY(rank >= 0))
        return rank;
    return rank == SL_PROC_NULL ? MPI_PROC_NULL : rank == SL_ANY_SOURCE ? MPI_ANY_SOURCE : rank;
}

ABI_INLINE sl_status abi_any_tag_in(const char *name, int tag, int *ours)
{
    *ours = tag;
    if (SL_LIKELY(tag >= 0) || tag != MPI_ANY_TAG)
        return abi_require_not_negative(name, tag, SL_ERR_TAG);
    *ours = SL_ANY_TAG;
    return SL_OK;
}

/* A family of named constants is an array of these, which ends with ABI_NO_CONSTANT for `ours`. */
struct abi_constant {
    int number;
    int ours;
};
enum { ABI_NO_CONSTANT = -1 };

#define ABI_CONSTANT(number, ours) {(int)(number), (ours)},
#define ABI_FAMILY(each)            \
    {                               \
        each(ABI_CONSTANT)          \
        {                           \
            .ours = ABI_NO_CONSTANT \
        }                           \
    }

extern const struct abi_constant abi_comparison_constants[], abi_distribution_constants[],
    abi_error_class_constants[], abi_thread_level_constants[];

/* Ours, or ABI_NO_CONSTANT. */
ABI_INLINE int abi_constant_in(const struct abi_constant *family, int number)
{
    while (family->number != number && family->ours != ABI_NO_CONSTANT)
        family++;
    return family->ours;
}

int abi_constant_out(const struct abi_constant *family, int ours);

sl_status abi_order_in(const char *name, int order, enum sl_order *ours);
sl_status abi_type_class_in(const char *name, int class, enum sl_type_class *ours);
sl_status abi_thread_level_in(const char *name, int level, enum sl_thread_level *ours);

#endif
