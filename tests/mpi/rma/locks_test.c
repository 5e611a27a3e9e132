/* Locks exclude, are fair, and need nothing of their target's program. */
#include "windows.h"

#include <stdatomic.h>
#include <unistd.h>

enum { ROUNDS = 15 };

static void read_pair(const struct window *w, int pair[2])
{
    MPI_Get(pair, 2, MPI_INT, 0, w->starts[0], 2, MPI_INT, w->win);
    MPI_Win_flush(0, w->win);
    CHECK_EQUAL(pair[0], pair[1]);
}

static void count_under_lock(const struct window *w)
{
    int pair[2];
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        read_pair(w, pair);
        for (int i = 0; i < 2; i++) {
            pair[i]++;
            MPI_Put(&pair[i], 1, MPI_INT, 0, w->starts[0] + i * (MPI_Aint)sizeof(int), 1, MPI_INT,
                    w->win);
            MPI_Win_flush(0, w->win);
        }
        MPI_Win_unlock(0, w->win);
        MPI_Win_lock_all(0, w->win);
        read_pair(w, pair);
        MPI_Win_unlock_all(w->win);
    }
    /* Those who poll for the end must not starve those who still have to write. */
    do {
        MPI_Win_lock(rank % 2 ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0, 0, w->win);
        read_pair(w, pair);
        MPI_Win_unlock(0, w->win);
    } while (pair[0] < size * ROUNDS);
    CHECK_EQUAL(pair[0], size * ROUNDS);
}

JOB_TEST(an_exclusive_lock_excludes)
{
    on_each_kind(2 * sizeof(int), count_under_lock);
}

/* Rank 0 reads until rank 2 has read too, and rank 1 has asked to write in between. */
static void read_past_a_writer(const struct window *w)
{
    int target = size - 1;
    if (rank == 0)
        MPI_Win_lock(MPI_LOCK_SHARED, target, 0, w->win);
    MPI_Barrier(WORLD);
    if (rank == 0) {
        MPI_Recv(NULL, 0, MPI_INT, 2, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Win_unlock(target, w->win);
    } else if (rank == 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, w->win);
        MPI_Put(&rank, 1, MPI_INT, target, w->starts[target], 1, MPI_INT, w->win);
        MPI_Win_unlock(target, w->win);
    } else if (rank == 2) {
        int value = -1;
        usleep(3000);
        MPI_Win_lock(MPI_LOCK_SHARED, target, 0, w->win);
        MPI_Get(&value, 1, MPI_INT, target, w->starts[target], 1, MPI_INT, w->win);
        MPI_Win_unlock(target, w->win);
        CHECK_EQUAL(value, 0);
        MPI_Send(NULL, 0, MPI_INT, 0, 0, WORLD);
    }
}

JOB_TEST(a_waiting_writer_cannot_deadlock_readers)
{
    if (size >= 3)
        on_each_kind(sizeof(int), read_past_a_writer);
}

/* The target makes no call until the origin has unlocked, and then written again. */
static void write_to_a_busy_target(const struct window *w)
{
    _Atomic int *value = w->base;
    while (rank == 0 && *value != 2)
        usleep(200);
    for (int step = 1; rank == size - 1 && step <= 2; step++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        MPI_Accumulate(&step, 1, MPI_INT, 0, w->starts[0], 1, MPI_INT, MPI_REPLACE, w->win);
        MPI_Win_unlock(0, w->win);
    }
    MPI_Barrier(WORLD);
    CHECK_EQUAL(*value, rank == 0 ? 2 : 0);
}

JOB_TEST(a_target_need_not_call_mpi)
{
    if (size > 1)
        on_each_kind(sizeof(int), write_to_a_busy_target);
}
