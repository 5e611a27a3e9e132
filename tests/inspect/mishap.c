/* A job that waits, and to which the mishap that its argument names then happens.
 *
 * Rank 1 waits in MPI_Recv for rank 0, with something in each of its queues, and any higher ranks
 * wait in a barrier. Rank 0 stays outside MPI until it has read a line. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum { POSTED_TAG = 5, OFFERED_TAG, AWAITED_TAG, KEPT_TAG, LONG_TAG };
enum { LONG_BYTES = 8 << 20, SPARE_BYTES = 4 << 20, MOST_FDS = 64, ABORT_CODE = 3 };

static char payload[] = "confidential";
static const char *mishap;

static int is(const char *name)
{
    return strcmp(mishap, name) == 0;
}

static void limit_memory(void)
{
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(pages, sizeof pages, file) || fclose(file) != 0)
        abort();
    rlim_t bytes = strtoul(pages, NULL, 10) * (rlim_t)getpagesize() + SPARE_BYTES;
    setrlimit(RLIMIT_AS, &(struct rlimit){bytes, RLIM_INFINITY});
}

/* This process has no TCP connection but the one to rank 1. */
static void garble_connection(void)
{
    char garbage[64];
    memset(garbage, 0xee, sizeof garbage);
    for (int fd = 0; fd < MOST_FDS; fd++) {
        struct sockaddr_storage peer = {0};
        if (getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0 &&
            peer.ss_family != AF_UNIX)
            send(fd, garbage, sizeof garbage, 0);
    }
    pause();
}

static void be_rank_0(void)
{
    static char long_message[LONG_BYTES];
    MPI_Send(payload, sizeof payload, MPI_CHAR, 1, KEPT_TAG, WORLD);
    MPI_Probe(1, OFFERED_TAG, WORLD, MPI_STATUS_IGNORE); /* last call */
    if (getchar() == EOF && is("wait"))
        pause();
    if (is("garble"))
        garble_connection();
    if (is("starve"))
        MPI_Send(long_message, LONG_BYTES, MPI_CHAR, 1, LONG_TAG, WORLD);
    if (is("crash"))
        MPI_Send(mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 8, /* crash */
                 MPI_CHAR, 1, 0, WORLD);
    if (is("misuse"))
        MPI_Send(payload, 1, MPI_CHAR, 99, 0, WORLD);
    if (is("exit"))
        exit(ABORT_CODE);
    if (is("fork") && fork() == 0)
        _exit(MPI_Barrier(MPI_COMM_SELF));
    if (is("fork") && wait(NULL) > 0)
        raise(SIGABRT);
    MPI_Recv(NULL, 0, MPI_CHAR, 1, OFFERED_TAG, WORLD, MPI_STATUS_IGNORE);
    MPI_Send(NULL, 0, MPI_CHAR, 1, POSTED_TAG, WORLD);
    MPI_Send(NULL, 0, MPI_CHAR, 1, AWAITED_TAG, WORLD);
}

static void be_rank_1(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(NULL, 0, MPI_CHAR, MPI_ANY_SOURCE, POSTED_TAG, WORLD, &requests[0]);
    MPI_Issend(NULL, 0, MPI_CHAR, 0, OFFERED_TAG, WORLD, &requests[1]);
    if (is("starve"))
        limit_memory();
    MPI_Recv(NULL, 0, MPI_CHAR, 0, AWAITED_TAG, WORLD, MPI_STATUS_IGNORE); /* awaits */
    MPI_Recv(payload, sizeof payload, MPI_CHAR, 0, KEPT_TAG, WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(2, requests, statuses);
}

/* Rank 0 has no part in it. */
static int deadlock(int rank, int size, int exit_status)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (rank > 0)
        MPI_Recv(NULL, 0, MPI_CHAR, 1 + rank % (size - 1), 0, WORLD, MPI_STATUS_IGNORE); /* ring */
    MPI_Finalize();
    return exit_status;
}

int main(int argc, char **argv)
{
    int rank, size;
    mishap = argv[argc - 1];
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    if (is("abort"))
        MPI_Abort(WORLD, ABORT_CODE);
    if (is("deadlock"))
        return deadlock(rank, size, argc > 2 ? ABORT_CODE : EXIT_SUCCESS);
    if (rank == 0)
        be_rank_0();
    else if (rank == 1)
        be_rank_1();
    MPI_Barrier(WORLD); /* barrier */
    return MPI_Finalize();
}
