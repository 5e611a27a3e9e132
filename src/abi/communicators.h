/* Arguments of the calls that make communicators and topologies. */
#ifndef SL_ABI_COMMUNICATORS_H
#define SL_ABI_COMMUNICATORS_H
#include "abi/values.h"
#include "constants.h"
#include "mpi/construct/split_type.h"
#include "mpi/topology/dist_graph.h"

#include <string.h>

static inline sl_status abi_split_type_in(const char *name, int type, enum sl_split_type *ours)
{
    static const struct abi_constant types[] = ABI_FAMILY(ABI_EACH_SPLIT_TYPE);
    int found = type == MPI_UNDEFINED ? SL_SPLIT_NOWHERE : abi_constant_in(types, type);
    if (found == ABI_NO_CONSTANT)
        return ABI_REFUSE(SL_ERR_ARG, "%s is %d, not MPI_UNDEFINED or an MPI_COMM_TYPE_ constant",
                          name, type);
    *ours = (enum sl_split_type)found;
    return SL_OK;
}

static inline sl_status abi_require_string_tag(const char *name, const char *tag)
{
    if (strnlen(tag, MPI_MAX_STRINGTAG_LEN + 1) <= MPI_MAX_STRINGTAG_LEN)
        return SL_OK;
    return ABI_REFUSE(SL_ERR_ARG, "%s is longer than MPI_MAX_STRINGTAG_LEN, which is %d", name,
                      MPI_MAX_STRINGTAG_LEN);
}

static inline int abi_topology_kind_out(enum sl_topology_kind kind)
{
    static const struct abi_constant kinds[] = ABI_FAMILY(ABI_EACH_TOPOLOGY);
    return kind == SL_NO_TOPOLOGY ? MPI_UNDEFINED : abi_constant_out(kinds, (int)kind);
}

static inline sl_status abi_require_member(const char *name, int rank, const struct sl_comm *comm)
{
    if (abi_is_member(rank, comm))
        return SL_OK;
    abi_explain_rank(name, rank, comm);
    return SL_ERR_RANK;
}

/* For an array that is read or written. */
static inline int *abi_weights_in(const int *weights)
{
    return weights == MPI_UNWEIGHTED      ? SL_UNWEIGHTED
           : weights == MPI_WEIGHTS_EMPTY ? NULL
                                          : (int *)weights;
}

/* For an output that is MPI_COMM_NULL if the call fails. */
static inline sl_status abi_clear_comm(MPI_Comm *comm)
{
    *comm = MPI_COMM_NULL;
    return SL_OK;
}

#endif
