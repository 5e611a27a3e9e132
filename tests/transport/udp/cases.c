/* Cases that udp_test.py runs one at a time, beside those of tcp/talker.c. */
#include "support/pattern.h"

#include <stdio.h>
#include <unistd.h>

enum { KIB = 1 << 10, MIB = 1 << 20 };

static MPI_T_pvar_session session;

static MPI_T_pvar_handle start_counting(const char *name, int class)
{
    int index, count;
    MPI_T_pvar_handle handle;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &(int){0});
    CHECK_EQUAL(MPI_T_pvar_get_index(name, class, &index), MPI_SUCCESS);
    MPI_T_pvar_session_create(&session);
    MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count);
    MPI_T_pvar_start(session, handle);
    return handle;
}

static unsigned long long count_of(MPI_T_pvar_handle handle)
{
    unsigned long long value;
    MPI_T_pvar_read(session, handle, &value);
    return value;
}

static void say_count(MPI_T_pvar_handle handle)
{
    if (rank == 0)
        printf("counted %llu\n", count_of(handle));
    MPI_T_pvar_session_free(&session);
    MPI_T_finalize();
}

/* Rank 0 lets the test change the network. */
static void pause_for_test(void)
{
    if (rank == 0) {
        printf("paused\n");
        fflush(stdout);
        CHECK_EQUAL(getchar(), '\n');
    }
}

static void send_pattern(int number, int bytes)
{
    if (rank == 0)
        pattern_send(number, bytes, 1, 0);
    else
        pattern_receive(number, bytes, 0, 0);
    MPI_Barrier(WORLD);
}

JOB_TEST(transfers_around_a_pause)
{
    MPI_T_pvar_handle resent = start_counting("datagrams_resent", MPI_T_PVAR_CLASS_COUNTER);
    for (int round = 0; round < 8; round++) {
        if (round == 4)
            pause_for_test();
        send_pattern(round, 100);
        send_pattern(round, MIB + round);
    }
    pause_for_test();
    send_pattern(0, 8);
    say_count(resent);
}

/* Rank 0 stays out of MPI from its send until the test has seen that arrive. */
JOB_TEST(last_word)
{
    send_pattern(0, 8);
    pause_for_test();
    if (rank == 0) {
        pattern_send(1, 8, 1, 0);
        pause_for_test();
    } else {
        pattern_receive(1, 8, 0, 0);
        printf("received\n");
        fflush(stdout);
    }
}

/* Far more than a window, so most of them queue up, and then share packets. */
JOB_TEST(queued_messages_of_all_lengths)
{
    enum { MESSAGES = 120 };
    static const int sizes[] = {64 * KIB, 4 * KIB + 1, 0, 20 * KIB, 63 * KIB, 8, 62000, 100 * KIB};
    MPI_Request requests[MESSAGES];
    unsigned char *buffers[MESSAGES];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < MESSAGES; i++)
            buffers[i] = pattern_new(rank == 0 ? i : -1, (size_t)sizes[i % 8] + 1);
        for (int i = 0; i < MESSAGES; i++) {
            if (rank == 0)
                MPI_Isend(buffers[i], sizes[i % 8], MPI_BYTE, 1, 0, WORLD, &requests[i]);
            else
                MPI_Irecv(buffers[i], sizes[i % 8], MPI_BYTE, 0, 0, WORLD, &requests[i]);
        }
        for (int i = 0; i < MESSAGES; i++) {
            MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
            CHECK(pattern_holds(buffers[i], i, 0, (size_t)sizes[i % 8]));
            free(buffers[i]);
        }
    }
}

static void broadcast(int number, int bytes, int root)
{
    unsigned char *data = pattern_new(rank == root ? number : -1, (size_t)bytes);
    MPI_Bcast(data, bytes, MPI_BYTE, root, WORLD);
    CHECK(pattern_holds(data, number, 0, (size_t)bytes));
    free(data);
}

/* A member that is late gets its own copy, so this goes on until the given bytes have been cast. */
JOB_TEST(broadcasts)
{
    enum { LEAST_ROUNDS = 8, MOST_ROUNDS = 200 };
    unsigned long long wanted_bytes = strtoull(job_arguments[0], NULL, 10);
    MPI_T_pvar_handle cast = start_counting("bytes_multicast", MPI_T_PVAR_CLASS_AGGREGATE);
    for (int round = 0, goes_on = 1; goes_on; round++) {
        broadcast(round, 100 * KIB + round, 0);
        broadcast(round, 100 * KIB, size - 1);
        broadcast(round, 8, 0);
        broadcast(round, 400 * KIB + round, 0);
        MPI_Barrier(WORLD);
        goes_on = round < (count_of(cast) < wanted_bytes ? MOST_ROUNDS : LEAST_ROUNDS);
        MPI_Bcast(&goes_on, 1, MPI_INT, 0, WORLD);
    }
    say_count(cast);
}

static int set_priority(MPI_Comm comm, const char *priority)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "sluice_priority", priority);
    int code = MPI_Comm_set_info(comm, info);
    MPI_Info_free(&info);
    return code;
}

/* Messages of all sizes stay in order, on communicators whose priorities change under them. */
JOB_TEST(priorities)
{
    enum { MESSAGES = 24 };
    static const int sizes[] = {MIB, 8, 20 * KIB, 1000};
    static const char *const priorities[] = {"low", " High ", "normal"};
    MPI_Comm comms[2];
    MPI_Request requests[MESSAGES];
    unsigned char *buffers[MESSAGES];
    job_return_errors();
    CHECK_ERROR(set_priority(WORLD, "urgent"), MPI_ERR_INFO_VALUE, "low, normal or high");
    MPI_Comm_dup(WORLD, &comms[0]);
    MPI_Comm_dup(WORLD, &comms[1]);
    for (int i = 0; i < MESSAGES; i++) {
        MPI_Comm comm = comms[i / 5 % 2];
        buffers[i] = pattern_new(rank == 0 ? i : -1, MIB);
        CHECK_EQUAL(set_priority(comm, priorities[i / 5 % 3]), MPI_SUCCESS);
        if (rank == 0)
            MPI_Isend(buffers[i], sizes[i % 4], MPI_BYTE, 1, 0, comm, &requests[i]);
        else
            MPI_Irecv(buffers[i], MIB, MPI_BYTE, 0, 0, comm, &requests[i]);
    }
    for (int i = 0; i < MESSAGES; i++) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        CHECK(pattern_holds(buffers[i], i, 0, (size_t)sizes[i % 4]));
        free(buffers[i]);
    }
    MPI_Comm_free(&comms[0]);
    MPI_Comm_free(&comms[1]);
}

/* The test holds the link to a rate at which the long message cannot end before the short one. */
JOB_TEST(a_short_message_passes_a_long_one)
{
    enum { BYTES = 8 * MIB };
    unsigned char *data = pattern_new(rank, BYTES);
    MPI_Request request;
    if (rank == 0) {
        MPI_Isend(data, BYTES, MPI_BYTE, 1, 0, WORLD, &request);
        pattern_receive(1, 8, 1, 1);
        pattern_send(2, 3000, 1, 1);
    } else {
        int is_done;
        MPI_Probe(0, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Irecv(data, BYTES, MPI_BYTE, 0, 0, WORLD, &request);
        pattern_send(1, 8, 0, 1);
        pattern_receive(2, 3000, 0, 1);
        MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE);
        CHECK(!is_done);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(pattern_holds(data, 0, 0, BYTES));
    free(data);
}

/* Rank 1 is away for the given seconds with a message waiting, and then the two are idle. */
JOB_TEST(away)
{
    send_pattern(0, MIB);
    if (rank == 1)
        sleep((unsigned)strtoul(job_arguments[0], NULL, 10));
    send_pattern(1, 8);
    send_pattern(2, MIB);
}
