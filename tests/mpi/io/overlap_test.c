/* Accesses that go on at one time: those of several ranks, threads and requests. */
#include "mpi/io/scratch.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int job_thread_level(void)
{
    return MPI_THREAD_MULTIPLE;
}

static int *filled(int count, int value)
{
    int *ints = malloc((size_t)count * sizeof *ints);
    CHECK(ints);
    for (int i = 0; i < count; i++)
        ints[i] = value;
    return ints;
}

/* Stays outside MPI. */
static void await_size(off_t bytes)
{
    struct stat about = {0};
    while (stat(NAME, &about) == 0 && about.st_size < bytes)
        usleep(500);
    CHECK_EQUAL(about.st_size, bytes);
}

JOB_TEST(sieving_never_undoes_a_write_through_another_handle)
{
    enum { INTS = 30000, WRITES = 1500, MOST_SIEVINGS = 200 };
    MPI_File common = scratch_open(WORLD, MPI_MODE_RDWR, NULL), own;
    MPI_File_open(MPI_COMM_SELF, NAME, MPI_MODE_RDWR, MPI_INFO_NULL, &own);
    int *data = filled(INTS, rank + 1), *want = filled(INTS * size, 0), is_over = 0;
    MPI_Request end;
    if (rank == 0) {
        for (MPI_Offset i = 0; i < WRITES; i++)
            MPI_File_write_at(own, 4 * i * size, data, 1, MPI_INT, MPI_STATUS_IGNORE);
    } else {
        view_strided(own, rank, 1, size);
    }
    MPI_Ibarrier(WORLD, &end);
    /* Locks are not granted in turn: without a bound, these could starve rank 0 for ever. */
    for (int turn = 0; rank > 0 && !is_over && turn < MOST_SIEVINGS; turn++) {
        MPI_File_write_at(own, 0, data, INTS, MPI_INT, MPI_STATUS_IGNORE);
        MPI_Test(&end, &is_over, MPI_STATUS_IGNORE);
    }
    MPI_Wait(&end, MPI_STATUS_IGNORE);
    for (int i = 0; i < INTS * size; i++)
        want[i] = i % size > 0 || i / size < WRITES ? i % size + 1 : 0;
    scratch_check(want, sizeof(int) * (size > 1 ? INTS * (size_t)size : WRITES));
    MPI_File_close(&own);
    MPI_File_close(&common);
    free(want);
    free(data);
}

JOB_TEST(in_atomic_mode_a_read_sees_one_write_whole)
{
    enum { INTS = 500, TURNS = 60 };
    MPI_File file = scratch_open(
        WORLD, MPI_MODE_RDWR,
        (const char *[]){"ind_wr_buffer_size", "256", "ind_rd_buffer_size", "256", NULL});
    view_strided(file, 1, 2, 3);
    int is_atomic;
    MPI_File_set_atomicity(file, 1);
    MPI_File_get_atomicity(file, &is_atomic);
    CHECK(is_atomic);
    for (int turn = 0; turn < TURNS; turn++) {
        int *data = filled(INTS, turn * size + rank);
        MPI_File_write_at(file, 0, data, INTS, MPI_INT, MPI_STATUS_IGNORE);
        MPI_File_read_at(file, 0, data, INTS, MPI_INT, MPI_STATUS_IGNORE);
        CHECK(memcmp(data, data + 1, (INTS - 1) * sizeof *data) == 0);
        free(data);
    }
    MPI_File_close(&file);
}

/* Does in the midst of a write what another thread might. */
static int end_atomic_mode(void *buffer, MPI_Datatype type, int count, void *file_form,
                           MPI_Offset position, void *file)
{
    (void)type;
    memcpy(file_form, (char *)buffer + position, (size_t)count);
    return MPI_File_set_atomicity(*(MPI_File *)file, 0);
}

static int size_as_byte(MPI_Datatype type, MPI_Aint *extent, void *state)
{
    (void)type, (void)state;
    *extent = 1;
    return MPI_SUCCESS;
}

JOB_TEST(an_access_keeps_to_the_locks_that_it_began_with)
{
    static MPI_File own;
    MPI_Register_datarep("meddling", MPI_CONVERSION_FN_NULL, end_atomic_mode, size_as_byte, &own);
    scratch_make("", 0);
    MPI_File_open(MPI_COMM_SELF, NAME, MPI_MODE_RDWR, MPI_INFO_NULL, &own);
    MPI_File_set_view(own, 0, MPI_CHAR, MPI_CHAR, "meddling", MPI_INFO_NULL);
    MPI_File_set_atomicity(own, 1);
    CHECK_EQUAL(MPI_File_write(own, "abc", 3, MPI_CHAR, MPI_STATUS_IGNORE), MPI_SUCCESS);
    MPI_File_close(&own);
    scratch_check("abc", 3);
    scratch_delete();
}

enum { THREADS = 2, RECORDS = 50 };

static void *append_records(void *file)
{
    static _Atomic int next;
    for (int i = 0; i < RECORDS; i++) {
        int record = (rank - 1) * THREADS * RECORDS + next++;
        MPI_Request request;
        if (i % 2) {
            MPI_File_write_shared(*(MPI_File *)file, &record, 1, MPI_INT, MPI_STATUS_IGNORE);
        } else {
            MPI_File_iwrite_shared(*(MPI_File *)file, &record, 1, MPI_INT, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
    }
    return NULL;
}

JOB_TEST(the_shared_pointer_gives_each_place_once_while_rank_0_is_away)
{
    int all = (size - 1) * THREADS * RECORDS;
    MPI_File file = scratch_open(WORLD, MPI_MODE_RDWR, NULL);
    pthread_t threads[THREADS];
    for (int i = 0; rank > 0 && i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, append_records, &file) == 0);
    for (int i = 0; rank > 0 && i < THREADS; i++)
        pthread_join(threads[i], NULL);
    await_size(all * (off_t)sizeof(int));
    MPI_File_sync(file);

    MPI_Offset position;
    MPI_File_get_position_shared(file, &position);
    CHECK_EQUAL(position, all * sizeof(int));
    int *records = filled(all + 1, 0), *seen = filled(all + 1, 0);
    MPI_File_read_at(file, 0, records, all, MPI_INT, MPI_STATUS_IGNORE);
    for (int i = 0; i < all; i++)
        CHECK(records[i] >= 0 && records[i] < all && seen[records[i]]++ == 0);
    free(records);
    free(seen);
    MPI_File_close(&file);
}

JOB_TEST(nonblocking_collectives_wait_for_nobody_and_go_on_unattended)
{
    enum { CALLS = 3, INTS = 40000 };
    MPI_File file =
        scratch_open(WORLD, MPI_MODE_RDWR, (const char *[]){"cb_buffer_size", "64K", NULL});
    view_strided(file, rank, 1, size);
    int *data = filled(INTS, rank), *want = filled(CALLS * INTS * size, 0);
    MPI_Request requests[CALLS];
    if (rank > 0)
        MPI_Recv(NULL, 0, MPI_INT, rank - 1, 0, WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < CALLS; i++)
        MPI_File_iwrite_all(file, data, INTS, MPI_INT, &requests[i]);
    if (rank < size - 1)
        MPI_Send(NULL, 0, MPI_INT, rank + 1, 0, WORLD);
    await_size((off_t)sizeof(int) * CALLS * INTS * size);
    for (int i = CALLS; i-- > 0;)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);

    for (int i = 0; i < CALLS * INTS * size; i++)
        want[i] = i % size;
    scratch_check(want, sizeof(int) * CALLS * INTS * (size_t)size);
    MPI_File_close(&file);
    free(want);
    free(data);
}

JOB_TEST(readers_of_one_long_stretch_are_served_a_few_at_a_time)
{
    enum { INTS = 1500000 };
    MPI_File file =
        scratch_open(WORLD, MPI_MODE_RDWR,
                     (const char *[]){"cb_buffer_size", "5M", "romio_cb_read", "enable", NULL});
    int *data = filled(INTS, 0), *back = filled(INTS, 0);
    for (int i = 0; i < INTS; i++)
        data[i] = i;
    MPI_Request request;
    MPI_File_iwrite_at(file, 0, data, rank == 0 ? INTS : 0, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_read_at_all(file, 0, back, INTS, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(memcmp(data, back, INTS * sizeof *data) == 0);
    MPI_File_close(&file);
    free(back);
    free(data);
}
