/* Cases for offload_test.py, which runs each under the settings that it is about. */
#include "stream/away.h"

#include <dirent.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { BYTES = 3 << 20, NUMBERS = 100000 };

/* Rank 1 is away, and prints whether rank 0 got through without it. The caller knows whether to
 * wait long for that, by PATIENT. */
static void say_if_finished(const char *what, MPI_Request *request)
{
    struct timespec limit = {.tv_sec = 60}, short_limit = {.tv_nsec = 100000000};
    const char *patient = getenv("PATIENT");
    int is_signalled =
        rank == 1 && is_signalled_within(patient && strstr(patient, what) ? limit : short_limit);
    MPI_Wait(request, MPI_STATUS_IGNORE);
    if (rank == 0)
        signal_other();
    else if (is_signalled)
        puts(what);
    else
        await_signal();
}

static void say_if_transferred(const char *what, int sender)
{
    struct transfer transfer = transfer_new(sender, 1, BYTES, 1);
    transfer_begin_at_rank_1(&transfer, sender);
    say_if_finished(what, &transfer.request);
    transfer_check(&transfer);
}

static void say_if_reduced(const char *what, MPI_Op op)
{
    static int numbers[NUMBERS];
    MPI_Request request;
    let_rank_1_begin();
    MPI_Iallreduce(MPI_IN_PLACE, numbers, NUMBERS, MPI_INT, op, WORLD, &request);
    let_rank_0_begin();
    say_if_finished(what, &request);
}

static pthread_t main_thread;

static void keep(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count, (void)type;
    CHECK(pthread_equal(pthread_self(), main_thread));
}

JOB_TEST(pieces)
{
    say_if_transferred("send", 1);
    say_if_transferred("receive", 0);
    say_if_reduced("sum", MPI_SUM);
    MPI_Op op;
    main_thread = pthread_self();
    MPI_Op_create(keep, 1, &op);
    say_if_reduced("user", op);
    MPI_Op_free(&op);
}

static void deny(int call)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    CHECK_EQUAL(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}), 0);
}

/* Returns the bytes that rank 0, which waits, has copied for rank 1, which is away. */
static unsigned long long copied_for_peer(int sender, int is_strided)
{
    struct counter copied = counter_start("bytes_copied_for_peers", MPI_T_PVAR_CLASS_AGGREGATE);
    struct transfer transfer = transfer_new(sender, 2, BYTES, is_strided && rank == 0);
    transfer_begin_at_rank_1(&transfer, sender);
    finish_while_away(1, 1, &transfer.request);
    transfer_check(&transfer);
    return counter_finish(copied);
}

JOB_TEST(errands)
{
    /* A rank that loses its CPU leaves an errand to its own agent, and so to the ring. */
    for (int round = 0; round < 4; round++) {
        int most = 0;
        for (int attempt = 0; attempt < 20 && most < BYTES; attempt++) {
            most = (int)copied_for_peer(round % 2, round / 2);
            MPI_Bcast(&most, 1, MPI_INT, 0, WORLD);
        }
        CHECK_EQUAL(most, BYTES);
    }
    deny(SYS_process_vm_writev);
    CHECK_EQUAL(copied_for_peer(0, 1), 0);
}

JOB_TEST(denied_errands)
{
    deny(SYS_process_vm_readv);
    CHECK_EQUAL(copied_for_peer(1, 0), 0);
    CHECK_EQUAL(copied_for_peer(0, 0), 0);
}

/* Rank 0 has an errand before it, and has asked for nothing yet, when both finalize. */
JOB_TEST(freed_errand)
{
    struct transfer transfer = transfer_new(1, 3, BYTES, 0);
    let_rank_1_begin();
    if (rank == 0)
        MPI_Probe(1, 1, WORLD, MPI_STATUS_IGNORE);
    transfer_begin(&transfer, 1);
    MPI_Request_free(&transfer.request);
    signal_other();
    if (rank == 1)
        await_signal();
    MPI_Finalize();
    transfer_check(&transfer);
    puts("whole");
    exit(EXIT_SUCCESS);
}

/* Rank 1 prints the number of CPUs that each of its threads may use, once its agent has worked. */
JOB_TEST(seats)
{
    say_if_transferred("send", 1);
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; rank == 1 && (task = readdir(tasks));) {
        cpu_set_t cpus;
        pid_t id = (pid_t)strtol(task->d_name, NULL, 10);
        if (id > 0 && sched_getaffinity(id, sizeof cpus, &cpus) == 0)
            printf("%s %d\n", id == getpid() ? "program" : "agent", CPU_COUNT(&cpus));
    }
    closedir(tasks);
}
