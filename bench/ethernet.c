/* Traffic to or from rank 0, for ethernet.py, which builds this for each MPI. It prints "NAME
 * VALUE".
 *
 *     ethernet incast|crowd|beside|within|stream|broadcast SECONDS */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum { BLOCK_BYTES = 64 << 10, BULK_BYTES = 1 << 20, BULK_DEPTH = 2, MOST_SAMPLES = 1 << 20 };
enum { DATA, GO, STOP, PING };
static const double WARM_UP_S = 0.3, PING_GAP_S = 300e-6;

static int rank, size;
static double seconds, start_s;
static char *buffers;
static double samples[MOST_SAMPLES];
static int sample_count;

static int is_warm(void)
{
    return MPI_Wtime() >= start_s;
}

static int is_over(void)
{
    return MPI_Wtime() >= start_s + seconds;
}

static void add_sample(double since_s)
{
    if (since_s >= start_s && sample_count < MOST_SAMPLES)
        samples[sample_count++] = MPI_Wtime() - since_s;
}

static int ascending(const void *left, const void *right)
{
    double x = *(const double *)left, y = *(const double *)right;
    return (x > y) - (x < y);
}

static void print_times(void)
{
    qsort(samples, (size_t)sample_count, sizeof *samples, ascending);
    printf("median_ms %g\np99_ms %g\n", 1e3 * samples[sample_count / 2],
           1e3 * samples[sample_count * 99 / 100]);
}

static void print_goodput(double bytes, double since_s)
{
    printf("mbit_s %g\n", bytes * 8e-6 / (MPI_Wtime() - since_s));
}

/* Each sender gives a block whenever it is asked. */
static void serve_blocks(void)
{
    for (MPI_Status status;;) {
        MPI_Recv(NULL, 0, MPI_BYTE, 0, MPI_ANY_TAG, WORLD, &status);
        if (status.MPI_TAG == STOP)
            return;
        MPI_Send(buffers, BLOCK_BYTES, MPI_BYTE, 0, DATA, WORLD);
    }
}

struct source {
    double asked_s, busy_s, blocks;
};

static void ask(int sender, struct source *sources, MPI_Request *requests)
{
    sources[sender].asked_s = MPI_Wtime();
    MPI_Irecv(buffers + (size_t)sender * BLOCK_BYTES, BLOCK_BYTES, MPI_BYTE, sender + 1, DATA,
              WORLD, &requests[sender]);
    MPI_Send(NULL, 0, MPI_BYTE, sender + 1, GO, WORLD);
}

/* Jain's index, of each sender's rate while it had a block to send. */
static void print_fairness(const struct source *sources, int count)
{
    double sum = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        double rate = sources[i].blocks > 0 ? sources[i].blocks / sources[i].busy_s : 0;
        sum += rate;
        squares += rate * rate;
    }
    printf("fairness %g\n", sum * sum / count / squares);
}

/* Asks all senders at once, when all have answered; or else each again as soon as it has. */
static void gather_blocks(int in_rounds)
{
    int count = size - 1, pending = 0, sender;
    struct source *sources = calloc((size_t)count, sizeof *sources);
    MPI_Request *requests = malloc((size_t)count * sizeof(MPI_Request));
    double blocks = 0, first_s = 0;
    while (pending > 0 || !is_over() || sample_count == 0) {
        if (first_s == 0 && is_warm() && (pending == 0 || !in_rounds))
            first_s = MPI_Wtime();
        for (int i = 0, all = pending == 0; all && i < count; i++, pending++)
            ask(i, sources, requests);
        MPI_Waitany(count, requests, &sender, MPI_STATUS_IGNORE);
        blocks += first_s > 0;
        if (first_s > 0 && sources[sender].asked_s >= first_s) {
            add_sample(sources[sender].asked_s);
            sources[sender].busy_s += MPI_Wtime() - sources[sender].asked_s;
            sources[sender].blocks++;
        }
        if (in_rounds || is_over())
            pending--;
        else
            ask(sender, sources, requests);
    }
    print_goodput(blocks * BLOCK_BYTES, first_s);
    print_fairness(sources, count);
    print_times();
    for (int i = 1; i < size; i++)
        MPI_Send(NULL, 0, MPI_BYTE, i, STOP, WORLD);
    free(requests);
    free(sources);
}

static void receive_bulk(int index, MPI_Request *requests)
{
    MPI_Irecv(buffers + (size_t)index * BULK_BYTES, BULK_BYTES, MPI_BYTE, 1, DATA, WORLD,
              &requests[index]);
}

/* Answers pings and takes bulk, until each source has sent its empty message. */
static void sink(int pinger)
{
    MPI_Request requests[BULK_DEPTH + 1];
    double word, bytes = 0, first_s = 0;
    for (int i = 0; i < BULK_DEPTH; i++)
        receive_bulk(i, requests);
    MPI_Irecv(&word, 1, MPI_DOUBLE, pinger, PING, WORLD, &requests[BULK_DEPTH]);
    for (;;) {
        int index, count;
        MPI_Status status;
        MPI_Waitany(BULK_DEPTH + 1, requests, &index, &status);
        if (index == MPI_UNDEFINED)
            break;
        MPI_Get_count(&status, MPI_BYTE, &count);
        if (count > 0 && index == BULK_DEPTH) {
            MPI_Send(&word, 1, MPI_DOUBLE, pinger, PING, WORLD);
            MPI_Irecv(&word, 1, MPI_DOUBLE, pinger, PING, WORLD, &requests[index]);
        } else if (count > 0) {
            bytes += first_s > 0 ? count : 0;
            first_s = first_s == 0 && is_warm() ? MPI_Wtime() : first_s;
            receive_bulk(index, requests);
        }
    }
    print_goodput(bytes, first_s);
}

static void send_bulk(MPI_Request *request)
{
    MPI_Isend(buffers, BULK_BYTES, MPI_BYTE, 0, DATA, WORLD, request);
}

static void send_bulk_and_pings(int pings)
{
    MPI_Request requests[BULK_DEPTH + 1], *answer = &requests[BULK_DEPTH], question;
    double word = 0, echo, pinged_s = 0, next_s = 0;
    *answer = MPI_REQUEST_NULL;
    for (int i = 0; i < BULK_DEPTH; i++)
        send_bulk(&requests[i]);
    while (!is_over() || *answer != MPI_REQUEST_NULL) {
        int index;
        if (pings && *answer == MPI_REQUEST_NULL && MPI_Wtime() >= next_s) {
            pinged_s = MPI_Wtime();
            MPI_Irecv(&echo, 1, MPI_DOUBLE, 0, PING, WORLD, answer);
            MPI_Isend(&word, 1, MPI_DOUBLE, 0, PING, WORLD, &question);
        }
        if (pings && *answer == MPI_REQUEST_NULL)
            MPI_Testany(BULK_DEPTH, requests, &index, &(int){0}, MPI_STATUS_IGNORE);
        else
            MPI_Waitany(BULK_DEPTH + 1, requests, &index, MPI_STATUS_IGNORE);
        if (index == BULK_DEPTH) {
            add_sample(pinged_s);
            MPI_Wait(&question, MPI_STATUS_IGNORE);
            next_s = MPI_Wtime() + PING_GAP_S;
        } else if (index != MPI_UNDEFINED) {
            send_bulk(&requests[index]);
        }
    }
    MPI_Waitall(BULK_DEPTH, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < BULK_DEPTH; i++)
        MPI_Send(NULL, 0, MPI_BYTE, 0, DATA, WORLD);
}

static void send_pings(void)
{
    for (double word = 0; !is_over(); usleep((useconds_t)(1e6 * PING_GAP_S))) {
        double pinged_s = MPI_Wtime();
        MPI_Send(&word, 1, MPI_DOUBLE, 0, PING, WORLD);
        MPI_Recv(&word, 1, MPI_DOUBLE, 0, PING, WORLD, MPI_STATUS_IGNORE);
        add_sample(pinged_s);
    }
}

/* Rank 1 sends bulk. Pings come from rank 2, from rank 1 too, or from nobody. */
static void run_bulk(int pinger)
{
    if (rank == 0)
        sink(pinger);
    else if (rank == 1)
        send_bulk_and_pings(pinger == 1);
    else
        send_pings();
    if (rank == pinger) {
        MPI_Send(NULL, 0, MPI_BYTE, 0, PING, WORLD);
        print_times();
    }
}

/* Each is timed until all ranks have the data. */
static void broadcast_bulk(void)
{
    for (int goes_on = 1; goes_on;) {
        double began_s = MPI_Wtime();
        MPI_Bcast(buffers, BULK_BYTES, MPI_BYTE, 0, WORLD);
        goes_on = !is_over() || sample_count == 0;
        MPI_Allreduce(MPI_IN_PLACE, &goes_on, 1, MPI_INT, MPI_LOR, WORLD);
        add_sample(began_s);
    }
    if (rank == 0)
        print_times();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    if (argc != 3)
        MPI_Abort(WORLD, 2);
    const char *part = argv[1];
    seconds = strtod(argv[2], NULL);
    buffers = calloc((size_t)size * BLOCK_BYTES + (size_t)BULK_DEPTH * BULK_BYTES, 1);
    MPI_Barrier(WORLD);
    start_s = MPI_Wtime() + WARM_UP_S;
    int in_rounds = strcmp(part, "incast") == 0;
    if (strcmp(part, "broadcast") == 0)
        broadcast_bulk();
    else if (!in_rounds && strcmp(part, "crowd") != 0)
        run_bulk(strcmp(part, "beside") == 0 ? 2 : strcmp(part, "within") == 0 ? 1 : MPI_PROC_NULL);
    else if (rank == 0)
        gather_blocks(in_rounds);
    else
        serve_blocks();
    free(buffers);
    return MPI_Finalize();
}
