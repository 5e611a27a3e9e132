/* Run by small_disk_test.sh, in a file system of 256 KiB that has a read-only one at "frozen". */
#include "mpi/io/scratch.h"

enum { DISK_BYTES = 256 << 10, INTS = DISK_BYTES / 2 };

static int data[INTS];

JOB_TEST(a_read_only_file_system_refuses_a_new_file)
{
    MPI_File file;
    CHECK_ERROR(
        MPI_File_open(WORLD, "frozen/new", MPI_MODE_WRONLY | MPI_MODE_CREATE, MPI_INFO_NULL, &file),
        MPI_ERR_READ_ONLY, "frozen/new");
}

JOB_TEST(a_disk_that_fills_up_fails_the_write_on_all_whose_data_it_is)
{
    MPI_File file = scratch_open(WORLD, MPI_MODE_RDWR,
                                 (const char *[]){"cb_nodes", "1", "cb_buffer_size", "64K", NULL});
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    MPI_Status status;
    if (rank == 0) {
        CHECK_ERROR(MPI_File_write(file, data, INTS, MPI_INT, &status), MPI_ERR_NO_SPACE, NAME);
        CHECK_EQUAL(elements_in(&status, MPI_INT), DISK_BYTES / sizeof(int));
    }
    MPI_File_set_size(file, 0);
    CHECK_ERROR(MPI_File_preallocate(file, 2L * DISK_BYTES), MPI_ERR_NO_SPACE, NAME);

    for (int stride = size; stride <= size + 1; stride++) {
        view_strided(file, rank, 1, stride);
        MPI_Request request;
        CHECK_ERROR(MPI_File_write_at_all(file, 0, data, INTS, MPI_INT, &status), MPI_ERR_NO_SPACE,
                    NAME);
        MPI_File_iwrite_at_all(file, 0, data, INTS, MPI_INT, &request);
        CHECK_ERROR(MPI_Wait(&request, &status), MPI_ERR_NO_SPACE, NAME);
        CHECK_ERROR(MPI_File_write_at(file, 0, data, INTS, MPI_INT, &status), MPI_ERR_NO_SPACE,
                    NAME);
        CHECK_EQUAL(MPI_File_write_at_all(file, 0, data, 100, MPI_INT, &status), MPI_SUCCESS);
    }
    CHECK_EQUAL(MPI_File_close(&file), MPI_SUCCESS);
}
