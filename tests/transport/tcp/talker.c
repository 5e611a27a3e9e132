/* Cases that the Python tests beside this run one at a time, on the networks that they make. */
#include "support/pattern.h"

#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { MIB = 1 << 20, MOST_DESCRIPTORS = 1024 };

/* The local port of a TCP socket that listens, or of one that does not; else zero. */
static int port_of(int fd, int listens)
{
    struct sockaddr_in6 address = {0};
    int is_listening = 0;
    getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, &is_listening, &(socklen_t){sizeof(int)});
    int is_tcp = address.sin6_family == AF_INET || address.sin6_family == AF_INET6;
    return is_tcp && is_listening == listens ? ntohs(address.sin6_port) : 0;
}

static void say(const char *what, int number)
{
    printf("%s %d\n", what, number);
    fflush(stdout);
}

static void bounce(int bytes)
{
    for (int sender = 0; sender < 2; sender++) {
        if (rank == sender)
            pattern_send(bytes, bytes, 1 - rank, 0);
        else if (rank == 1 - sender)
            pattern_receive(bytes, bytes, 1 - rank, 0);
    }
}

JOB_TEST(hello)
{
    bounce(8);
    bounce(MIB);
}

/* Rank 1 waits in MPI, and so answers callers, until rank 0 has read a line. */
JOB_TEST(listen_for_strangers)
{
    for (int fd = 0; rank == 1 && fd < MOST_DESCRIPTORS; fd++)
        if (port_of(fd, 1))
            say("port", port_of(fd, 1));
    CHECK(rank == 1 || getchar() == '\n');
    bounce(1000);
}

/* Nobody leaves, and so closes a socket, until all have counted. */
JOB_TEST(ring)
{
    int next = (rank + 1) % size, previous = (rank + size - 1) % size, sockets = 0;
    for (int lap = 0; lap < 3; lap++) {
        for (int fd = 0; lap == 1 && fd < MOST_DESCRIPTORS; fd++)
            sockets += port_of(fd, 0) != 0;
        if (rank > 0)
            pattern_receive(lap, 100, previous, 0);
        pattern_send(lap, 100, next, 0);
        if (rank == 0)
            pattern_receive(lap, 100, previous, 0);
    }
    say("sockets", sockets);
}

/* Without the barrier that follows every case. */
JOB_TEST(finalize_at_once)
{
    exit(MPI_Finalize());
}

JOB_TEST(bulk)
{
    MPI_Datatype every_other;
    MPI_Type_vector(MIB, 1, 2, MPI_BYTE, &every_other);
    MPI_Type_commit(&every_other);
    unsigned char *spread = pattern_new(-1, 2 * (size_t)MIB);
    job_return_errors();
    for (int round = 0; round < 8; round++) {
        bounce(MIB + round);
        /* Stripes also feed a layout with gaps, and a buffer that is too short. */
        for (int i = 0; rank == 0 && i < 2; i++)
            pattern_send(round, MIB, 1, 0);
        if (rank == 0)
            continue;
        MPI_Recv(spread, 1, every_other, 0, 0, WORLD, MPI_STATUS_IGNORE);
        for (size_t i = 0; i < MIB; i++)
            CHECK_EQUAL(spread[2 * i], pattern_byte(round, i));
        CHECK_ERROR(MPI_Recv(spread, MIB / 3, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE),
                    MPI_ERR_TRUNCATE, "");
        CHECK(pattern_holds(spread, round, 0, MIB / 3));
    }
    MPI_Type_free(&every_other);
    free(spread);
}

/* Rank 1 is away for longer than the timeout: before the handshake, and with its window full. */
JOB_TEST(busy)
{
    enum { BYTES = 32 * MIB };
    unsigned char *data = pattern_new(rank, BYTES);
    MPI_Request request;
    if (rank == 0) {
        MPI_Send(data, BYTES, MPI_BYTE, 1, 0, WORLD);
    } else {
        sleep(3);
        MPI_Probe(0, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Irecv(data, BYTES, MPI_BYTE, 0, 0, WORLD, &request);
        sleep(3);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    CHECK(pattern_holds(data, 0, 0, BYTES));
    free(data);
}

static sigset_t signals;

/* Called before the other rank can know whom to signal. */
static void hold_signal(void)
{
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    sigprocmask(SIG_BLOCK, &signals, NULL);
}

static void await_signal(void)
{
    CHECK_EQUAL(sigtimedwait(&signals, NULL, &(struct timespec){.tv_sec = 20}), SIGUSR1);
}

/* Of three ranks, rank 2 stays out of MPI until rank 0's first send to it has returned. */
JOB_TEST(first_send_to_an_absent_rank)
{
    pid_t absent = getpid();
    hold_signal();
    if (rank < 2)
        MPI_Recv(&absent, sizeof absent, MPI_BYTE, rank + 1, 1, WORLD, MPI_STATUS_IGNORE);
    if (rank > 0)
        MPI_Send(&absent, sizeof absent, MPI_BYTE, rank - 1, 1, WORLD);
    if (rank == 0) {
        pattern_send(0, 8, 2, 0);
        kill(absent, SIGUSR1);
    } else if (rank == 2) {
        await_signal();
        pattern_receive(0, 8, 0, 0);
    }
}

/* Rank 0 stays out of MPI after a burst, until rank 1 has had all of it. */
JOB_TEST(burst_then_away)
{
    pid_t own = getpid(), other;
    hold_signal();
    MPI_Sendrecv(&own, sizeof own, MPI_BYTE, 1 - rank, 1, &other, sizeof own, MPI_BYTE, 1 - rank, 1,
                 WORLD, MPI_STATUS_IGNORE);
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 20; i++)
            if (rank == 0)
                MPI_Send(NULL, 0, MPI_BYTE, 1, 0, WORLD);
            else
                MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        if (rank == 0)
            await_signal();
        else
            kill(other, SIGUSR1);
    }
}

/* Rank 1 looks in less often than the timeout, so every step of the handshake is late. */
JOB_TEST(rare_polls)
{
    for (int found = rank == 0; !found; usleep(900000))
        for (int i = 0; i < 20; i++)
            MPI_Iprobe(0, 0, WORLD, &found, MPI_STATUS_IGNORE);
    bounce(8);
}

/* The first message waits for a line of input. */
JOB_TEST(late_hello)
{
    say("talking", rank);
    CHECK(rank == 1 || getchar() == '\n');
    bounce(8);
}

/* These two go on for a minute, or until the test cuts the link. */
JOB_TEST(chatter)
{
    bounce(8);
    say("talking", rank);
    for (double end = MPI_Wtime() + 60; MPI_Wtime() < end;)
        bounce(8);
}

JOB_TEST(silence)
{
    bounce(8);
    say("talking", rank);
    if (rank == 1)
        sleep(60);
    bounce(8);
}
