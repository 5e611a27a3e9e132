! Strings, logicals, indices and statuses, through the module mpi.
module values
  use mpi
  use checks
  implicit none
  private
  public :: test_values, report_arguments

contains

  subroutine test_values()
    call test_info_strings()
    call test_names()
    call test_logicals()
    call test_indices()
    call test_memory()
    call test_spawning()
  end subroutine

  subroutine test_info_strings()
    character(8) :: value
    integer :: info, length, ierror
    logical :: found

    call MPI_Info_create(info, ierror)
    call MPI_Info_set(info, "  key  ", " a b c  ", ierror)
    value = repeat("x", 8)
    call MPI_Info_get(info, "other", 8, value, found, ierror)
    call check(.not. found .and. value == "xxxxxxxx", "a missing key stores nothing")
    call MPI_Info_get(info, "key", huge(0), value, found, ierror)
    call check(found .and. value == "a b c", "blanks go from both ends")
    call MPI_Info_get(info, "key", 8, value(1:3), found, ierror)
    call check(value == "a b c", "nothing is stored past a short variable")

    length = 0
    value = "kept"
    call MPI_Info_get_string(info, "key", length, value, found, ierror)
    call check(length == 5 .and. value == "kept", "a length of 0 only asks for the length")
    length = 3
    call MPI_Info_get_string(info, "key", length, value, found, ierror)
    call check(length == 5 .and. value == "a b", "a length counts no NUL")
    call MPI_Info_free(info, ierror)
  end subroutine

  subroutine test_names()
    character(MPI_MAX_OBJECT_NAME) :: name
    integer :: length, ierror

    call MPI_Comm_set_name(MPI_COMM_SELF, "  alone  ", ierror)
    call MPI_Comm_get_name(MPI_COMM_SELF, name, length, ierror)
    call check(name == "  alone" .and. length == 7, "a name keeps its leading blanks")
    call MPI_Comm_set_name(MPI_COMM_SELF, repeat("n", len(name)), ierror)
    call MPI_Comm_get_name(comm=MPI_COMM_SELF, comm_name=name, resultlen=length, ierror=ierror)
    call check(name == repeat("n", len(name)), "the longest name fits")
  end subroutine

  subroutine test_logicals()
    integer :: grid, sizes(2), place(2), ierror
    logical :: periods(2)

    call MPI_Cart_create(MPI_COMM_WORLD, 2, [ranks, 1], [.false., .true.], .false., grid, ierror)
    call MPI_Cart_get(grid, 2, sizes, periods, place, ierror)
    call check(all(transfer(periods, [0]) == transfer([.false., .true.], [0])), "periods")
    call MPI_Comm_free(grid, ierror)
  end subroutine

  subroutine test_indices()
    integer :: requests(3), indices(3), statuses(MPI_STATUS_SIZE, 3), which, count, ierror
    integer, asynchronous :: got
    type(MPI_Status) :: status

    requests = MPI_REQUEST_NULL
    call MPI_Waitany(3, requests, index=which, status=MPI_STATUS_IGNORE, ierror=ierror)
    call check(which == MPI_UNDEFINED, "no index stays undefined")
    call MPI_Ibarrier(MPI_COMM_SELF, requests(1), ierror)
    call MPI_Waitany(3, requests, which, MPI_STATUS_IGNORE, ierror)
    call check(which == 1, "an index counts from 1")

    call MPI_Irecv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, requests(3), &
                   ierror)
    call PMPI_Send(rank, 1, MPI_INTEGER, next, 12, MPI_COMM_WORLD, ierror)
    call MPI_Waitsome(3, requests, count, indices, statuses, ierror)
    call check(count == 1 .and. indices(1) == 3 .and. got == previous, "indices count from 1")
    call check(all(statuses([MPI_SOURCE, MPI_TAG], 1) == [previous, 12]), "a status's subscripts")
    call MPI_Status_f2f08(statuses(:, 1), status, ierror)
    call check(status%MPI_SOURCE == previous .and. status%MPI_TAG == 12, "a status's components")
  end subroutine

  subroutine test_memory()
    use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
    type(c_ptr) :: base
    real(8), pointer :: numbers(:)
    integer(MPI_ADDRESS_KIND) :: address, attribute
    integer :: window, bytes, ierror
    logical :: found

    call MPI_Win_allocate(80_8, 8, MPI_INFO_NULL, MPI_COMM_SELF, base, window, ierror)
    call c_f_pointer(base, numbers, [10])
    call MPI_Get_address(numbers, address, ierror)
    call MPI_Win_get_attr(window, MPI_WIN_BASE, attribute, found, ierror)
    call check(attribute == address, "MPI_WIN_BASE")
    call MPI_Win_get_attr(window, MPI_WIN_SIZE, attribute, found, ierror)
    call check(attribute == 80, "MPI_WIN_SIZE")
    call MPI_Sizeof(numbers, bytes, ierror)
    call MPI_Win_get_attr(window, MPI_WIN_DISP_UNIT, attribute, found, ierror)
    call check(attribute == 8 .and. bytes == 8, "MPI_WIN_DISP_UNIT")
    call MPI_Win_free(window, ierror)
  end subroutine

  subroutine test_spawning()
    character(1000) :: commands(2)
    character(8) :: arguments(2, 3)
    integer :: children, ierror

    call get_command_argument(0, commands(1))
    commands(2) = commands(1)
    arguments(1, :) = [character(8) :: " a b", "c", ""]
    arguments(2, :) = [character(8) :: "d", "", "unread"]
    call MPI_Comm_spawn_multiple(2, commands, arguments, [1, 1], [MPI_INFO_NULL, MPI_INFO_NULL], &
                                 0, MPI_COMM_WORLD, children, MPI_ERRCODES_IGNORE, ierror)
    call expect_arguments(children, ["<a b><c>", "<d>     "])
    call MPI_Comm_spawn(commands(1), MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, children, &
                        MPI_ERRCODES_IGNORE, ierror)
    call expect_arguments(children, [" "])
  end subroutine

  subroutine expect_arguments(children, expected)
    integer, intent(inout) :: children
    character(*), intent(in) :: expected(:)
    character(40) :: got(size(expected))
    integer :: ierror

    call MPI_Allgather("", 0, MPI_CHARACTER, got, 40, MPI_CHARACTER, children, ierror)
    call check(all(got == expected), "a child's arguments: " // got(1))
    call MPI_Comm_disconnect(children, ierror)
  end subroutine

  subroutine report_arguments(parent)
    integer, intent(inout) :: parent
    character(40) :: joined, argument
    integer :: i, ierror

    joined = ""
    do i = 1, command_argument_count()
      call get_command_argument(i, argument)
      joined = trim(joined) // "<" // trim(argument) // ">"
    end do
    call MPI_Allgather(joined, 40, MPI_CHARACTER, argument, 0, MPI_CHARACTER, parent, ierror)
    call MPI_Comm_disconnect(parent, ierror)
  end subroutine

end module
