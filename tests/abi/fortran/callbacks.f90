! Procedures that MPI calls back, and what passes between Fortran and C, through mpi_f08.
module callbacks
  use, intrinsic :: iso_c_binding
  use mpi_f08
  use checks
  implicit none
  private
  public :: test_callbacks

  integer, parameter :: address = MPI_ADDRESS_KIND
  integer(address), parameter :: big = 2_address**40
  integer(address) :: noted  ! By the latest callback.

  interface
    integer(c_int) function c_keyval() bind(C)
      import
    end function
    integer(c_int) function c_barrier_count() bind(C)
      import
    end function
    integer(c_intptr_t) function c_read_integer(comm, keyval) bind(C)
      import
      integer(c_int), value :: comm, keyval
    end function
    integer(c_intptr_t) function c_set_address(comm, keyval) bind(C)
      import
      integer(c_int), value :: comm, keyval
    end function
  end interface

contains

  subroutine test_callbacks()
    integer :: barriers
    call test_attributes()
    call test_attributes_of_c()
    call test_reduction()
    call test_error_handler()
    call test_generalized_requests()
    call test_data_representation()
    barriers = c_barrier_count()
    call MPI_Barrier(MPI_COMM_WORLD)
    call check(c_barrier_count() == barriers + 1, "a profiler in C sees Fortran's calls")
    call PMPI_Barrier(MPI_COMM_WORLD)
    call check(c_barrier_count() == barriers + 1, "but not those of a profiler in Fortran")
  end subroutine

  subroutine add_state(old, keyval, state, value, copy, flag, ierror)
    type(MPI_Comm) :: old
    integer :: keyval, ierror
    integer(address) :: state, value, copy
    logical :: flag
    copy = value + state
    flag = old == MPI_COMM_SELF
    ierror = MPI_SUCCESS
  end subroutine

  subroutine note_value(comm, keyval, value, state, ierror)
    type(MPI_Comm) :: comm
    integer :: keyval, ierror
    integer(address) :: value, state
    noted = value
    ierror = MPI_SUCCESS
  end subroutine

  subroutine test_attributes()
    type(MPI_Comm) :: comm
    integer(address) :: value
    integer :: keyval
    logical :: found

    call MPI_Comm_create_keyval(add_state, note_value, keyval, big)
    call MPI_Comm_set_attr(MPI_COMM_SELF, keyval, -1_address)
    call MPI_Comm_dup(MPI_COMM_SELF, comm)
    call MPI_Comm_get_attr(comm, comm_keyval=keyval, attribute_val=value, flag=found)
    call check(found .and. value == big - 1, "a copy callback gets the value and the state")
    call check(c_read_integer(comm%MPI_VAL, keyval) == big - 1, "C gets an integer's address")
    call MPI_Comm_free(comm)
    call check(noted == big - 1, "a delete callback gets the value")
    call MPI_Comm_delete_attr(MPI_COMM_SELF, keyval)
    call MPI_Comm_free_keyval(keyval)

    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, found)
    call check(value >= 32767 .and. value <= huge(0), "MPI_TAG_UB is a value, not an address")
  end subroutine

  subroutine test_attributes_of_c()
    type(MPI_Comm) :: first, second
    integer(address) :: value, set
    integer :: keyval
    logical :: found

    keyval = c_keyval()
    call MPI_Comm_dup(MPI_COMM_SELF, first)
    call MPI_Comm_set_attr(first, keyval, big)
    call MPI_Comm_dup(first, second)
    call MPI_Comm_free(first)
    call check(c_read_integer(second%MPI_VAL, keyval) == big, "C's MPI_COMM_DUP_FN copies integers")
    set = c_set_address(second%MPI_VAL, keyval)
    call MPI_Comm_get_attr(second, keyval, value, found)
    call check(value == set, "Fortran gets C's address as an integer")
    call check(c_read_integer(second%MPI_VAL, keyval) == 99, "C gets its own address back")
    call MPI_Comm_free(second)
    call MPI_Comm_free_keyval(keyval)
  end subroutine

  subroutine append_digit(in, inout, length, datatype)
    type(c_ptr), value :: in, inout
    integer(MPI_COUNT_KIND) :: length
    type(MPI_Datatype) :: datatype
    integer, pointer :: left(:), right(:)
    call c_f_pointer(in, left, [length])
    call c_f_pointer(inout, right, [length])
    if (datatype == MPI_INTEGER) right = 10 * left + right
  end subroutine

  subroutine test_reduction()
    type(MPI_Op) :: op
    integer :: digits(2)
    logical :: commutes

    call MPI_Op_create_c(append_digit, .false., op)
    call MPI_Op_commutative(op, commutes)
    digits = [3, 4]
    call MPI_Reduce_local([1, 2], digits, 2_MPI_COUNT_KIND, MPI_INTEGER, op)
    call check(all(digits == [13, 24]) .and. .not. commutes, "a reduction with large counts")
    call MPI_Op_free(op)
  end subroutine

  subroutine note_file(file, code)
    type(MPI_File) :: file
    integer :: code
    noted = file%MPI_VAL
  end subroutine

  type(MPI_File) function scratch_file()
    character(40) :: name
    write (name, '(a, i0, a)') "fortran_test.", getpid(), ".data"
    call MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_CREATE + MPI_MODE_RDWR + &
                       MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, scratch_file)
  end function

  subroutine test_error_handler()
    type(MPI_Errhandler) :: handler
    type(MPI_File) :: file
    integer :: ierror

    file = scratch_file()
    call MPI_File_create_errhandler(note_file, handler)
    call MPI_File_set_errhandler(file, handler)
    call MPI_Errhandler_free(handler)
    call MPI_File_set_size(file, -1_MPI_OFFSET_KIND, ierror)
    call check_error(ierror, MPI_ERR_ARG, "MPI_File_set_size")
    call check(noted == file%MPI_VAL, "a handler gets Fortran's handle of a file")
    call MPI_File_close(file)
    call check(file == MPI_FILE_NULL, "a closed file")
  end subroutine

  subroutine tag_with_state(state, status, ierror)
    integer(address) :: state
    type(MPI_Status) :: status
    integer :: ierror
    status%MPI_TAG = int(state)
    ierror = MPI_SUCCESS
  end subroutine

  subroutine leave_state(state, ierror)
    integer(address) :: state
    integer :: ierror
    noted = state
    ierror = MPI_SUCCESS
  end subroutine

  subroutine negate_state(state, ierror)
    integer(address) :: state
    integer :: ierror
    state = -state
    ierror = MPI_SUCCESS
  end subroutine

  subroutine note_cancel(state, complete, ierror)
    integer(address) :: state
    logical :: complete
    integer :: ierror
    noted = merge(state, -state, complete)
    ierror = MPI_SUCCESS
  end subroutine

  subroutine test_generalized_requests()
    type(MPI_Request) :: requests(2)
    type(MPI_Status) :: statuses(2)
    integer(address), volatile :: state
    integer(address), allocatable :: passing(:)
    integer :: i

    allocate (passing(10000000))
    passing(1) = 42
    call MPI_Grequest_start(tag_with_state, leave_state, note_cancel, passing(1), requests(1))
    deallocate (passing)
    call MPI_Grequest_complete(requests(1))
    call MPI_Wait(requests(1), statuses(1))
    call check(statuses(1)%MPI_TAG == 42, "a request's state outlives its variable")

    do i = 1, 2
      state = i
      call MPI_Grequest_start(tag_with_state, negate_state, note_cancel, state, requests(i))
      call MPI_Grequest_complete(requests(i))
    end do
    call MPI_Cancel(requests(1))
    call check(noted == 1, "a cancel callback learns that the request is complete")
    call MPI_Waitall(2, requests, statuses)
    call check(all(statuses%MPI_TAG == [1, 2]), "each request has the state that it was given")
    call check(state == -2, "a callback may change a variable that still holds its state")
  end subroutine

  subroutine write_shifted(buffer, datatype, count, file_form, position, state, ierror)
    type(c_ptr), value :: buffer, file_form
    type(MPI_Datatype) :: datatype
    integer :: count, ierror
    integer(MPI_OFFSET_KIND) :: position
    integer(address) :: state
    integer, pointer :: from(:), to(:)
    call c_f_pointer(buffer, from, [position + count])
    call c_f_pointer(file_form, to, [count])
    to = from(position + 1:) + int(state)
    ierror = MPI_SUCCESS
  end subroutine

  subroutine native_extent(datatype, extent, state, ierror)
    type(MPI_Datatype) :: datatype
    integer(address) :: extent, state, lower
    integer :: ierror
    call MPI_Type_get_extent(datatype, lower, extent, ierror)
  end subroutine

  subroutine test_data_representation()
    type(MPI_File) :: file
    integer :: got(5)

    call MPI_Register_datarep("shifted ", MPI_CONVERSION_FN_NULL, write_shifted, native_extent, &
                              100_address)
    file = scratch_file()
    call MPI_File_set_view(file, 0_8, MPI_INTEGER, MPI_INTEGER, "shifted", MPI_INFO_NULL)
    call MPI_File_write_at(file, 0_8, [1, 2, 3], 3, MPI_INTEGER, MPI_STATUS_IGNORE)
    got = 0
    call MPI_File_read_at(file, 0_8, got(::2), 3, MPI_INTEGER, MPI_STATUS_IGNORE)
    call check(all(got == [101, 0, 102, 0, 103]), "only writing converts")
    call MPI_File_close(file)
  end subroutine

end module
