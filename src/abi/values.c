#include "abi/values.h"

#include "constants.h"

#include <assert.h>

const struct abi_constant abi_comparison_constants[] = ABI_FAMILY(ABI_EACH_COMPARISON);
const struct abi_constant abi_distribution_constants[] = ABI_FAMILY(ABI_EACH_DISTRIBUTION);
const struct abi_constant abi_error_class_constants[] = ABI_FAMILY(ABI_EACH_ERROR_CLASS);
const struct abi_constant abi_thread_level_constants[] = ABI_FAMILY(ABI_EACH_THREAD_LEVEL);
static const struct abi_constant orders[] = ABI_FAMILY(ABI_EACH_ORDER);

void abi_explain_rank(const char *name, int rank, const struct sl_comm *comm)
{
    const char *meaning = rank == MPI_ANY_SOURCE  ? " (MPI_ANY_SOURCE)"
                          : rank == MPI_PROC_NULL ? " (MPI_PROC_NULL)"
                          : rank == MPI_UNDEFINED ? " (MPI_UNDEFINED)"
                                                  : "";
    sl_fail(SL_ERR_RANK, "%s is %d%s, but the communicator's ranks are 0 to %d", name, rank,
            meaning, comm->remote_size - 1);
}

int abi_constant_out(const struct abi_constant *family, int ours)
{
    for (; family->ours != ours; family++)
        assert(family->ours != ABI_NO_CONSTANT);
    return family->number;
}

sl_status abi_order_in(const char *name, int order, enum sl_order *ours)
{
    int found = abi_constant_in(orders, order);
    if (found == ABI_NO_CONSTANT)
        return ABI_REFUSE(SL_ERR_ARG, "%s is %d, not MPI_ORDER_C or MPI_ORDER_FORTRAN", name,
                          order);
    *ours = (enum sl_order)found;
    return SL_OK;
}

sl_status abi_type_class_in(const char *name, int class, enum sl_type_class *ours)
{
    static const struct abi_constant classes[] = ABI_FAMILY(ABI_EACH_TYPE_CLASS);
    int found = abi_constant_in(classes, class);
    if (found == ABI_NO_CONSTANT)
        return ABI_REFUSE(SL_ERR_ARG, "%s is %d, which is not a class of types", name, class);
    *ours = (enum sl_type_class)found;
    return SL_OK;
}

sl_status abi_thread_level_in(const char *name, int level, enum sl_thread_level *ours)
{
    int found = abi_constant_in(abi_thread_level_constants, level);
    if (found == ABI_NO_CONSTANT)
        return ABI_REFUSE(SL_ERR_ARG, "%s is %d, which is not a thread level", name, level);
    *ours = (enum sl_thread_level)found;
    return SL_OK;
}
