/* Jobs of 4 ranks for replay_test.py, which knows how many bytes each moves. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define BYTES(buffer, count) buffer, count, MPI_BYTE

enum { RANKS = 4, BLOCK = 1000, LONG = 1 << 20, NAP_US = 20000 };

static int rank, next, previous;
static char out[LONG], in[LONG];

static void transfers(void)
{
    MPI_Request requests[2], unused;
    MPI_Comm pair;
    MPI_Sendrecv(BYTES(out, LONG), next, 0, BYTES(in, LONG), previous, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(BYTES(in, 1), MPI_ANY_SOURCE, 9, WORLD, &unused);
    MPI_Cancel(&unused);
    MPI_Wait(&unused, MPI_STATUS_IGNORE);
    MPI_Comm_split(WORLD, rank % 2, -rank, &pair);
    MPI_Recv_init(BYTES(in, BLOCK), MPI_ANY_SOURCE, MPI_ANY_TAG, pair, &requests[0]);
    MPI_Ssend_init(BYTES(out, BLOCK), rank / 2, 5, pair, &requests[1]);
    for (int round = 0; round < 3; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Comm_free(&pair);
}

static void collectives(void)
{
    static const int counts[] = {0, BLOCK, 2 * BLOCK, 3 * BLOCK},
                     places[] = {0, 0, BLOCK, 3 * BLOCK};
    static const int apart[] = {0, 3 * BLOCK, 6 * BLOCK, 9 * BLOCK};
    int own[] = {counts[rank], counts[rank], counts[rank], counts[rank]};
    MPI_Request request;
    MPI_Comm ring;
    MPI_Bcast(BYTES(in, BLOCK), 2, WORLD);
    MPI_Gatherv(BYTES(out, counts[rank]), in, counts, places, MPI_BYTE, 1, WORLD);
    MPI_Scatterv(out, counts, places, MPI_BYTE, BYTES(in, counts[rank]), 2, WORLD);
    MPI_Allgatherv(BYTES(out, counts[rank]), in, counts, places, MPI_BYTE, WORLD);
    MPI_Alltoall(BYTES(out, BLOCK), BYTES(in, BLOCK), WORLD);
    MPI_Ialltoallv(out, counts, places, MPI_BYTE, in, own, apart, MPI_BYTE, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Reduce(out, BYTES(in, BLOCK), MPI_BOR, 3, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_BYTE, MPI_BOR, WORLD);
    MPI_Scan(out, BYTES(in, BLOCK), MPI_BOR, WORLD);
    MPI_Cart_create(WORLD, 1, (int[]){RANKS}, (int[]){1}, 0, &ring);
    MPI_Neighbor_allgather(BYTES(out, BLOCK), BYTES(in, BLOCK), ring);
    MPI_Comm_free(&ring);
}

static void accesses(void)
{
    MPI_Win window;
    MPI_Win_create(in, LONG, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(BYTES(out, LONG), next, 0, LONG, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    MPI_Get(BYTES(out, LONG), next, 0, LONG, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

/* Rank 3 faces the others. */
static void between_groups(void)
{
    static const int counts[] = {BLOCK, BLOCK, BLOCK}, places[] = {0, BLOCK, 2 * BLOCK};
    MPI_Comm side, both;
    int is_alone = rank == 3, own = is_alone ? 2 * BLOCK : BLOCK, theirs = 3 * BLOCK - own;
    MPI_Comm_split(WORLD, is_alone, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, is_alone ? 0 : 3, 0, &both);
    if (rank == 2)
        MPI_Send(BYTES(out, BLOCK), 0, 0, both);
    if (is_alone)
        MPI_Recv(BYTES(in, BLOCK), 2, 0, both, MPI_STATUS_IGNORE);
    MPI_Bcast(BYTES(in, BLOCK), is_alone ? MPI_ROOT : 0, both);
    MPI_Reduce(out, BYTES(in, BLOCK), MPI_BOR,
               is_alone    ? 1
               : rank == 1 ? MPI_ROOT
                           : MPI_PROC_NULL,
               both);
    MPI_Alltoall(BYTES(out, own), BYTES(in, theirs), both);
    MPI_Alltoallv(out, counts, places, MPI_BYTE, in, counts, places, MPI_BYTE, both);
    MPI_Allgather(BYTES(out, own), BYTES(in, theirs), both);
    MPI_Barrier(both);
    MPI_Comm_free(&both);
    MPI_Comm_free(&side);
}

/* Each rank naps in turn. */
static void relay(void)
{
    if (rank > 0)
        MPI_Recv(BYTES(in, 1), previous, 0, WORLD, MPI_STATUS_IGNORE);
    usleep(NAP_US);
    if (next > 0)
        MPI_Send(BYTES(out, 1), next, 0, WORLD);
}

/* The first barrier keeps the receive pending until it is freed. */
static void freed_receive(void)
{
    MPI_Request request;
    if (rank == 1) {
        MPI_Irecv(BYTES(in, LONG), 0, 0, WORLD, &request);
        MPI_Request_free(&request);
    }
    MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_Send(BYTES(out, LONG), 1, 0, WORLD);
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    next = (rank + 1) % RANKS;
    previous = (rank + RANKS - 1) % RANKS;
    if (strcmp(argv[1], "transfers") == 0)
        transfers();
    else if (strcmp(argv[1], "collectives") == 0)
        collectives();
    else if (strcmp(argv[1], "accesses") == 0)
        accesses();
    else if (strcmp(argv[1], "between_groups") == 0)
        between_groups();
    else if (strcmp(argv[1], "relay") == 0)
        relay();
    else if (strcmp(argv[1], "freed_receive") == 0)
        freed_receive();
    else
        MPI_Allreduce(out, BYTES(in, LONG), MPI_BOR, WORLD);
    return MPI_Finalize();
}
