/* The program that watching_test.py checks and trace_test.py traces. Its argument names a scene,
 * for 3 ranks. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#define WORLD MPI_COMM_WORLD

static int rank, next, previous;
static int in[64], out[64];

static void transfer(void)
{
    MPI_Request requests[4];
    MPI_Message message;
    int index, count, indices[2];
    MPI_Sendrecv(in, 1, MPI_INT, next, 1, out, 9, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Irecv(out, 9, MPI_INT, previous, 2, WORLD, &requests[0]);
    MPI_Isend_c(in, 2, MPI_INT, next, 2, WORLD, &requests[1]);
    MPI_Isend(in, 2, MPI_INT, MPI_PROC_NULL, 2, WORLD, &requests[2]);
    MPI_Isendrecv(in, 3, MPI_INT, next, 3, out + 9, 9, MPI_INT, previous, 3, WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);

    MPI_Recv_init(out, 9, MPI_INT, previous, 4, WORLD, &requests[0]);
    MPI_Send_init(in, 4, MPI_INT, next, 4, WORLD, &requests[1]);
    for (int round = 0; round < 2; round++) {
        MPI_Startall(2, requests);
        MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
        MPI_Waitsome(2, requests, &count, indices, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);

    PMPI_Issend(in, 5, MPI_INT, next, 5, WORLD, &requests[0]);
    MPI_Mprobe(previous, 5, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(out, 9, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Irecv(out, 1, MPI_INT, previous, 6, WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

static void gather_round(void)
{
    MPI_Comm side, inter;
    MPI_Request request;
    int counts[] = {0, 1, 2}, own[] = {rank, rank, rank}, places[] = {0, 2, 4};
    MPI_Bcast(out, 5, MPI_INT, 2, WORLD);
    MPI_Alltoallv(in, counts, places, MPI_INT, out, own, places, MPI_INT, WORLD);
    MPI_Comm_split(WORLD, rank == 1, -rank, &side);
    MPI_Comm_set_name(side, rank == 1 ? "alone" : "pair");
    MPI_Ireduce(in, out, 3, MPI_INT, MPI_SUM, 0, side, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier_init(WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    MPI_Intercomm_create(side, 0, WORLD, rank == 1 ? 2 : 1, 0, &inter);
    MPI_Bcast(out, 1, MPI_INT, rank == 1 ? 0 : rank == 2 ? MPI_ROOT : MPI_PROC_NULL, inter);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&side);
}

static void reach_over(void)
{
    MPI_Win win;
    MPI_Group all;
    MPI_Request request;
    int *base;
    MPI_Win_allocate(sizeof in, sizeof *in, MPI_INFO_NULL, WORLD, &base, &win);
    MPI_Win_fence(0, win);
    MPI_Put(in, 6, MPI_INT, next, 0, 6, MPI_INT, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    MPI_Win_lock(MPI_LOCK_SHARED, next, 0, win);
    MPI_Rget(out, 2, MPI_INT, next, 0, 2, MPI_INT, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Fetch_and_op(in, out, MPI_INT, next, 9, MPI_SUM, win);
    MPI_Win_unlock(next, win);
    MPI_Barrier(WORLD);
    MPI_Win_get_group(win, &all);
    MPI_Win_post(all, 0, win);
    MPI_Win_start(all, 0, win);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
    MPI_Group_free(&all);
    MPI_Win_free(&win);
}

static void *tell_time(void *unused)
{
    MPI_Wtime();
    return unused;
}

static void tour(void)
{
    transfer();
    gather_round();
    reach_over();
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, tell_time, NULL);
        pthread_join(thread, NULL);
    }
}

/* Several times what a trace holds in memory. */
static void babble(void)
{
    for (int i = 0; rank == 1 && i < 250 * 1000; i++)
        MPI_Wtick();
}

static void fill_disk(void)
{
    signal(SIGXFSZ, SIG_IGN);
    if (rank == 1)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096});
    babble();
}

static void leak(void)
{
    MPI_Comm comm;
    MPI_Datatype type;
    MPI_Group group;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_name(comm, "solver");
    if (rank == 1)
        MPI_Send(in, 2, MPI_INT, 0, 8, comm);
    MPI_Barrier(comm);
    if (rank != 0) {
        MPI_Comm_free(&comm);
        return;
    }
    MPI_Irecv(out, 1, MPI_INT, 1, 7, comm, &request);
    MPI_Comm_group(comm, &group);
    for (int i = 0; i < 7; i++)
        MPI_Type_contiguous(3, MPI_INT, &type);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"tour", tour}, {"babble", babble}, {"fill_disk", fill_disk}, {"leak", leak}};
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    next = (rank + 1) % 3;
    previous = (rank + 2) % 3;
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (argc > 1 && strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].play();
    return MPI_Finalize();
}
