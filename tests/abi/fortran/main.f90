program main
  use mpi_f08
  use callbacks
  use checks
  use sections
  use values
  implicit none
  type(MPI_Comm) :: parent

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  next = mod(rank + 1, ranks)
  previous = mod(rank + ranks - 1, ranks)
  call MPI_Comm_get_parent(parent)
  if (parent == MPI_COMM_NULL) then
    call test_legacy()
    call test_values()
    call test_callbacks()
    call test_sections()
  else
    call report_arguments(parent%MPI_VAL)
  end if
  call MPI_Finalize()
end program
