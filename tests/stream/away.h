/* For two ranks, one of which stays out of MPI until the other signals that it is done. */
#ifndef TESTS_STREAM_AWAY_H
#define TESTS_STREAM_AWAY_H
#include "support/pattern.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

static pid_t other_process;
static sigset_t done_signal;

static inline void block_done_signal(void)
{
    sigemptyset(&done_signal);
    sigaddset(&done_signal, SIGUSR1);
    sigprocmask(SIG_BLOCK, &done_signal, NULL);
}

static inline void meet(void)
{
    pid_t own = getpid();
    block_done_signal();
    MPI_Sendrecv(&own, sizeof own, MPI_BYTE, 1 - rank, 0, &other_process, sizeof own, MPI_BYTE,
                 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
}

static inline void signal_other(void)
{
    kill(other_process, SIGUSR1);
}

static inline int is_signalled_within(struct timespec limit)
{
    return sigtimedwait(&done_signal, NULL, &limit) == SIGUSR1;
}

static inline void await_signal(void)
{
    CHECK(is_signalled_within((struct timespec){.tv_sec = 60}));
}

/* Around what rank 1 begins before it goes away: nothing of rank 0's may arrive while it is still
 * in MPI. */
static inline void let_rank_1_begin(void)
{
    meet();
    if (rank == 0)
        await_signal();
}

static inline void let_rank_0_begin(void)
{
    if (rank == 1)
        signal_other();
}

/* For MPI_BYTE data of this length, every other 8 bytes of twice as much. */
static inline MPI_Datatype strided_type(int bytes)
{
    MPI_Datatype type;
    MPI_Type_vector(bytes / 8, 8, 16, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    return type;
}

struct transfer {
    unsigned char *data;
    int number, bytes, is_strided;
    MPI_Request request;
};

static inline size_t place_of(const struct transfer *transfer, size_t byte)
{
    return transfer->is_strided ? byte / 8 * 16 + byte % 8 : byte;
}

static inline struct transfer transfer_new(int sender, int number, int bytes, int is_strided)
{
    struct transfer transfer = {calloc(2, (size_t)bytes), number, bytes, is_strided,
                                MPI_REQUEST_NULL};
    for (size_t i = 0; rank == sender && i < (size_t)bytes; i++)
        transfer.data[place_of(&transfer, i)] = pattern_byte(number, i);
    return transfer;
}

static inline void transfer_begin(struct transfer *transfer, int sender)
{
    MPI_Datatype type = transfer->is_strided ? strided_type(transfer->bytes) : MPI_BYTE;
    int count = transfer->is_strided ? 1 : transfer->bytes;
    if (rank == sender)
        MPI_Issend(transfer->data, count, type, 1 - rank, 1, WORLD, &transfer->request);
    else
        MPI_Irecv(transfer->data, count, type, 1 - rank, 1, WORLD, &transfer->request);
    if (transfer->is_strided)
        MPI_Type_free(&type);
}

static inline void transfer_begin_at_rank_1(struct transfer *transfer, int sender)
{
    let_rank_1_begin();
    transfer_begin(transfer, sender);
    let_rank_0_begin();
}

/* The data is whole, and nothing else has been written. */
static inline void transfer_check(struct transfer *transfer)
{
    for (size_t i = 0; i < (size_t)transfer->bytes; i++) {
        size_t place = place_of(transfer, i);
        CHECK(transfer->data[place] == pattern_byte(transfer->number, i) &&
              transfer->data[place + (transfer->is_strided ? 8 : (size_t)transfer->bytes)] == 0);
    }
    free(transfer->data);
}

static inline void finish_while_away(int away, int count, MPI_Request *requests)
{
    if (rank == away)
        await_signal();
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    if (rank != away)
        signal_other();
}

struct counter {
    MPI_T_pvar_session session;
    MPI_T_pvar_handle handle;
};

static inline struct counter counter_start(const char *name, int class)
{
    struct counter counter;
    int provided, index, count;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    CHECK_EQUAL(MPI_T_pvar_get_index(name, class, &index), MPI_SUCCESS);
    MPI_T_pvar_session_create(&counter.session);
    MPI_T_pvar_handle_alloc(counter.session, index, NULL, &counter.handle, &count);
    MPI_T_pvar_start(counter.session, counter.handle);
    return counter;
}

static inline unsigned long long counter_finish(struct counter counter)
{
    unsigned long long value;
    CHECK_EQUAL(MPI_T_pvar_read(counter.session, counter.handle, &value), MPI_SUCCESS);
    MPI_T_pvar_session_free(&counter.session);
    MPI_T_finalize();
    return value;
}

#endif
