! mpif.h in fixed form, and what only the older interfaces have.
      subroutine test_legacy()
      call test_common_blocks()
      call test_mpi_1_datatypes()
      call test_mpi_1_attributes()
      end

      subroutine test_common_blocks()
      use checks
      implicit none
      include 'mpif.h'
      integer total, ierr, type, got, graph, in, out, detached
      integer(MPI_ADDRESS_KIND) place(1)
      logical weighted, c_knows_ignored
      volatile total

      total = rank
      call MPI_ALLREDUCE(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM,
     &                   MPI_COMM_WORLD, ierr)
      call check(total == ranks * (ranks - 1) / 2, 'MPI_IN_PLACE')

      total = 100 + rank
      call MPI_GET_ADDRESS(total, place, ierr)
      call MPI_TYPE_CREATE_HINDEXED(1, [1], place, MPI_INTEGER, type,
     &                              ierr)
      call MPI_TYPE_COMMIT(type, ierr)
      call MPI_BUFFER_ATTACH(MPI_BUFFER_AUTOMATIC, 0, ierr)
      call MPI_BSEND(MPI_BOTTOM, 1, type, next, 7, MPI_COMM_WORLD, ierr)
      call MPI_RECV(got, 1, MPI_INTEGER, previous, 7, MPI_COMM_WORLD,
     &              MPI_STATUS_IGNORE, ierr)
      call check(got == 100 + previous, 'MPI_BOTTOM')
      call check(all(MPI_STATUS_IGNORE == 0), 'a status is ignored')
      call check(c_knows_ignored(MPI_STATUS_IGNORE,
     &           MPI_STATUSES_IGNORE), 'MPI_F_STATUS_IGNORE')
      detached = 5
      call MPI_BUFFER_DETACH(detached, got, ierr)
      call check(detached == 5, 'no address is stored in a buffer')
      call MPI_TYPE_FREE(type, ierr)

      call MPI_DIST_GRAPH_CREATE_ADJACENT(MPI_COMM_WORLD, 1, [previous],
     &     MPI_UNWEIGHTED, 1, [next], MPI_UNWEIGHTED, MPI_INFO_NULL,
     &     .false., graph, ierr)
      call MPI_DIST_GRAPH_NEIGHBORS_COUNT(graph, in, out, weighted,
     &                                    ierr)
      call check(in == 1 .and. .not. weighted, 'MPI_UNWEIGHTED')
      call MPI_COMM_FREE(graph, ierr)
      call MPI_PCONTROL(1)
      call check(MPI_AINT_DIFF(MPI_AINT_ADD(place(1), 2_8**40),
     &           place(1)) == 2_8**40, 'addresses are added whole')
      end

      subroutine test_mpi_1_datatypes()
      use checks
      implicit none
      include 'mpif.h'
      integer type, ierr, pair(2), first, second, bounds(3)

      call MPI_ADDRESS(pair(1), first, ierr)
      call MPI_ADDRESS(pair(2), second, ierr)
      call MPI_TYPE_STRUCT(2, [1, 1], [-8, second - first],
     &                     [MPI_INTEGER, MPI_INTEGER], type, ierr)
      bounds = 77
      call MPI_TYPE_EXTENT(type, bounds(2), ierr)
      call MPI_TYPE_LB(type, bounds(1), ierr)
      call check(all(bounds == [-8, 16, 77]), 'bounds are INTEGERs')
      call MPI_TYPE_FREE(type, ierr)
      end

      subroutine test_mpi_1_attributes()
      use checks
      implicit none
      include 'mpif.h'
      integer key, comm, ierr, narrow(2)
      integer(MPI_ADDRESS_KIND) wide
      logical found

      call MPI_KEYVAL_CREATE(MPI_DUP_FN, MPI_NULL_DELETE_FN, key, 0,
     &                       ierr)
      call MPI_ATTR_PUT(MPI_COMM_SELF, key, -5, ierr)
      call MPI_COMM_DUP(MPI_COMM_SELF, comm, ierr)
      narrow = 77
      call MPI_ATTR_GET(comm, key, narrow, found, ierr)
      call check(found .and. all(narrow == [-5, 77]), 'an INTEGER')
      call MPI_COMM_GET_ATTR(comm, key, wide, found, ierr)
      call check(wide == -5, 'an INTEGER keeps its sign when widened')
      call MPI_ATTR_GET(MPI_COMM_WORLD, MPI_HOST, narrow, found, ierr)
      call check(narrow(1) == MPI_PROC_NULL, 'a predefined INTEGER')
      call MPI_COMM_FREE(comm, ierr)
      call MPI_ATTR_DELETE(MPI_COMM_SELF, key, ierr)
      call MPI_KEYVAL_FREE(key, ierr)
      end
