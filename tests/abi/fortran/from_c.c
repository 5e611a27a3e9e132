/* The part in C of a program that mixes languages. Fortran calls these. */
#include <mpi.h>

int c_knows_ignored_(const MPI_Fint *status, const MPI_Fint *statuses);
int c_keyval(void);
MPI_Aint c_read_integer(MPI_Fint comm, int keyval);
MPI_Aint c_set_address(MPI_Fint comm, int keyval);
void c_wait(MPI_Fint *request);
int c_barrier_count(void);

static int barrier_count;

int c_knows_ignored_(const MPI_Fint *status, const MPI_Fint *statuses)
{
    return status == MPI_F_STATUS_IGNORE && statuses == MPI_F_STATUSES_IGNORE;
}

int c_keyval(void)
{
    int keyval;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &keyval, NULL);
    return keyval;
}

MPI_Aint c_read_integer(MPI_Fint comm, int keyval)
{
    MPI_Aint *value;
    int found;
    MPI_Comm_get_attr(MPI_Comm_f2c(comm), keyval, &value, &found);
    return found ? *value : -1;
}

MPI_Aint c_set_address(MPI_Fint comm, int keyval)
{
    static MPI_Aint target = 99;
    MPI_Comm_set_attr(MPI_Comm_f2c(comm), keyval, &target);
    return (MPI_Aint)&target;
}

void c_wait(MPI_Fint *request)
{
    MPI_Request in_c = MPI_Request_f2c(*request);
    MPI_Wait(&in_c, MPI_STATUS_IGNORE);
    *request = MPI_Request_c2f(in_c);
}

/* As a profiler would. */
int MPI_Barrier(MPI_Comm comm)
{
    barrier_count++;
    return PMPI_Barrier(comm);
}

int c_barrier_count(void)
{
    return barrier_count;
}
