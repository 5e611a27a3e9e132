#include "abi/mpich/extras.h"

#include "abi/values.h"

#include <string.h>

_Static_assert(sizeof(MPI_Status) == MPI_F_STATUS_SIZE * sizeof(MPI_Fint) &&
                   sizeof(MPI_Status) == sizeof(MPI_F08_status),
               "a status is converted by copying");

sl_status abi_require_fortran_status(const char *name, const void *status)
{
    if (status == MPI_F_STATUS_IGNORE || status == MPI_F_STATUSES_IGNORE ||
        status == MPI_F08_STATUS_IGNORE || status == MPI_F08_STATUSES_IGNORE)
        return ABI_REFUSE(SL_ERR_ARG, "%s is Fortran's MPI_STATUS_IGNORE", name);
    return abi_require_pointer(name, status);
}

sl_status abi_copy_status(const void *from, void *to)
{
    memmove(to, from, sizeof(MPI_Status));
    return SL_OK;
}

sl_status abi_type_extent(const struct sl_datatype *type, sl_count *extent)
{
    *extent = type->extent;
    return SL_OK;
}

sl_status abi_type_lb(const struct sl_datatype *type, sl_count *lb)
{
    *lb = type->lb;
    return SL_OK;
}

sl_status abi_type_ub(const struct sl_datatype *type, sl_count *ub)
{
    *ub = type->lb + type->extent;
    return SL_OK;
}
