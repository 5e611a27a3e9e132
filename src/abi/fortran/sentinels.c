#include "abi/fortran/sentinels.h"

/* The linker takes a definition in .data in place of a common block, so the shared objects that are
 * linked with this library get no copies of their own. It is as aligned as gfortran may make such a
 * block, or the linker would warn. */
#define BLOCK __attribute__((section(".data"), aligned(32)))

BLOCK struct fortran_private_1 mpipriv1_;
BLOCK struct fortran_private_2 mpipriv2_;
BLOCK struct fortran_private_c mpiprivc_;
BLOCK int fortran_unweighted, fortran_weights_empty, fortran_buffer_automatic;

BLOCK int MPIR_F08_MPI_BOTTOM, MPIR_F08_MPI_IN_PLACE;
BLOCK MPI_F08_status MPIR_F08_MPI_STATUS_IGNORE_OBJ, MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
BLOCK int f08_buffer_automatic, f08_errcodes_ignore, f08_unweighted, f08_weights_empty;
BLOCK char f08_argv_null, f08_argvs_null;

__attribute__((constructor)) static void show_ignored_statuses_to_c(void)
{
    MPI_F_STATUS_IGNORE = mpipriv1_.status_ignore;
    MPI_F_STATUSES_IGNORE = mpipriv2_.statuses_ignore;
    MPI_F08_STATUS_IGNORE = &MPIR_F08_MPI_STATUS_IGNORE_OBJ;
    MPI_F08_STATUSES_IGNORE = &MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
}

void *fortran_buffer(void *buffer)
{
    if (buffer == &mpipriv1_.in_place || buffer == &MPIR_F08_MPI_IN_PLACE)
        return MPI_IN_PLACE;
    if (buffer == &mpipriv1_.bottom || buffer == &MPIR_F08_MPI_BOTTOM)
        return MPI_BOTTOM;
    if (buffer == &fortran_buffer_automatic || buffer == &f08_buffer_automatic)
        return MPI_BUFFER_AUTOMATIC;
    return buffer;
}

/* C's two are the same, and programs confuse Fortran's. */
MPI_Status *fortran_status(void *status)
{
    bool is_ignored = status == mpipriv1_.status_ignore || status == mpipriv2_.statuses_ignore ||
                      status == &MPIR_F08_MPI_STATUS_IGNORE_OBJ ||
                      status == &MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
    return is_ignored ? MPI_STATUS_IGNORE : status;
}

int *fortran_weights(int *weights)
{
    if (weights == &fortran_unweighted || weights == &f08_unweighted)
        return MPI_UNWEIGHTED;
    if (weights == &fortran_weights_empty || weights == &f08_weights_empty)
        return MPI_WEIGHTS_EMPTY;
    return weights;
}

int *fortran_error_codes(int *codes)
{
    bool is_ignored = codes == &mpipriv2_.errcodes_ignore || codes == &f08_errcodes_ignore;
    return is_ignored ? MPI_ERRCODES_IGNORE : codes;
}

void *fortran_detached(void *buffer)
{
    return buffer == MPI_BUFFER_AUTOMATIC ? &f08_buffer_automatic : buffer;
}

bool fortran_is_no_arguments(const char *arguments)
{
    return arguments == &mpiprivc_.argv_null || arguments == &mpiprivc_.argvs_null ||
           arguments == &f08_argv_null || arguments == &f08_argvs_null;
}
