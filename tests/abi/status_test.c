/* MPI_Status: its layout, its sentinels, and when its MPI_ERROR is written. */
#include "support/job.h"

#include <stddef.h>

enum { UNTOUCHED = 12345 };

JOB_TEST(the_layout_is_the_one_that_fortran_indexes)
{
    CHECK_EQUAL(sizeof(MPI_Status), MPI_F_STATUS_SIZE * sizeof(int));
    CHECK_EQUAL(offsetof(MPI_Status, MPI_SOURCE), MPI_F_SOURCE * sizeof(int));
    CHECK_EQUAL(offsetof(MPI_Status, MPI_TAG), MPI_F_TAG * sizeof(int));
    CHECK_EQUAL(offsetof(MPI_Status, MPI_ERROR), MPI_F_ERROR * sizeof(int));
}

JOB_TEST(each_field_keeps_its_value_beside_the_others)
{
    MPI_Status status = {0};
    MPI_Status_set_source(&status, MPI_ANY_SOURCE);
    MPI_Status_set_tag(&status, 7);
    MPI_Status_set_error(&status, UNTOUCHED);
    MPI_Status_set_cancelled(&status, 1);
    MPI_Status_set_elements_c(&status, MPI_BYTE, INT64_MAX - 2);

    int source, tag, error, cancelled, narrow;
    MPI_Count wide;
    MPI_Status_get_source(&status, &source);
    MPI_Status_get_tag(&status, &tag);
    MPI_Status_get_error(&status, &error);
    MPI_Test_cancelled(&status, &cancelled);
    CHECK(source == MPI_ANY_SOURCE && tag == 7 && error == UNTOUCHED && cancelled);

    MPI_Status_set_cancelled(&status, 0);
    MPI_Test_cancelled(&status, &cancelled);
    MPI_Get_count(&status, MPI_BYTE, &narrow);
    MPI_Get_elements_x(&status, MPI_BYTE, &wide);
    CHECK(!cancelled && narrow == MPI_UNDEFINED && wide == INT64_MAX - 2);
}

static void check_status(MPI_Status status, int source, int tag, int count, int error)
{
    int got;
    MPI_Get_count(&status, MPI_INT, &got);
    CHECK_EQUAL(got, count);
    CHECK_EQUAL(status.MPI_SOURCE, source);
    CHECK_EQUAL(status.MPI_TAG, tag);
    CHECK_EQUAL(status.MPI_ERROR, error);
}

JOB_TEST(sentinels_come_back_as_the_abi_numbers_them)
{
    int value;
    MPI_Status status = {.MPI_ERROR = UNTOUCHED};
    MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD, &status);
    check_status(status, MPI_PROC_NULL, MPI_ANY_TAG, 0, UNTOUCHED);
    MPI_Wait(&(MPI_Request){MPI_REQUEST_NULL}, &status);
    check_status(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0, MPI_SUCCESS);
}

JOB_TEST(a_probe_that_finds_nothing_leaves_the_status)
{
    int found;
    MPI_Status status = {.MPI_TAG = UNTOUCHED};
    MPI_Iprobe(MPI_ANY_SOURCE, 99, WORLD, &found, &status);
    CHECK(!found && status.MPI_TAG == UNTOUCHED);
}

/* Receives one int, then two where there is room for `room`. */
static int receive_two(int room, MPI_Status *statuses)
{
    int sent[2] = {0}, got[3];
    MPI_Request requests[2];
    MPI_Irecv(got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
    MPI_Irecv(got + 1, room, MPI_INT, rank, 6, WORLD, &requests[1]);
    MPI_Send(sent, 1, MPI_INT, rank, 5, WORLD);
    MPI_Send(sent, 2, MPI_INT, rank, 6, WORLD);
    int code = MPI_Waitall(2, requests, statuses);
    CHECK(requests[0] == MPI_REQUEST_NULL && requests[1] == MPI_REQUEST_NULL);
    return code;
}

JOB_TEST(errors_are_written_only_with_err_in_status)
{
    job_return_errors();
    MPI_Status statuses[2] = {{.MPI_ERROR = UNTOUCHED}, {.MPI_ERROR = UNTOUCHED}};
    CHECK_EQUAL(receive_two(2, statuses), MPI_SUCCESS);
    check_status(statuses[0], rank, 5, 1, UNTOUCHED);
    check_status(statuses[1], rank, 6, 2, UNTOUCHED);

    CHECK_EQUAL(receive_two(1, statuses), MPI_ERR_IN_STATUS);
    check_status(statuses[0], rank, 5, 1, MPI_SUCCESS);
    CHECK_ERROR(statuses[1].MPI_ERROR, MPI_ERR_TRUNCATE, "MPI_Waitall: ");
    CHECK_EQUAL(receive_two(1, MPI_STATUSES_IGNORE), MPI_ERR_IN_STATUS);
}

JOB_TEST(long_arrays_of_requests_and_statuses)
{
    enum { COUNT = 3000 };
    static MPI_Request requests[COUNT];
    static MPI_Status statuses[COUNT];
    for (int i = 0; i < COUNT; i++) {
        MPI_Irecv(NULL, 0, MPI_INT, rank, i, WORLD, &requests[i]);
        MPI_Send(NULL, 0, MPI_INT, rank, i, WORLD);
    }
    MPI_Waitall(COUNT, requests, statuses);
    for (int i = 0; i < COUNT; i++)
        CHECK(requests[i] == MPI_REQUEST_NULL && statuses[i].MPI_TAG == i);
}
