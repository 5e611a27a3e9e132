/* Programs that a plain bound on memory would hang. It needs 3 ranks and a budget of 1 MiB. */
#include "support/pattern.h"

enum { KIB = 1 << 10, MIB = 1 << 20, DATA = 1, MARKER = 2 };

JOB_TEST(sends_meet_head_to_head_and_go_to_self)
{
    for (int bytes = 0; bytes <= MIB / 2; bytes = bytes ? 8 * bytes : 1) {
        pattern_send(rank, bytes, (rank + 1) % size, DATA);
        pattern_receive((rank + size - 1) % size, bytes, (rank + size - 1) % size, DATA);
        pattern_send(rank, bytes, rank, DATA);
        pattern_receive(rank, bytes, rank, DATA);
    }
}

JOB_TEST(the_budget_grows_for_sends_that_meet_and_do_not_fit)
{
    if (rank < 2) {
        pattern_send(rank, 3 * MIB / 2, 1 - rank, DATA);
        pattern_receive(1 - rank, 3 * MIB / 2, 1 - rank, DATA);
    }
}

/* Slow growth would take longer than the test may. */
JOB_TEST(a_cycle_through_payloads_raises_the_budget_at_once)
{
    enum { MESSAGES = 2000, BYTES = 80 * KIB };
    static unsigned char data[BYTES];
    if (rank == 1) {
        for (int i = 0; i < MESSAGES; i++) {
            data[0] = (unsigned char)i;
            MPI_Send(data, BYTES, MPI_BYTE, 0, DATA, WORLD);
        }
        pattern_send(0, 0, 0, MARKER);
    } else if (rank == 0) {
        MPI_Probe(1, MARKER, WORLD, MPI_STATUS_IGNORE);
        pattern_receive(0, 0, 1, MARKER);
        for (int i = 0; i < MESSAGES; i++) {
            MPI_Recv(data, BYTES, MPI_BYTE, 1, DATA, WORLD, MPI_STATUS_IGNORE);
            CHECK_EQUAL(data[0], (unsigned char)i);
        }
    }
}

JOB_TEST(the_last_of_many_sends_can_be_received_first)
{
    enum { MESSAGES = 60000 };
    static int values[MESSAGES];
    static MPI_Request requests[MESSAGES];
    for (int i = 0; rank == 1 && i < MESSAGES; i++) {
        values[i] = i;
        MPI_Isend(&values[i], 1, MPI_INT, 0, i, WORLD, &requests[i]);
    }
    if (rank == 1)
        MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
    for (int i = MESSAGES - 1; rank == 0 && i >= 0; i--) {
        MPI_Recv(values, 1, MPI_INT, 1, i, WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(values[0], i);
    }
}

enum { VERY_MANY = 300000 }; /* Slow growth would take 36 s for each kind, and so time out. */

static void send_very_many(int dest)
{
    for (int i = 0; i < VERY_MANY; i++)
        MPI_Send(NULL, 0, MPI_BYTE, dest, DATA, WORLD);
}

static void receive_very_many(int source)
{
    for (int i = 0; i < VERY_MANY; i++)
        CHECK_EQUAL(MPI_Recv(NULL, 0, MPI_BYTE, source, DATA, WORLD, MPI_STATUS_IGNORE),
                    MPI_SUCCESS);
}

JOB_TEST(cycles_through_every_kind_of_wait_raise_the_budget_at_once)
{
    enum { DIRECT, SCHEDULE, WILDCARD, HEAD_TO_HEAD, KINDS };
    MPI_Comm pair;
    MPI_Comm_split(WORLD, rank < 2, rank, &pair);
    for (int kind = 0, one = 1; kind < KINDS; kind++) {
        if (rank == 0 || (rank == 1 && kind == HEAD_TO_HEAD))
            send_very_many(1 - rank);
        if (kind == DIRECT)
            MPI_Barrier(WORLD);
        if (kind == SCHEDULE)
            MPI_Scan(MPI_IN_PLACE, &one, 1, MPI_INT, MPI_SUM, WORLD);
        if (kind == WILDCARD && rank == 0)
            MPI_Send(NULL, 0, MPI_BYTE, 1, MARKER, pair);
        if (kind == WILDCARD && rank == 1)
            MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, MARKER, pair, MPI_STATUS_IGNORE);
        if (rank == 1 || (rank == 0 && kind == HEAD_TO_HEAD))
            receive_very_many(1 - rank);
    }
    MPI_Comm_free(&pair);
}

JOB_TEST(a_trickle_from_one_rank_does_not_stop_growth_for_another)
{
    enum { PARKED = 2000, MESSAGES = 12000 };
    for (int i = 0; rank == 2 && i < PARKED; i++)
        pattern_send(0, 0, 0, DATA);
    MPI_Barrier(WORLD);
    for (int i = 0; rank == 1 && i <= MESSAGES; i++)
        pattern_send(0, 0, 0, i < MESSAGES ? DATA : MARKER);
    if (rank != 0)
        return;
    int found = 0, taken = 0;
    for (double start = MPI_Wtime(); !found;) {
        MPI_Iprobe(1, MARKER, WORLD, &found, MPI_STATUS_IGNORE);
        if (MPI_Wtime() - start > 0.3 * taken && ++taken)
            pattern_receive(0, 0, 2, DATA);
    }
    for (int i = 0; i < PARKED - taken + MESSAGES + 1; i++)
        pattern_receive(0, 0, MPI_ANY_SOURCE, MPI_ANY_TAG);
}

JOB_TEST(a_flood_is_held_back_and_starves_nobody)
{
    enum { MESSAGES = 40000, ROUND_TRIPS = 3000 };
    static MPI_Request requests[MESSAGES];
    static unsigned char data[KIB];
    int all_done;
    if (rank == 1) {
        for (int i = 0; i < MESSAGES; i++)
            MPI_Isend(data, KIB, MPI_BYTE, 0, DATA, WORLD, &requests[i]);
        pattern_send(0, 0, 2, MARKER);
        pattern_receive(0, 0, 2, MARKER);
        MPI_Testall(MESSAGES, requests, &all_done, MPI_STATUSES_IGNORE);
        CHECK(!all_done);
        /* These still wait for an envelope, so cancelling them takes nothing of the receiver. */
        MPI_Status status;
        MPI_Cancel(&requests[MESSAGES - 1]);
        MPI_Wait(&requests[MESSAGES - 1], &status);
        MPI_Test_cancelled(&status, &all_done);
        CHECK(all_done);
        pattern_send(0, 0, 2, MARKER);
        MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
    } else if (rank == 2) {
        pattern_receive(0, 0, 1, MARKER);
        for (int i = 0; i < ROUND_TRIPS; i++) {
            pattern_send(i, KIB, 0, DATA);
            pattern_receive(i, 0, 0, DATA);
        }
        pattern_send(0, 0, 1, MARKER);
        pattern_receive(0, 0, 1, MARKER);
        pattern_send(0, 0, 0, MARKER);
    } else if (rank == 0) {
        for (int i = 0; i < ROUND_TRIPS; i++) {
            pattern_receive(i, KIB, 2, DATA);
            pattern_send(i, 0, 2, DATA);
        }
        pattern_receive(0, 0, 2, MARKER);
        for (int i = 0; i < MESSAGES - 1; i++)
            MPI_Recv(data, KIB, MPI_BYTE, 1, DATA, WORLD, MPI_STATUS_IGNORE);
    }
}

JOB_TEST(a_stalled_receiver_never_completes_a_synchronous_send)
{
    unsigned char *data = pattern_new(1, 300 * (size_t)KIB);
    MPI_Request requests[3];
    int done[2];
    if (rank == 1) {
        MPI_Issend(data, 8, MPI_BYTE, 0, DATA, WORLD, &requests[0]);
        MPI_Issend(data, 300 * KIB, MPI_BYTE, 0, DATA, WORLD, &requests[1]);
        /* This one is pulled, so the receiver has been stalled for long enough. */
        MPI_Isend(data, 300 * KIB, MPI_BYTE, 0, DATA, WORLD, &requests[2]);
        MPI_Wait(&requests[2], MPI_STATUS_IGNORE);
        MPI_Test(&requests[0], &done[0], MPI_STATUS_IGNORE);
        MPI_Test(&requests[1], &done[1], MPI_STATUS_IGNORE);
        CHECK(!done[0] && !done[1]);
    }
    MPI_Barrier(WORLD);
    for (int i = 0; rank == 0 && i < 3; i++)
        pattern_receive(1, i ? 300 * KIB : 8, 1, DATA);
    if (rank == 1)
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    free(data);
}

JOB_TEST(sends_that_nobody_receives_do_not_hold_up_the_end)
{
    for (int i = 0; rank == 2 && i < 50000; i++) {
        MPI_Request request;
        MPI_Isend(NULL, 0, MPI_BYTE, 1, 99, WORLD, &request);
        MPI_Request_free(&request);
        CHECK(request == MPI_REQUEST_NULL);
    }
}
