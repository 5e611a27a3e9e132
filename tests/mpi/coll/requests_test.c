/* What is particular to nonblocking and persistent collectives. */
#include "support/job.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static int sum_of_ranks(void)
{
    return size * (size - 1) / 2;
}

JOB_TEST(many_may_be_under_way_among_blocking_ones)
{
    enum { COUNT = 300 };
    int values[COUNT], sum;
    MPI_Request requests[COUNT];
    for (int i = 0; i < COUNT; i++) {
        values[i] = rank + i;
        if (i % 2)
            MPI_Ibcast(&values[i], 1, MPI_INT, i % size, WORLD, &requests[i]);
        else
            MPI_Iallreduce(MPI_IN_PLACE, &values[i], 1, MPI_INT, MPI_SUM, WORLD, &requests[i]);
        if (i % 50 == 0)
            MPI_Scan(&rank, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    }
    for (int i = COUNT; i-- > 0;) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        CHECK_EQUAL(values[i], i % 2 ? i % size + i : sum_of_ranks() + size * i);
    }
}

JOB_TEST(persistent_ones_start_again_and_in_any_order)
{
    int own = 0, sum, largest;
    MPI_Request requests[2];
    MPI_Allreduce_init(&own, &sum, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Allreduce_init(&own, &largest, 1, MPI_INT, MPI_MAX, WORLD, MPI_INFO_NULL, &requests[1]);
    for (int round = 0; round < 20; round++) {
        own = rank * round;
        MPI_Start(&requests[(rank + round) % 2]);
        MPI_Start(&requests[(rank + round + 1) % 2]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        CHECK_EQUAL(sum, sum_of_ranks() * round);
        CHECK_EQUAL(largest, (size - 1) * round);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

JOB_TEST(one_goes_on_while_its_ranks_wait_for_something_else)
{
    int sum, token = 0;
    MPI_Comm comm;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Iallreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm, &request);
    MPI_Comm_free(&comm);
    if (rank == 0)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Bcast(&token, 1, MPI_INT, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(sum, sum_of_ranks());
}

/* The result is watched from outside MPI, which only a test may do. */
JOB_TEST(one_goes_on_while_its_ranks_compute)
{
    enum { COUNT = 100000, PATIENCE_MS = 60000 };
    int *numbers = calloc(COUNT, sizeof *numbers);
    MPI_Request request;
    numbers[COUNT - 1] = rank == 0;
    MPI_Ibcast(numbers, COUNT, MPI_INT, 0, WORLD, &request);
    for (int waited_ms = 0; !atomic_load((_Atomic int *)&numbers[COUNT - 1]); waited_ms++) {
        CHECK(waited_ms < PATIENCE_MS);
        usleep(1000);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    free(numbers);
}

JOB_TEST(an_active_one_cannot_be_freed_or_cancelled)
{
    MPI_Request request;
    job_return_errors();
    if (rank > 0)
        MPI_Recv(NULL, 0, MPI_INT, rank - 1, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Ibarrier(WORLD, &request);
    if (rank + 1 < size) {
        CHECK_ERROR(MPI_Request_free(&request), MPI_ERR_REQUEST, "nonblocking collective");
        CHECK_ERROR(MPI_Cancel(&request), MPI_ERR_REQUEST, "cannot be cancelled");
        MPI_Send(NULL, 0, MPI_INT, rank + 1, 0, WORLD);
    }
    CHECK_EQUAL(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
}

JOB_TEST(a_truncation_comes_from_the_wait)
{
    int numbers[2] = {0};
    MPI_Request request;
    job_return_errors();
    bool is_short = rank == size - 1;
    CHECK_EQUAL(MPI_Ibcast(numbers, is_short ? 1 : 2, MPI_INT, 0, WORLD, &request), MPI_SUCCESS);
    if (is_short)
        CHECK_ERROR(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE, "truncated");
    else
        CHECK_EQUAL(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
}
