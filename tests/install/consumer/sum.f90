! A user's program. It prints the sum of the ranks and the library.
program sum_of_ranks
    use mpi_f08
    implicit none
    character(len=MPI_MAX_LIBRARY_VERSION_STRING) :: library
    integer :: rank, total, length, abi, abi_minor

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Allreduce(rank, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call MPI_Get_library_version(library, length)
    call MPI_Abi_get_version(abi, abi_minor)
    if (rank == 0) print '(i0, " from ", a6, ", ABI ", i0)', total, library, abi
    call MPI_Finalize()
end program
