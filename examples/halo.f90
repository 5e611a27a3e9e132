! Solves Poisson's equation on the unit square, and checks the answer against a serial run's.
!
!     mpifort -O2 halo.f90 -o halo && mpiexec -n 4 ./halo
!
! Each rank owns a tile of the grid, framed by a halo of its neighbours' points. The method is
! red-black over-relaxation: update the points of one colour, exchange halos, then the other.
! A tile keeps the whole grid's subscripts, and its edges are sent as array sections.
module poisson
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  implicit none
  private
  public :: points, spacing, solution, solve

  integer, parameter :: points = 127  ! Inner points along a side.
  integer, parameter :: max_sweeps = 2000, sweeps_per_check = 10
  real(real64), parameter :: spacing = 1.0_real64 / (points + 1), converged = 1e-12_real64
  real(real64), parameter :: weight = 2 / (1 + sin(acos(-1.0_real64) * spacing))

  type :: tile
    type(MPI_Comm) :: grid
    integer :: first(2), last(2)
    integer :: before(2), after(2)  ! MPI_PROC_NULL at the boundary, where the halo stays zero.
  end type

contains

  ! Zero on the boundary, and a cubic in each direction, so the five-point stencil is exact.
  elemental real(real64) function solution(x, y)
    real(real64), intent(in) :: x, y
    solution = (x - x**3) * (y - y**2)
  end function

  ! Minus its Laplacian.
  elemental real(real64) function source(x, y)
    real(real64), intent(in) :: x, y
    source = 6 * x * (y - y**2) + 2 * (x - x**3)
  end function

  type(tile) function tile_of(comm) result(own)
    type(MPI_Comm), intent(in) :: comm
    integer :: ranks, along(2), place(2), axis
    logical :: periodic(2)

    call MPI_Comm_size(comm, ranks)
    along = 0
    call MPI_Dims_create(ranks, 2, along)
    if (any(along > points)) error stop "halo: so many ranks would leave some without a point"
    call MPI_Cart_create(comm, 2, along, [.false., .false.], .true., own%grid)
    call MPI_Cart_get(own%grid, 2, along, periodic, place)
    own%first = place * points / along + 1
    own%last = (place + 1) * points / along
    do axis = 1, 2
      call MPI_Cart_shift(own%grid, axis - 1, 1, own%before(axis), own%after(axis))
    end do
  end function

  ! Starts to send an edge to a neighbour, and to receive the halo beside it.
  subroutine swap(edge, halo, neighbour, grid, requests)
    real(real64), intent(in), asynchronous :: edge(:)
    real(real64), intent(inout), asynchronous :: halo(:)
    integer, intent(in) :: neighbour
    type(MPI_Comm), intent(in) :: grid
    type(MPI_Request), intent(out) :: requests(2)
    call MPI_Irecv(halo, size(halo), MPI_REAL8, neighbour, 0, grid, requests(1))
    call MPI_Isend(edge, size(edge), MPI_REAL8, neighbour, 0, grid, requests(2))
  end subroutine

  subroutine exchange_halos(own, u)
    type(tile), intent(in) :: own
    real(real64), intent(inout), asynchronous :: u(0:, 0:)
    type(MPI_Request) :: requests(8)
    integer :: m, n

    m = size(u, 1) - 2
    n = size(u, 2) - 2
    call swap(u(1, 1:n), u(0, 1:n), own%before(1), own%grid, requests(1:2))
    call swap(u(m, 1:n), u(m + 1, 1:n), own%after(1), own%grid, requests(3:4))
    call swap(u(1:m, 1), u(1:m, 0), own%before(2), own%grid, requests(5:6))
    call swap(u(1:m, n), u(1:m, n + 1), own%after(2), own%grid, requests(7:8))
    call MPI_Waitall(size(requests), requests, MPI_STATUSES_IGNORE)
  end subroutine

  ! Updates the points of one colour, and raises `largest` to the largest change.
  subroutine relax(own, colour, u, largest)
    type(tile), intent(in) :: own
    integer, intent(in) :: colour
    real(real64), intent(inout) :: u(own%first(1) - 1:, own%first(2) - 1:), largest
    real(real64) :: around, change
    integer :: i, j

    do j = own%first(2), own%last(2)
      do i = own%first(1) + mod(own%first(1) + j + colour, 2), own%last(1), 2
        around = u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)
        change = weight * ((around + source(i * spacing, j * spacing) * spacing**2) / 4 - u(i, j))
        u(i, j) = u(i, j) + change
        largest = max(largest, abs(change))
      end do
    end do
  end subroutine

  ! Collective. Rank 0 gets the whole grid.
  subroutine solve(comm, whole, sweeps)
    type(MPI_Comm), intent(in) :: comm
    real(real64), intent(out) :: whole(points, points)
    integer, intent(out) :: sweeps
    real(real64), allocatable :: u(:, :), part(:, :)
    real(real64) :: change
    type(tile) :: own
    integer :: colour

    own = tile_of(comm)
    associate (top => own%first(1), bottom => own%last(1), left => own%first(2), &
               right => own%last(2))
      allocate (u(top - 1:bottom + 1, left - 1:right + 1), part(points, points), source=0.0_real64)
      do sweeps = 1, max_sweeps
        change = 0
        do colour = 0, 1
          call relax(own, colour, u, change)
          call exchange_halos(own, u)
        end do
        if (mod(sweeps, sweeps_per_check) /= 0) cycle
        call MPI_Allreduce(MPI_IN_PLACE, change, 1, MPI_REAL8, MPI_MAX, own%grid)
        if (change < converged) exit
      end do
      part(top:bottom, left:right) = u(top:bottom, left:right)
    end associate
    call MPI_Reduce(part, whole, size(part), MPI_REAL8, MPI_SUM, 0, comm)
    call MPI_Comm_free(own%grid)
  end subroutine

end module

program halo
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use poisson
  implicit none
  real(real64), save :: parallel(points, points), serial(points, points)
  real(real64) :: seconds, difference, error, x(points)
  integer :: rank, ranks, sweeps, serial_sweeps, i
  logical :: correct

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  seconds = MPI_Wtime()
  call solve(MPI_COMM_WORLD, parallel, sweeps)
  seconds = MPI_Wtime() - seconds

  correct = .true.
  if (rank == 0) then
    call solve(MPI_COMM_SELF, serial, serial_sweeps)
    x = [(i * spacing, i = 1, points)]
    difference = maxval(abs(parallel - serial))
    error = maxval(abs(parallel - solution(spread(x, 2, points), spread(x, 1, points))))
    correct = sweeps == serial_sweeps .and. difference < 1e-14_real64 .and. error < 1e-9_real64
    print '(a, 5(i0, a), 2(es7.1, a), a)', "halo: ", points, " x ", points, " points on ", ranks, &
      " ranks, ", sweeps, " sweeps in ", nint(1000 * seconds), " ms, error ", error, &
      ", off the serial run by ", difference, ": ", trim(merge("correct", "WRONG  ", correct))
  end if
  call MPI_Finalize()
  if (.not. correct) stop 1
end program
