! Every rank runs every test, and a failed check ends the job.
module checks
  use mpi_f08
  implicit none
  private
  public :: rank, ranks, next, previous, check, check_error, random_below

  integer :: rank, ranks, next, previous

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print '(a, i0, 2a)', "rank ", rank, ": not so: ", what
    call MPI_Abort(MPI_COMM_WORLD, 1)
  end subroutine

  ! The code has this class, and its string contains `text`.
  subroutine check_error(code, class, text)
    integer, intent(in) :: code, class
    character(*), intent(in) :: text
    character(MPI_MAX_ERROR_STRING) :: message
    integer :: its_class, length
    call MPI_Error_class(code, its_class)
    call MPI_Error_string(code, message, length)
    call check(its_class == class .and. index(message, text) > 0, text // " in: " // trim(message))
    call check(length == len_trim(message), "an error string is padded")
  end subroutine

  ! The same numbers in every run, and on every rank.
  integer function random_below(limit)
    integer, intent(in) :: limit
    integer(8), save :: state = 1
    state = mod(state * 48271, 2147483647_8)
    random_below = int(mod(state, int(limit, 8)))
  end function

end module
