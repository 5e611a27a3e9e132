/* The constants that MPICH's ABI keeps in the library. Of each sentinel only the address counts. */
#include <mpi.h>

static int unweighted, weights_empty;
static MPI_Fint status_ignore[MPI_F_STATUS_SIZE], statuses_ignore[MPI_F_STATUS_SIZE];
static MPI_F08_status f08_status_ignore, f08_statuses_ignore;
static char all_handles;

int *const MPI_UNWEIGHTED = &unweighted;
int *const MPI_WEIGHTS_EMPTY = &weights_empty;
struct MPIR_T_pvar_handle_s *const MPI_T_PVAR_ALL_HANDLES = (MPI_T_pvar_handle)&all_handles;
MPI_Fint *MPI_F_STATUS_IGNORE = status_ignore;
MPI_Fint *MPI_F_STATUSES_IGNORE = statuses_ignore;
MPI_F08_status *MPI_F08_STATUS_IGNORE = &f08_status_ignore;
MPI_F08_status *MPI_F08_STATUSES_IGNORE = &f08_statuses_ignore;

/* MPI_DUP_FN and its kin. */
int MPIR_Dup_fn(MPI_Comm oldcomm, int keyval, void *extra_state, void *value_in, void *value_out,
                int *flag)
{
    (void)oldcomm;
    (void)keyval;
    (void)extra_state;
    *(void **)value_out = value_in;
    *flag = 1;
    return MPI_SUCCESS;
}
