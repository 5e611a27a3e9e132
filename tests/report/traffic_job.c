/* Jobs whose traffic is known. Each rank keeps its own books, and prints "FROM TO BYTES" lines.
 *
 *     traffic_job incast [SCALE] | kinds | absent | collectives | reversed | burst FILE | loss |
 *                 spawn | results FILE | fill_disk | endless
 */
#include <mpi.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum { MOST_RANKS = 64, SHORT = 4096, LONG = 256 * 1024, INCAST_SENDERS = 8, TAGS = 1000 };

static int rank, size, next, previous;
static long books[MOST_RANKS][MOST_RANKS];
static char out[4 * LONG], in[4 * LONG];

static void exchange(int to, int from, int bytes)
{
    MPI_Sendrecv(out, bytes, MPI_BYTE, to, 0, in, bytes, MPI_BYTE, from, 0, WORLD,
                 MPI_STATUS_IGNORE);
    books[rank][to] += bytes;
}

static void go_round(int rounds)
{
    for (int round = 0; round < rounds; round++) {
        exchange(next, previous, 8 * SHORT);
        exchange(previous, next, SHORT + round);
        usleep(1000);
    }
}

/* Ranks 1 to 8 send to rank 0, which is slow. Any others pair off meanwhile. */
static void flood(int rounds)
{
    int senders = size - 1 < INCAST_SENDERS ? size - 1 : INCAST_SENDERS;
    int partner = senders + size - rank;
    for (int round = 0; round < rounds; round++) {
        for (int sender = 1; rank == 0 && sender <= senders; sender++) {
            usleep(2000);
            MPI_Recv(in, LONG, MPI_BYTE, sender, 1, WORLD, MPI_STATUS_IGNORE);
        }
        if (rank > senders) {
            usleep(2000 * (unsigned)senders);
            exchange(partner, partner, 15 * SHORT);
        } else if (rank > 0) {
            MPI_Ssend(out, LONG, MPI_BYTE, 0, 1, WORLD);
            books[rank][0] += LONG;
        }
    }
}

static void incast(int scale)
{
    /* So that the last rank does not stall on a connection to rank 0. */
    exchange(previous, next, 0);
    go_round(10 * scale);
    flood(12 * scale);
    go_round(10 * scale);
}

/* Until standard input ends. */
static void endless(void)
{
    if (rank == 0 && write(STDOUT_FILENO, "running\n", 8) != 8)
        abort();
    for (int is_over = 0; !is_over; MPI_Bcast(&is_over, 1, MPI_INT, 0, WORLD)) {
        flood(4);
        is_over = rank == 0 && poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) > 0;
    }
}

typedef int start_send(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static void pass_on(start_send *start, int count, MPI_Datatype type)
{
    int bytes;
    MPI_Request request;
    MPI_Type_size(type, &bytes);
    start(out, count, type, next, 0, WORLD, &request);
    MPI_Recv(in, count, type, previous, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    books[rank][next] += (long)count * bytes;
}

static void send_in_every_way(void)
{
    MPI_Datatype strided;
    MPI_Type_vector(3, 1, 2, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    for (int count = 0; count < 30000; count = 9 * count + 1) {
        pass_on(MPI_Isend, 30 * count, MPI_BYTE);
        pass_on(MPI_Issend, count, MPI_INT);
        pass_on(MPI_Isend, count, strided);
    }
    MPI_Type_free(&strided);
    exchange(rank, rank, SHORT);
    MPI_Send(out, SHORT, MPI_BYTE, MPI_PROC_NULL, 0, WORLD);

    MPI_Request requests[2];
    MPI_Psend_init(out, 4, SHORT, MPI_BYTE, next, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(in, 4, SHORT, MPI_BYTE, previous, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Pready_range(0, 3, requests[0]);
    for (int i = 0; i < 2; i++) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        MPI_Request_free(&requests[i]);
    }
    books[rank][next] += 4 * SHORT;

    /* Its data never leaves. */
    MPI_Issend(out, LONG, MPI_BYTE, next, 9, WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

static void reach_into_a_window(void)
{
    char *memory;
    MPI_Win window;
    long one = 1, old[2];
    MPI_Win_allocate(3 * LONG, 1, MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, LONG, MPI_BYTE, next, 0, LONG, MPI_BYTE, window);
    MPI_Get(in, LONG / 2, MPI_BYTE, next, LONG, LONG / 2, MPI_BYTE, window);
    MPI_Accumulate(out, 100, MPI_INT, next, 2 * LONG, 100, MPI_INT, MPI_BOR, window);
    MPI_Fetch_and_op(&one, &old[0], MPI_LONG, next, 2 * LONG + SHORT, MPI_BOR, window);
    MPI_Fetch_and_op(NULL, &old[1], MPI_LONG, next, 2 * LONG + SHORT, MPI_NO_OP, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    books[rank][next] += LONG + 100 * sizeof(int) + sizeof one;
    books[next][rank] += LONG / 2 + sizeof old;
}

/* These move only within MPI_Finalize. */
static void leave_a_transfer_behind(void)
{
    MPI_Request request;
    MPI_Isend(out, 2 * LONG, MPI_BYTE, next, 2, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Irecv(in, 2 * LONG, MPI_BYTE, previous, 2, WORLD, &request);
    MPI_Request_free(&request);
    books[rank][next] += 2 * LONG;
}

/* First the sender is away, and then the receiver, so that the other may copy through the kernel.
 */
static void absent(void)
{
    for (int away = 0; away < 2; away++) {
        MPI_Request request;
        MPI_Barrier(WORLD);
        if (rank == 0)
            MPI_Isend(out, sizeof out, MPI_BYTE, 1, 0, WORLD, &request);
        else
            MPI_Irecv(in, sizeof in, MPI_BYTE, 0, 0, WORLD, &request);
        if (rank == away)
            usleep(20 * 1000);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    books[0][1] = rank * 2 * (long)sizeof in;
}

/* The books are those of the direct path, with rank 1 as the root. */
static void collectives(void)
{
    enum { ROOT = 1 };
    MPI_Barrier(WORLD);
    MPI_Bcast(out, LONG, MPI_BYTE, ROOT, WORLD);
    MPI_Scatter(out, 1, MPI_BYTE, in, 1, MPI_BYTE, ROOT, WORLD);
    MPI_Gather(out, 10, MPI_BYTE, in, 10, MPI_BYTE, ROOT, WORLD);
    MPI_Reduce(out, in, 5, MPI_INT, MPI_SUM, ROOT, WORLD);
    MPI_Allgather(out, 100, MPI_BYTE, in, 100, MPI_BYTE, WORLD);
    MPI_Alltoall(out, 1000, MPI_BYTE, in, 1000, MPI_BYTE, WORLD);
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Allreduce(out, in, LONG / 4, MPI_INT, MPI_SUM, WORLD);
    for (int peer = 0; peer < size; peer++)
        if (peer != rank)
            books[rank][peer] = (rank == ROOT ? LONG + 1 : 0) + (peer == ROOT ? 10 + 20 : 0) + 100 +
                                1000 + 4 + 2 * LONG / size;
}

/* Rank 0 posts its receives early and rank 1 late, and each gets its messages in reverse. */
static void reversed(void)
{
    static MPI_Request requests[TAGS];
    for (int tag = 0; rank == 0 && tag < TAGS; tag++)
        MPI_Irecv(NULL, 0, MPI_BYTE, 1, tag, WORLD, &requests[tag]);
    for (int tag = TAGS; rank == 0 && tag >= 0; tag--)
        MPI_Send(NULL, 0, MPI_BYTE, 1, tag, WORLD);
    for (int tag = 0; rank == 1 && tag <= TAGS; tag++)
        MPI_Recv(NULL, 0, MPI_BYTE, 0, tag, WORLD, MPI_STATUS_IGNORE);
    for (int tag = TAGS - 1; tag >= 0; tag--) {
        if (rank == 1)
            MPI_Send(NULL, 0, MPI_BYTE, 0, tag, WORLD);
        else
            MPI_Wait(&requests[tag], MPI_STATUS_IGNORE);
    }
}

static void write_results(const char *path)
{
    FILE *file = fopen(path, "w");
    if (!file)
        abort();
    fputs("[42]", file);
    fclose(file);
}

/* Short messages, more than the credit, to a rank that stays out of MPI until `sign` exists. */
static void burst(const char *sign)
{
    enum { MESSAGES = 3000, BYTES = 512 };
    static MPI_Request requests[MESSAGES];
    for (int i = 0; rank == 1 && i < MESSAGES; i++)
        MPI_Isend(out, BYTES, MPI_BYTE, 0, 0, WORLD, &requests[i]);
    if (rank == 1)
        write_results(sign);
    while (access(sign, F_OK) != 0)
        usleep(1000);
    for (int i = 0; i < MESSAGES; i++) {
        if (rank == 0)
            MPI_Recv(in, BYTES, MPI_BYTE, 1, 0, WORLD, MPI_STATUS_IGNORE);
        else
            MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    }
    books[1][0] = rank * MESSAGES * BYTES;
}

/* Rank 2 dies, and rank 1 has a long message waiting for it. */
static void loss(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    exchange(next, previous, SHORT);
    if (rank == 2)
        _exit(1);
    if (rank == 1 && MPI_Send(out, 2 * LONG, MPI_BYTE, 2, 0, WORLD) == MPI_SUCCESS)
        abort();
}

/* The child outlives its parent's report. */
static void spawn(char **argv)
{
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL) {
        MPI_Comm_spawn(argv[0], argv + 1, 1, MPI_INFO_NULL, 0, WORLD, &other, MPI_ERRCODES_IGNORE);
        MPI_Send(out, LONG, MPI_BYTE, 0, 0, other);
        MPI_Comm_disconnect(&other);
    } else {
        MPI_Recv(in, LONG, MPI_BYTE, 0, 0, other, MPI_STATUS_IGNORE);
        MPI_Comm_disconnect(&other);
        usleep(100 * 1000);
    }
}

static void fill_disk(void)
{
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000});
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    if (argc < 2 || size > MOST_RANKS || chdir("/") != 0)
        MPI_Abort(WORLD, 3);
    if (strcmp(argv[1], "incast") == 0) {
        incast(argc > 2 ? (int)strtol(argv[2], NULL, 10) : 1);
    } else if (strcmp(argv[1], "kinds") == 0) {
        send_in_every_way();
        reach_into_a_window();
        leave_a_transfer_behind();
    } else if (strcmp(argv[1], "collectives") == 0) {
        collectives();
    } else if (strcmp(argv[1], "reversed") == 0) {
        reversed();
    } else if (strcmp(argv[1], "burst") == 0) {
        burst(argv[2]);
    } else if (strcmp(argv[1], "loss") == 0) {
        loss();
    } else if (strcmp(argv[1], "spawn") == 0) {
        spawn(argv);
    } else if (strcmp(argv[1], "absent") == 0) {
        absent();
    } else if (strcmp(argv[1], "results") == 0) {
        write_results(argv[2]);
    } else if (strcmp(argv[1], "fill_disk") == 0) {
        fill_disk();
    } else {
        endless();
    }
    MPI_Finalize();
    for (int from = 0; from < size; from++)
        for (int to = 0; to < size; to++)
            if (books[from][to])
                printf("%d %d %ld\n", from, to, books[from][to]);
    return 0;
}
