/* Scenes for trace_test.py beyond the tour of check/subject.c, for 3 ranks. */
#include <mpi.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum { THREADS = 4, ROUNDS = 50 };

static int rank, next;

static void uneven(void)
{
    static const int counts[] = {1, 2, 4}, places[] = {0, 1, 3};
    char in[8] = {0}, out[8];
    MPI_Request send, receive;
    MPI_Ssend_init(in, 1, MPI_BYTE, next, 0, WORLD, &send);
    MPI_Recv_init(out, 1, MPI_BYTE, MPI_ANY_SOURCE, 0, WORLD, &receive);
    MPI_Start(&receive);
    MPI_Start(&send);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    MPI_Request_free(&send);
    MPI_Request_free(&receive);
    MPI_Gatherv(in, counts[rank], MPI_BYTE, out, counts, places, MPI_BYTE, 2, WORLD);
    MPI_Scatterv(in, counts, places, MPI_BYTE, out, counts[rank], MPI_BYTE, 2, WORLD);
    MPI_Allgatherv(in, counts[rank], MPI_BYTE, out, counts, places, MPI_BYTE, WORLD);
    MPI_Reduce_scatter(in, out, counts, MPI_BYTE, MPI_BOR, WORLD);
}

static void *pass_on(void *tag)
{
    for (int round = 0, got; round < ROUNDS; round++) {
        MPI_Request requests[2];
        MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, *(int *)tag, WORLD, &requests[0]);
        MPI_Isend(&round, 1, MPI_INT, next, *(int *)tag, WORLD, &requests[1]);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t each[THREADS];
    int tags[THREADS];
    for (int i = 0; i < THREADS; i++) {
        tags[i] = i;
        pthread_create(&each[i], NULL, pass_on, &tags[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(each[i], NULL);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    next = (rank + 1) % 3;
    if (strcmp(argv[1], "uneven") == 0)
        uneven();
    else if (strcmp(argv[1], "threads") == 0)
        threads();
    else if (strcmp(argv[1], "stuck") == 0 && rank == 1)
        MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    else if (strcmp(argv[1], "loss") == 0 && rank == 1)
        _exit(1);
    return MPI_Finalize();
}
