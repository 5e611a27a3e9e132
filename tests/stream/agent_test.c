/* One rank stays out of MPI until the other, which needs it to move data, signals that it is done.
 * Only the agent, or the other rank itself, can get them there. */
#include "stream/away.h"
#include "support/random.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { BYTES = 1100000, NUMBERS = 100000 };

int job_thread_level(void)
{
    return MPI_THREAD_MULTIPLE;
}

static void transfer_while_away(int away, int sender, int number, int bytes, int is_strided)
{
    struct transfer transfer = transfer_new(sender, number, bytes, is_strided);
    meet();
    transfer_begin(&transfer, sender);
    finish_while_away(away, 1, &transfer.request);
    transfer_check(&transfer);
}

JOB_TEST(a_transfer_finishes_while_either_side_is_away)
{
    for (int round = 0; round < 16; round++)
        transfer_while_away(round % 2, round / 2 % 2, round, BYTES, round >> (2 + rank) & 1);
}

JOB_TEST(an_agent_that_has_parked_comes_back)
{
    for (int round = 0; round < 4; round++) {
        nanosleep(&(struct timespec){.tv_nsec = 40000000}, NULL);
        transfer_while_away(round % 2, round / 2, round, BYTES, 0);
    }
}

JOB_TEST(a_short_receive_is_matched_for_a_synchronous_sender)
{
    for (int round = 0; round < 3; round++) {
        nanosleep(&(struct timespec){.tv_nsec = round * 20000000L}, NULL);
        struct transfer transfer = transfer_new(0, round, 8, 0);
        transfer_begin_at_rank_1(&transfer, 0);
        finish_while_away(1, 1, &transfer.request);
        transfer_check(&transfer);
    }
}

/* Far more than a sender has credit for, or a ring holds. */
JOB_TEST(credits_return_while_the_receiver_is_away)
{
    enum { COUNT = 20000 };
    static int numbers[COUNT];
    static MPI_Request requests[COUNT];
    meet();
    for (int i = 0; i < COUNT; i++)
        if (rank == 0)
            MPI_Send(&i, 1, MPI_INT, 1, 2, WORLD);
        else
            MPI_Irecv(&numbers[i], 1, MPI_INT, 0, 2, WORLD, &requests[i]);
    finish_while_away(1, rank == 1 ? COUNT : 0, requests);
    for (int i = 0; rank == 1 && i < COUNT; i++)
        CHECK_EQUAL(numbers[i], i);
}

/* Wherever the copy stands when the busy side comes back, the rest follows. */
JOB_TEST(a_rank_may_come_back_at_any_moment)
{
    uint64_t seed = 7;
    for (int round = 0; round < 24; round++) {
        int away = random_below(&seed, 2), sender = random_below(&seed, 2);
        int bytes = 65544 + 8 * random_below(&seed, BYTES / 8);
        double away_seconds = 1e-6 * random_below(&seed, 400);
        struct transfer transfer =
            transfer_new(sender, round, bytes, random_below(&seed, 6) == rank);
        meet();
        transfer_begin(&transfer, sender);
        for (double end = MPI_Wtime() + away_seconds; rank == away && MPI_Wtime() < end;)
            continue;
        MPI_Wait(&transfer.request, MPI_STATUS_IGNORE);
        transfer_check(&transfer);
    }
}

JOB_TEST(a_window_is_locked_and_written_while_its_owner_is_away)
{
    struct transfer transfer = transfer_new(0, 5, BYTES, 0);
    MPI_Win win;
    MPI_Win_create(transfer.data, BYTES, 1, MPI_INFO_NULL, WORLD, &win);
    let_rank_1_begin();
    let_rank_0_begin();
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
        MPI_Put(transfer.data, BYTES, MPI_BYTE, 1, 0, BYTES, MPI_BYTE, win);
        MPI_Win_unlock(1, win);
    }
    finish_while_away(1, 0, NULL);
    MPI_Win_free(&win);
    transfer_check(&transfer);
}

static void await_length(int fd, off_t bytes)
{
    struct stat about;
    for (int naps = 0; fstat(fd, &about) == 0 && about.st_size < bytes; naps++) {
        CHECK(naps < 60000);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

JOB_TEST(a_file_is_written_together_while_both_are_away)
{
    char path[] = P_tmpdir "/sluice-agent-XXXXXX";
    int fd = rank == 0 ? mkstemp(path) : -1;
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, WORLD);
    MPI_File file;
    CHECK_EQUAL(
        MPI_File_open(WORLD, path, MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file),
        MPI_SUCCESS);
    struct transfer transfer = transfer_new(rank, 6, BYTES, 0);
    meet();
    MPI_File_iwrite_at_all(file, (MPI_Offset)rank * BYTES, transfer.data, BYTES, MPI_BYTE,
                           &transfer.request);
    if (rank == 0) {
        await_length(fd, 2L * BYTES);
        close(fd);
    }
    finish_while_away(1, 1, &transfer.request);
    memset(transfer.data, 0, BYTES);
    MPI_File_read_at(file, (MPI_Offset)rank * BYTES, transfer.data, BYTES, MPI_BYTE,
                     MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    transfer_check(&transfer);
}

/* The agent is likely to own the engine at some of these forks, and does not live on in a child. */
JOB_TEST(a_child_of_fork_can_ask_for_its_rank)
{
    for (int round = 0; round < 4; round++) {
        struct transfer transfer = transfer_new(0, round, BYTES, 1);
        transfer_begin_at_rank_1(&transfer, 0);
        while (rank == 1) {
            pid_t child = fork();
            int answer = -1;
            if (child == 0) {
                alarm(20);
                MPI_Comm_rank(WORLD, &answer);
                _exit(answer != rank);
            }
            CHECK(waitpid(child, &answer, 0) == child && answer == 0);
            if (is_signalled_within((struct timespec){0}))
                break;
        }
        MPI_Wait(&transfer.request, MPI_STATUS_IGNORE);
        if (rank == 0)
            signal_other();
        transfer_check(&transfer);
    }
}

static pthread_t main_thread;
static int has_run_elsewhere;

static void add(void *in, void *inout, int *count, MPI_Datatype *type)
{
    int type_bytes;
    MPI_Type_size(*type, &type_bytes);
    CHECK_EQUAL(type_bytes, sizeof(int));
    has_run_elsewhere |= !pthread_equal(pthread_self(), main_thread);
    for (int i = 0; i < *count; i++)
        ((int *)inout)[i] += ((int *)in)[i];
}

/* Reduces at the rank that is away, which then sends the result. */
static void reduce_while_away(MPI_Op op)
{
    static int numbers[NUMBERS];
    MPI_Request request;
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "sluice_algorithm", "ring");
    MPI_Allreduce_init(MPI_IN_PLACE, numbers, NUMBERS, MPI_INT, op, WORLD, info, &request);
    MPI_Info_free(&info);
    for (int away = 0; away < 2; away++) {
        for (int i = 0; i < NUMBERS; i++)
            numbers[i] = i + rank;
        meet();
        MPI_Start(&request);
        finish_while_away(away, 1, &request);
        for (int i = 0; i < NUMBERS; i++)
            CHECK_EQUAL(numbers[i], 2 * i + 1);
    }
    MPI_Request_free(&request);
}

JOB_TEST(a_collective_goes_on_and_may_call_a_program_that_has_threads)
{
    struct counter cpu = counter_start("agent_cpu_ns", MPI_T_PVAR_CLASS_TIMER);
    reduce_while_away(MPI_SUM);
    CHECK(counter_finish(cpu) > 0);
    MPI_Op op;
    main_thread = pthread_self();
    MPI_Op_create(add, 1, &op);
    reduce_while_away(op);
    MPI_Op_free(&op);
    CHECK(has_run_elsewhere);
}
