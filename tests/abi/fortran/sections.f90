! Array sections with gaps as the buffers of mpi_f08. Each must act as a contiguous copy of it does.
module sections
  use mpi_f08
  use checks
  implicit none
  private
  public :: test_sections

  integer, parameter :: side = 6

  interface
    subroutine c_wait(request) bind(C)
      import
      type(MPI_Request) :: request
    end subroutine
  end interface

contains

  subroutine test_sections()
    integer :: round
    do round = 1, 300
      call test_random_section()
    end do
    call test_other_elements()
    call test_persistent_messages()
    call test_one_sided()
    call test_blocking_collectives()
    call test_unused_buffers()
    call test_nonblocking_collectives()
    call test_large_counts()
    call test_refusals()
  end subroutine

  function numbered(count, first)
    integer, intent(in) :: count, first
    integer :: numbered(count), i
    numbered = [(first + i, i = 0, count - 1)]
  end function

  ! The start, end and step of a subscript, which may run backwards.
  function random_triplet() result(triplet)
    integer :: triplet(3)
    triplet = [1, side, 1]
    if (random_below(3) == 0) return
    triplet(1) = 1 + random_below(side)
    triplet(2) = 1 + random_below(side)
    triplet(3) = sign(1 + random_below(2), triplet(2) - triplet(1))
  end function

  ! It spans `span` integers.
  type(MPI_Datatype) function random_type(span) result(made)
    integer, intent(out) :: span
    integer(MPI_ADDRESS_KIND) :: lower, extent
    select case (random_below(5))
    case (0)
      call MPI_Type_dup(MPI_INTEGER, made)
    case (1)
      call MPI_Type_dup(MPI_2INTEGER, made)
    case (2)
      call MPI_Type_dup(MPI_INTEGER8, made)
    case (3)
      call MPI_Type_vector(2, 2, 3, MPI_INTEGER, made)
    case default
      call MPI_Type_indexed(2, [1, 2], [3, 0], MPI_INTEGER, made)
    end select
    call MPI_Type_commit(made)
    call MPI_Type_get_extent(made, lower, extent)
    span = int(extent / 4)
  end function

  subroutine test_random_section()
    integer, dimension(side, side, side) :: from, to, expected
    integer :: i(3), j(3), k(3)
    i = random_triplet()
    j = random_triplet()
    k = random_triplet()
    from = reshape(numbered(side**3, 1), shape(from))
    to = -from
    expected = to
    call move_both_ways(from(i(1):i(2):i(3), j(1):j(2):j(3), k(1):k(2):k(3)), &
                        to(i(1):i(2):i(3), j(1):j(2):j(3), k(1):k(2):k(3)), &
                        expected(i(1):i(2):i(3), j(1):j(2):j(3), k(1):k(2):k(3)))
    call check(all(to == expected), "a section receives as its copy does")
  end subroutine

  ! From a section into a plain buffer and on into another, and the same with copies of both.
  subroutine move_both_ways(from, to, expected)
    integer, dimension(:, :, :), asynchronous :: from, to, expected
    integer, dimension(size(from)), asynchronous :: packed, copy, copy_packed
    type(MPI_Datatype) :: datatype
    type(MPI_Request) :: request
    type(MPI_Status) :: status
    integer :: span, count, got

    datatype = random_type(span)
    count = size(from) / span
    if (random_below(2) == 0) count = random_below(count + 1)
    packed = 0
    copy_packed = 0
    copy = pack(from, .true.)
    call to_self(from, count, datatype, packed, size(packed), MPI_INTEGER)
    call to_self(copy, count, datatype, copy_packed, size(packed), MPI_INTEGER)
    call check(all(packed == copy_packed), "a section sends as its copy does")

    call MPI_Irecv(to, count, datatype, 0, 0, MPI_COMM_SELF, request)
    call MPI_Send(packed, count, datatype, 0, 0, MPI_COMM_SELF)
    call MPI_Wait(request, status)
    call MPI_Get_count(status, datatype, got)
    call check(got == count, "a status counts the program's own datatype")
    copy = pack(expected, .true.)
    call to_self(packed, count, datatype, copy, count, datatype)
    expected = reshape(copy, shape(expected))
    call MPI_Type_free(datatype)
  end subroutine

  subroutine to_self(from, from_count, from_type, to, to_count, to_type)
    type(*) :: from(..), to(..)
    integer, intent(in) :: from_count, to_count
    type(MPI_Datatype), intent(in) :: from_type, to_type
    call MPI_Sendrecv(from, from_count, from_type, 0, 0, to, to_count, to_type, 0, 0, &
                      MPI_COMM_SELF, MPI_STATUS_IGNORE)
  end subroutine

  subroutine test_other_elements()
    type :: particle
      real(8) :: mass
      integer :: id
    end type
    type(particle), target :: particles(3)
    integer, pointer :: ids(:)
    character(2) :: words(4)
    complex :: numbers(3)

    particles = particle(0.5, 0)
    ids => particles%id
    call MPI_Sendrecv([7, 8, 9], 3, MPI_INTEGER, 0, 0, ids, 3, MPI_INTEGER, 0, 0, MPI_COMM_SELF, &
                      MPI_STATUS_IGNORE)
    call check(all(particles%id == [7, 8, 9] .and. particles%mass == 0.5), "a component")
    words = ".."
    call MPI_Sendrecv("abc", 3, MPI_CHARACTER, 0, 0, words(::2), 4, MPI_CHARACTER, 0, 0, &
                      MPI_COMM_SELF, MPI_STATUS_IGNORE)
    call check(all(words == ["ab", "..", "c.", ".."]), "strings")
    numbers = 0
    call to_self([1., 2., 3., 4.], 4, MPI_REAL, numbers(3:1:-2), 4, MPI_REAL)
    call check(all(numbers == [(3., 4.), (0., 0.), (1., 2.)]), "complex numbers as reals")
  end subroutine

  subroutine test_persistent_messages()
    integer, parameter :: long = 30000
    integer, allocatable, asynchronous :: rows(:, :)
    type(MPI_Request) :: requests(2)
    integer :: round

    allocate (rows(3, long), source=0)
    call MPI_Recv_init(rows(1, :), long, MPI_INTEGER, previous, 0, MPI_COMM_WORLD, requests(1))
    call MPI_Send_init(rows(3, :), int(long, MPI_COUNT_KIND), MPI_INTEGER, next, 0, &
                       MPI_COMM_WORLD, requests(2))
    do round = 1, 2
      rows(3, :) = numbered(long, round * rank)
      call MPI_Startall(2, requests)
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
      call check(all(rows(1, :) == numbered(long, round * previous) .and. rows(2, :) == 0), "rows")
    end do
    call MPI_Request_free(requests(1))
    call MPI_Request_free(requests(2))
  end subroutine

  subroutine test_one_sided()
    integer, asynchronous :: exposed(3), local(6)
    type(MPI_Win) :: window

    exposed = 10 * rank
    local = [1, 0, 2, 0, 3, 0]
    call MPI_Win_create(exposed, 12_8, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window)
    call MPI_Win_fence(0, window)
    call MPI_Get_accumulate(local(1::2), 3, MPI_INTEGER, local(2::2), 3, MPI_INTEGER, next, 0_8, &
                            3, MPI_INTEGER, MPI_SUM, window)
    call MPI_Win_fence(0, window)
    call check(all(exposed == 10 * rank + [1, 2, 3] .and. local(2::2) == 10 * next), "one-sided")
    call MPI_Win_free(window)
  end subroutine

  subroutine test_blocking_collectives()
    integer :: table(2, ranks), position
    integer, asynchronous :: wide(2, 3)
    type(MPI_Request) :: request

    wide = 0
    if (rank == 0) call MPI_Irecv(wide(1, 3), 1, MPI_INTEGER, ranks - 1, 0, MPI_COMM_WORLD, request)
    call MPI_Barrier(MPI_COMM_WORLD)
    if (rank == ranks - 1) call MPI_Ssend(99, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD)
    call MPI_Bcast(wide(1, :), 2, MPI_INTEGER, ranks - 1, MPI_COMM_WORLD)
    if (rank == 0) call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(rank /= 0 .or. wide(1, 3) == 99, "a receive lands beyond a collective's count")

    table(1, :) = numbered(ranks, 10 * rank)
    call MPI_Alltoall(table(1, :), 1, MPI_INTEGER, table(2, :), 1, MPI_INTEGER, MPI_COMM_WORLD)
    call check(all(table(2, :) == 10 * numbered(ranks, 0) + rank), "MPI_Alltoall")
    call MPI_Allreduce(MPI_IN_PLACE, table(1, :), ranks, MPI_INTEGER, MPI_MIN, MPI_COMM_WORLD)
    call check(all(table(1, :) == numbered(ranks, 0)), "MPI_Allreduce in place")
    position = 4
    call MPI_Pack(-1, 1, MPI_INTEGER, table(1, :), 4 * ranks, position, MPI_COMM_WORLD)
    call check(all(table(1, :2) == [0, -1]), "MPI_Pack")
  end subroutine

  ! The other ranks' pointer has no target, but still the strides of one with gaps.
  subroutine test_unused_buffers()
    integer, target :: table(2, ranks)
    integer, pointer :: row(:)

    row => table(1, :)
    if (rank /= 0) nullify (row)
    call MPI_Gather(rank, 1, MPI_INTEGER, row, 1, MPI_INTEGER, 0, MPI_COMM_WORLD)
    if (rank == 0) call check(all(row == numbered(ranks, 0)), "only the root needs a buffer")
  end subroutine

  subroutine test_nonblocking_collectives()
    integer, asynchronous :: table(2, ranks + 1)
    type(MPI_Request) :: request
    integer :: round

    table = 0
    call MPI_Iallgather(rank, 1, MPI_INTEGER, table(1, :), 1, MPI_INTEGER, MPI_COMM_WORLD, request)
    table(1, ranks + 1) = ranks
    call c_wait(request)
    call check(all(table(1, :) == numbered(ranks + 1, 0)), "what the call leaves is the program's")

    call MPI_Allreduce_init(table(1, :), table(2, :), ranks + 1, MPI_INTEGER, MPI_SUM, &
                            MPI_COMM_WORLD, MPI_INFO_NULL, request)
    do round = 1, 3
      table(1, :) = numbered(ranks + 1, round / 2)
      table(2, :) = -1
      call MPI_Start(request)
      call MPI_Wait(request, MPI_STATUS_IGNORE)
      call check(all(table(2, :) == ranks * table(1, :)), "a persistent collective")
    end do
    table = 0
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call MPI_Request_free(request)
    call check(all(table == 0), "an inactive request stores nothing")
  end subroutine

  ! Its low 32 bits would make a count that fits.
  subroutine test_large_counts()
    integer(MPI_COUNT_KIND), parameter :: count = 2_MPI_COUNT_KIND**32 + 1
    integer(MPI_COUNT_KIND) :: bytes
    integer :: numbers(4), ierror
    type(MPI_Datatype) :: long

    call MPI_Type_contiguous(count, MPI_INTEGER, long)
    call MPI_Type_size(long, bytes)
    call check(bytes == 4 * count, "a large count is kept whole")
    call MPI_Type_free(long)
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN)
    call MPI_Recv(numbers(::2), count, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE, ierror)
    call check_error(ierror, MPI_ERR_COUNT, "4294967297 of MPI_INTEGER")
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL)
  end subroutine

  subroutine test_refusals()
    integer :: numbers(8), ierror
    type(MPI_Comm) :: comm
    type(MPI_Request) :: request
    type(MPI_Win) :: window

    numbers = 0
    call MPI_Comm_dup(MPI_COMM_SELF, comm)
    call MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN)
    call MPI_Sendrecv(numbers(::2), 4, MPI_INTEGER, 0, 0, numbers(2::2), 5, MPI_INTEGER, 0, 0, &
                      comm, MPI_STATUS_IGNORE, ierror)
    call check_error(ierror, MPI_ERR_COUNT, "recvbuf is a section of 16 bytes")
    call MPI_Send(numbers(::2), 4, MPI_DATATYPE_NULL, 0, 0, comm, ierror)
    call check_error(ierror, MPI_ERR_TYPE, "MPI_Send")
    call MPI_Ibcast(numbers(::2), 4, MPI_INTEGER, 1, comm, request, ierror)
    call check_error(ierror, MPI_ERR_ROOT, "MPI_Ibcast")
    call MPI_Win_create(numbers(::2), 16_8, 4, MPI_INFO_NULL, comm, window, ierror)
    call check_error(ierror, MPI_ERR_BUFFER, "base must be contiguous")
    call MPI_Comm_free(comm)
  end subroutine

end module
