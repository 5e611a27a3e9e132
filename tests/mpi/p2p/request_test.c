/* The waits and tests, and cancelling. Ranks form a ring. */
#include "support/pattern.h"

#define NEXT ((rank + 1) % size)
#define PREVIOUS ((rank + size - 1) % size)

enum { COUNT = 4, LONG_BYTES = 300000 };

static int values[COUNT];
static MPI_Request requests[COUNT];
static MPI_Status statuses[COUNT];

static void post_all(void)
{
    for (int i = 0; i < COUNT; i++)
        MPI_Irecv(&values[i], 1, MPI_INT, PREVIOUS, i, WORLD, &requests[i]);
}

/* On return, the receive with this tag is done. */
static void feed(int tag)
{
    MPI_Barrier(WORLD);
    MPI_Send(&tag, 1, MPI_INT, NEXT, tag, WORLD);
    MPI_Sendrecv(NULL, 0, MPI_INT, NEXT, COUNT, NULL, 0, MPI_INT, PREVIOUS, COUNT, WORLD,
                 MPI_STATUS_IGNORE);
}

JOB_TEST(the_any_forms_find_the_one_that_is_done)
{
    int index, done;
    post_all();
    MPI_Testany(COUNT, requests, &index, &done, statuses);
    CHECK(!done && index == MPI_UNDEFINED);
    for (int tag = COUNT - 1; tag >= 0; tag--) {
        feed(tag);
        MPI_Request_get_status_any(COUNT, requests, &index, &done, statuses);
        CHECK(done && index == tag && requests[tag] != MPI_REQUEST_NULL);
        if (tag % 2)
            MPI_Waitany(COUNT, requests, &index, statuses);
        else
            MPI_Testany(COUNT, requests, &index, &done, statuses);
        CHECK(index == tag && values[tag] == tag && statuses[0].MPI_TAG == tag);
        CHECK(requests[tag] == MPI_REQUEST_NULL);
    }
    MPI_Waitany(COUNT, requests, &index, statuses);
    CHECK(index == MPI_UNDEFINED && statuses[0].MPI_SOURCE == MPI_ANY_SOURCE);
    MPI_Testany(0, NULL, &index, &done, statuses);
    CHECK(done && index == MPI_UNDEFINED);
}

JOB_TEST(the_some_forms_list_all_that_are_done)
{
    int count, indices[COUNT];
    post_all();
    MPI_Testsome(COUNT, requests, &count, indices, statuses);
    CHECK_EQUAL(count, 0);
    feed(3);
    feed(1);
    MPI_Request_get_status_some(COUNT, requests, &count, indices, statuses);
    CHECK(count == 2 && requests[1] != MPI_REQUEST_NULL);
    MPI_Waitsome(COUNT, requests, &count, indices, statuses);
    CHECK(count == 2 && indices[0] == 1 && indices[1] == 3 && statuses[1].MPI_TAG == 3);
    feed(0);
    feed(2);
    MPI_Testsome(COUNT, requests, &count, indices, MPI_STATUSES_IGNORE);
    CHECK(count == 2 && indices[0] == 0 && indices[1] == 2);
    MPI_Waitsome(COUNT, requests, &count, indices, statuses);
    CHECK_EQUAL(count, MPI_UNDEFINED);
}

JOB_TEST(the_all_forms_change_nothing_until_all_are_done)
{
    int done;
    post_all();
    for (int tag = 0; tag < COUNT; tag++) {
        MPI_Testall(COUNT, requests, &done, statuses);
        CHECK(!done && requests[0] != MPI_REQUEST_NULL);
        MPI_Request_get_status(requests[tag], &done, statuses);
        CHECK(!done);
        feed(tag);
    }
    MPI_Request_get_status_all(COUNT, requests, &done, statuses);
    CHECK(done && requests[0] != MPI_REQUEST_NULL);
    MPI_Testall(COUNT, requests, &done, statuses);
    for (int i = 0; i < COUNT; i++)
        CHECK(done && requests[i] == MPI_REQUEST_NULL && statuses[i].MPI_TAG == i);
}

JOB_TEST(one_failure_among_many_is_in_its_status)
{
    int two[2] = {1, 2}, class;
    job_return_errors();
    post_all();
    for (int tag = 0; tag < COUNT; tag++)
        MPI_Send(two, tag == 2 ? 2 : 1, MPI_INT, NEXT, tag, WORLD);
    CHECK_EQUAL(MPI_Waitall(COUNT, requests, statuses), MPI_ERR_IN_STATUS);
    for (int i = 0; i < COUNT; i++) {
        MPI_Error_class(statuses[i].MPI_ERROR, &class);
        CHECK_EQUAL(class, i == 2 ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
    }
}

JOB_TEST(an_inactive_request_counts_as_null_but_stays)
{
    int index;
    job_return_errors();
    MPI_Recv_init(values, 1, MPI_INT, PREVIOUS, 0, WORLD, requests);
    MPI_Waitany(1, requests, &index, statuses);
    CHECK(index == MPI_UNDEFINED && requests[0] != MPI_REQUEST_NULL);
    CHECK_ERROR(MPI_Cancel(requests), MPI_ERR_REQUEST, "not been started");
    MPI_Start(requests);
    CHECK_ERROR(MPI_Start(requests), MPI_ERR_REQUEST, "started and not completed");
    feed(0);
    MPI_Wait(requests, statuses);
    MPI_Request_free(requests);
    MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD, requests);
    CHECK_ERROR(MPI_Start(requests), MPI_ERR_REQUEST, "not persistent");
    MPI_Wait(requests, statuses);
}

static int is_cancelled(MPI_Request *request)
{
    MPI_Status status;
    int cancelled;
    MPI_Cancel(request);
    MPI_Wait(request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    return cancelled;
}

JOB_TEST(a_cancelled_receive_leaves_the_message_to_the_next)
{
    MPI_Irecv(&values[0], 1, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, &requests[0]);
    MPI_Irecv(&values[1], 1, MPI_INT, PREVIOUS, 1, WORLD, &requests[1]);
    CHECK(is_cancelled(&requests[0]));
    feed(1);
    CHECK(!is_cancelled(&requests[1]) && values[1] == 1);
}

JOB_TEST(a_cancelled_send_never_arrives_and_its_neighbours_do)
{
    const int lengths[] = {0, 8, 20000, LONG_BYTES};
    for (int i = 0; i < 4; i++) {
        unsigned char *out[3];
        for (int n = 0; n < 3; n++) {
            out[n] = pattern_new(n, lengths[i]);
            MPI_Issend(out[n], lengths[i], MPI_BYTE, NEXT, 0, WORLD, &requests[n]);
        }
        CHECK(is_cancelled(&requests[1]));
        MPI_Barrier(WORLD);
        pattern_receive(0, lengths[i], PREVIOUS, 0);
        pattern_receive(2, lengths[i], PREVIOUS, 0);
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
        for (int n = 0; n < 3; n++)
            free(out[n]);
    }
}

JOB_TEST(a_send_is_either_cancelled_or_received)
{
    unsigned char *out = pattern_new(rank, LONG_BYTES), *in = pattern_new(-1, LONG_BYTES);
    for (int round = 0; round < 200; round++) {
        int bytes = round % 2 ? 8 : LONG_BYTES, theirs;
        if (round % 3)
            MPI_Irecv(in, bytes, MPI_BYTE, PREVIOUS, 0, WORLD, &requests[0]);
        MPI_Isend(out, bytes, MPI_BYTE, NEXT, 0, WORLD, &requests[1]);
        int mine = is_cancelled(&requests[1]);
        MPI_Sendrecv(&mine, 1, MPI_INT, NEXT, 1, &theirs, 1, MPI_INT, PREVIOUS, 1, WORLD,
                     MPI_STATUS_IGNORE);
        if (round % 3 == 0)
            MPI_Irecv(in, bytes, MPI_BYTE, PREVIOUS, 0, WORLD, &requests[0]);
        CHECK_EQUAL(is_cancelled(&requests[0]), theirs);
        CHECK(theirs || pattern_holds(in, PREVIOUS, 0, bytes));
        MPI_Barrier(WORLD);
    }
    free(out);
    free(in);
}

JOB_TEST(a_freed_send_outlives_its_type_and_communicator)
{
    unsigned char *out = pattern_new(rank, 2 * (size_t)LONG_BYTES),
                  *in = pattern_new(-1, LONG_BYTES);
    MPI_Comm comm;
    MPI_Datatype every_other;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Type_vector(LONG_BYTES, 1, 2, MPI_BYTE, &every_other);
    MPI_Type_commit(&every_other);
    MPI_Isend(out, 1, every_other, NEXT, 0, comm, &requests[0]);
    MPI_Request_free(&requests[0]);
    MPI_Type_free(&every_other);
    MPI_Irecv(in, LONG_BYTES, MPI_BYTE, PREVIOUS, 0, comm, &requests[1]);
    MPI_Comm_free(&comm);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    for (size_t i = 0; i < LONG_BYTES; i++)
        CHECK_EQUAL(in[i], pattern_byte(PREVIOUS, 2 * i));
    MPI_Barrier(WORLD);
    free(out);
    free(in);
}
