/* The totally ordered broadcast. */
#include "away.h"
#include "support/random.h"

#include <mpi-ext.h>
#include <stdbool.h>
#include <stdlib.h>

enum { EACH = 40, LONGEST = 70000 };

/* Every tenth is too long to be sent eagerly. */
static int length_of(int serial)
{
    return serial % 10 == 9 ? LONGEST : 2 + serial;
}

/* A message says which of its sender's it is, and how many that had received by then. */
static int *broadcast(int serial, int received, MPI_Comm comm, MPI_Request *request)
{
    int *message = malloc(length_of(serial) * sizeof *message);
    for (int i = 0; i < length_of(serial); i++)
        message[i] = i == 1 ? received : serial;
    MPIX_Ibcast_ordered(message, length_of(serial), MPI_INT, comm, request);
    return message;
}

/* Returns the sender. */
static int receive(int number, int *next_serials, MPI_Comm comm)
{
    static int message[LONGEST];
    MPI_Status status;
    MPI_Recv(message, LONGEST, MPI_INT, MPI_ANY_SOURCE, number, comm, &status);
    int count, serial = next_serials[status.MPI_SOURCE]++;
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK_EQUAL(count, length_of(serial));
    CHECK(message[1] <= number);
    for (int i = 0; i < count; i++)
        CHECK(i == 1 || message[i] == serial);
    return status.MPI_SOURCE;
}

struct talk {
    int sent;
    int *messages[EACH];
    MPI_Request requests[EACH];
    uint64_t digest; /* Of the order of the senders. */
};

/* Sends and receives at random moments, until `total` messages have come. */
static void converse(struct talk *talk, int own_count, int total, MPI_Comm comm)
{
    int *next_serials = calloc(size, sizeof *next_serials);
    uint64_t seed = rank;
    for (int received = 0, has_come; received < total;) {
        if (random_below(&seed, 4) == 0)
            usleep(random_below(&seed, 500));
        MPI_Iprobe(MPI_ANY_SOURCE, received, comm, &has_come, MPI_STATUS_IGNORE);
        if (talk->sent < own_count && (!has_come || random_below(&seed, 2))) {
            int serial = talk->sent++;
            talk->messages[serial] = broadcast(serial, received, comm, &talk->requests[serial]);
        } else {
            talk->digest = talk->digest * 1000003 + receive(received++, next_serials, comm);
        }
    }
    free(next_serials);
}

static void finish(struct talk *talk, MPI_Comm *comm)
{
    MPI_Comm_free(comm);
    for (int i = 0; i < talk->sent; i++) {
        MPI_Wait(&talk->requests[i], MPI_STATUS_IGNORE);
        free(talk->messages[i]);
    }
    uint64_t first = talk->digest;
    MPI_Bcast(&first, 1, MPI_UINT64_T, 0, WORLD);
    CHECK(talk->digest == first);
}

JOB_TEST(all_deliver_one_sequence_under_random_delays)
{
    MPI_Comm reversed, comms[2];
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPIX_Comm_dup_ordered(WORLD, &comms[0]);
    MPIX_Comm_dup_ordered(reversed, &comms[1]);
    MPI_Comm_free(&reversed);
    for (int i = 0; i < 2; i++) {
        struct talk talk = {0};
        converse(&talk, EACH, EACH * size, comms[i]);
        finish(&talk, &comms[i]);
    }
}

/* Rank 0 gives out the numbers. The absent rank has sent, too. */
JOB_TEST(a_member_that_is_away_holds_up_nobody)
{
    for (int absent = 0; absent < 2; absent++) {
        MPI_Comm comm, others;
        MPIX_Comm_dup_ordered(WORLD, &comm);
        MPI_Comm_split(WORLD, rank == absent, rank, &others);
        pid_t pid = prepare_absence(absent);
        struct talk talk = {0};
        if (rank == absent) {
            for (; talk.sent < EACH; talk.sent++)
                talk.messages[talk.sent] = broadcast(talk.sent, 0, comm, &talk.requests[talk.sent]);
            stay_away();
        }
        converse(&talk, EACH, EACH * size, comm);
        MPI_Barrier(others);
        if (rank == size - 1)
            recall(pid);
        finish(&talk, &comm);
        MPI_Comm_free(&others);
    }
}

JOB_TEST(a_flood_of_empty_broadcasts_arrives_in_order)
{
    enum { FLOOD = 1000 };
    static MPI_Request requests[FLOOD];
    MPI_Comm comm;
    MPIX_Comm_dup_ordered(WORLD, &comm);
    struct talk talk = {0};
    for (int i = 0; i < FLOOD; i++)
        MPIX_Ibcast_ordered(NULL, 0, MPI_INT, comm, &requests[i]);
    for (int number = 0; number < FLOOD * size; number++) {
        MPI_Status status;
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, number, comm, &status);
        talk.digest = talk.digest * 1000003 + status.MPI_SOURCE;
    }
    for (int i = 0; i < FLOOD; i++)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    finish(&talk, &comm);
}

JOB_TEST(a_broadcast_that_cannot_be_numbered_is_an_error)
{
    job_return_errors();
    MPI_Request request;
    CHECK_ERROR(MPIX_Ibcast_ordered(&rank, 1, MPI_INT, WORLD, &request), MPI_ERR_COMM,
                "MPIX_Comm_dup_ordered");
    MPI_Comm comm;
    MPIX_Comm_dup_ordered(WORLD, &comm);
    if (rank == 0)
        MPI_Comm_free(&comm);
    MPI_Barrier(WORLD);
    if (rank > 0) {
        MPIX_Ibcast_ordered(&rank, 1, MPI_INT, comm, &request);
        CHECK_ERROR(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_COMM, "already freed");
        MPI_Comm_free(&comm);
    }
    MPI_Barrier(WORLD);
}
