/* Misuse gets the right class and names its cause, and the window stays usable. */
#include "windows.h"

#include <stdint.h>
#include <string.h>

static int data[4];

static int put(int target, MPI_Aint displacement, int count, MPI_Win win)
{
    return MPI_Put(data, count, MPI_INT, target, displacement, count, MPI_INT, win);
}

static MPI_Win window_of_four_ints(int **base)
{
    MPI_Win win;
    MPI_Win_allocate(sizeof data, sizeof *data, MPI_INFO_NULL, WORLD, base, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    return win;
}

JOB_TEST(a_bad_window_is_not_made)
{
    MPI_Win win = MPI_WIN_NULL;
    char *base;
    job_return_errors();
    CHECK_ERROR(MPI_Win_create(data, -1, 1, MPI_INFO_NULL, WORLD, &win), MPI_ERR_SIZE,
                "size is -1");
    CHECK_ERROR(MPI_Win_create(data, 1, 0, MPI_INFO_NULL, WORLD, &win), MPI_ERR_DISP, "disp_unit");
    CHECK_ERROR(MPI_Win_create(NULL, 1, 1, MPI_INFO_NULL, WORLD, &win), MPI_ERR_BASE, "NULL");
    CHECK_ERROR(MPI_Win_allocate(rank == 0 ? INTPTR_MAX : 1, 1, MPI_INFO_NULL, WORLD, &base, &win),
                MPI_ERR_NO_MEM, "on rank 0");
    if (!job_has_one_host())
        CHECK_ERROR(MPI_Win_allocate_shared(1, 1, MPI_INFO_NULL, WORLD, &base, &win),
                    MPI_ERR_RMA_SHARED, "MPI_COMM_TYPE_SHARED");
    CHECK_ERROR(MPI_Win_fence(0, win), MPI_ERR_WIN, "MPI_WIN_NULL");

    MPI_Alloc_mem(100, MPI_INFO_NULL, &base);
    CHECK_ERROR(MPI_Free_mem(base + 1), MPI_ERR_BASE, "not from MPI_Alloc_mem");
    CHECK_ERROR(MPI_Free_mem(data), MPI_ERR_BASE, "not from MPI_Alloc_mem");
    CHECK_EQUAL(MPI_Free_mem(base), MPI_SUCCESS);
    CHECK_ERROR(MPI_Free_mem(base), MPI_ERR_BASE, "is freed");
}

JOB_TEST(epochs_are_checked)
{
    int *base, flag, other = (rank + 1) % size;
    MPI_Win win = window_of_four_ints(&base);
    CHECK_ERROR(put(0, 0, 1, win), MPI_ERR_RMA_SYNC, "no access epoch");
    CHECK_ERROR(MPI_Win_unlock(0, win), MPI_ERR_RMA_SYNC, "not locked");
    CHECK_ERROR(MPI_Win_unlock_all(win), MPI_ERR_RMA_SYNC, "not locked");
    CHECK_ERROR(MPI_Win_flush(0, win), MPI_ERR_RMA_SYNC, "not locked");
    CHECK_ERROR(MPI_Win_flush_all(win), MPI_ERR_RMA_SYNC, "no rank is locked");
    CHECK_ERROR(MPI_Win_complete(win), MPI_ERR_RMA_SYNC, "MPI_Win_start");
    CHECK_ERROR(MPI_Win_wait(win), MPI_ERR_RMA_SYNC, "MPI_Win_post");
    CHECK_ERROR(MPI_Win_test(win, &flag), MPI_ERR_RMA_SYNC, "MPI_Win_post");
    CHECK_ERROR(MPI_Win_lock(0, 0, 0, win), MPI_ERR_LOCKTYPE, "lock_type is 0");
    CHECK_ERROR(MPI_Win_fence(MPI_MODE_NOPUT | 1, win), MPI_ERR_ASSERT, "0x1 is no mode");

    MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win);
    CHECK_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win), MPI_ERR_RMA_SYNC, "locked already");
    CHECK_ERROR(MPI_Win_lock_all(0, win), MPI_ERR_RMA_SYNC, "no MPI_Win_unlock");
    CHECK_ERROR(MPI_Win_fence(0, win), MPI_ERR_RMA_SYNC, "no MPI_Win_unlock");
    CHECK_ERROR(MPI_Win_free(&win), MPI_ERR_RMA_SYNC, "no MPI_Win_unlock");
    if (size > 1)
        CHECK_ERROR(put(other, 0, 1, win), MPI_ERR_RMA_SYNC, "is not locked");
    MPI_Win_unlock(rank, win);

    MPI_Win_post(MPI_GROUP_EMPTY, 0, win);
    MPI_Win_start(MPI_GROUP_EMPTY, 0, win);
    CHECK_ERROR(put(0, 0, 1, win), MPI_ERR_RMA_SYNC, "not in the group");
    CHECK_ERROR(MPI_Win_post(MPI_GROUP_EMPTY, 0, win), MPI_ERR_RMA_SYNC, "no MPI_Win_wait");
    MPI_Win_complete(win);
    CHECK_ERROR(MPI_Win_free(&win), MPI_ERR_RMA_SYNC, "no MPI_Win_wait");
    MPI_Win_wait(win);

    MPI_Win_fence(0, win);
    CHECK_EQUAL(put(other, 0, 1, win), MPI_SUCCESS);
    CHECK_ERROR(MPI_Win_lock_all(0, win), MPI_ERR_RMA_SYNC, "since MPI_Win_fence");
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    CHECK_ERROR(put(0, 0, 1, win), MPI_ERR_RMA_SYNC, "no access epoch");
    CHECK_EQUAL(MPI_Win_free(&win), MPI_SUCCESS);
}

static void ignore(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count, (void)type;
}

JOB_TEST(operations_are_checked)
{
    int *base, got[4];
    MPI_Win win = window_of_four_ints(&base);
    MPI_Datatype backwards;
    MPI_Op op;
    MPI_Type_vector(2, 1, -2, MPI_INT, &backwards);
    MPI_Type_commit(&backwards);
    MPI_Op_create(ignore, 1, &op);
    MPI_Win_fence(0, win);
    CHECK_ERROR(put(size, 0, 1, win), MPI_ERR_RANK, "target_rank");
    CHECK_ERROR(put(0, -1, 1, win), MPI_ERR_DISP, "target_disp is -1");
    CHECK_ERROR(put(0, 1, 4, win), MPI_ERR_RMA_RANGE, "16 bytes of rank 0");
    CHECK_ERROR(put(0, INTPTR_MAX / 2, 1, win), MPI_ERR_RMA_RANGE, "do not fit");
    CHECK_ERROR(MPI_Get(got, 2, MPI_INT, 0, 1, 1, backwards, win), MPI_ERR_RMA_RANGE, "do not fit");
    CHECK_ERROR(MPI_Put(data, 2, MPI_INT, 0, 0, 1, MPI_INT, win), MPI_ERR_TRUNCATE, "room for 4");
    CHECK_ERROR(MPI_Get(got, 1, MPI_INT, 0, 0, 2, MPI_INT, win), MPI_ERR_TRUNCATE, "room for 4");
    CHECK_ERROR(MPI_Put_c(data, 1, MPI_INT, 0, 0, INT64_MAX, MPI_INT, win), MPI_ERR_COUNT,
                "target_count");
    CHECK_ERROR(MPI_Accumulate(data, 1, MPI_FLOAT, 0, 0, 1, MPI_INT, MPI_SUM, win), MPI_ERR_TYPE,
                "made of MPI_FLOAT, and the target's of MPI_INT");
    CHECK_ERROR(MPI_Accumulate(data, 1, MPI_INT, 0, 0, 1, MPI_INT, op, win), MPI_ERR_OP,
                "only predefined");
    CHECK_ERROR(MPI_Accumulate(data, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_NO_OP, win), MPI_ERR_OP,
                "MPI_NO_OP");
    CHECK_ERROR(MPI_Fetch_and_op(data, got, MPI_FLOAT, 0, 0, MPI_BOR, win), MPI_ERR_OP, "MPI_BOR");
    CHECK_ERROR(MPI_Fetch_and_op(data, got, backwards, 0, 2, MPI_SUM, win), MPI_ERR_TYPE,
                "predefined");
    CHECK_ERROR(MPI_Compare_and_swap(data, data, got, MPI_FLOAT, 0, 0, win), MPI_ERR_TYPE,
                "not an integer");
    CHECK_ERROR(MPI_Win_attach(win, data, 4), MPI_ERR_RMA_FLAVOR, "MPI_Win_create_dynamic");
    CHECK_EQUAL(MPI_Get(got, 2, MPI_INT, 0, 2, 1, backwards, win), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Win_fence(0, win), MPI_SUCCESS);
    MPI_Op_free(&op);
    MPI_Type_free(&backwards);
    MPI_Win_free(&win);
}

JOB_TEST(a_dynamic_target_refuses_what_it_has_not_attached)
{
    int memory[4] = {0}, got[3], ones[] = {1, 1, 1}, target = (rank + 1) % size;
    MPI_Win win;
    MPI_Aint own, start;
    MPI_Request request;
    MPI_Datatype ends;
    MPI_Type_vector(2, 1, 3, MPI_INT, &ends);
    MPI_Type_commit(&ends);
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    for (int i = 0; i < 4; i++)
        if (i != 2)
            MPI_Win_attach(win, &memory[i], sizeof *memory);
    CHECK_ERROR(MPI_Win_attach(win, &memory[1], 8), MPI_ERR_RMA_ATTACH, "overlap");
    CHECK_ERROR(MPI_Win_detach(win, &memory[2]), MPI_ERR_BASE, "nothing was attached");
    MPI_Get_address(memory, &own);
    MPI_Sendrecv(&own, 1, MPI_AINT, (rank + size - 1) % size, 0, &start, 1, MPI_AINT, target, 0,
                 WORLD, MPI_STATUS_IGNORE);

    MPI_Win_lock_all(0, win);
    MPI_Put(ones, 3, MPI_INT, target, start, 3, MPI_INT, win);
    CHECK_ERROR(MPI_Win_flush(target, win), MPI_ERR_RMA_RANGE, "has not attached");
    MPI_Rget(got, 3, MPI_INT, target, start, 3, MPI_INT, win, &request);
    CHECK_ERROR(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_RMA_RANGE, "has not attached");
    CHECK_ERROR(MPI_Win_flush_all(win), MPI_ERR_RMA_RANGE, "has not attached");
    MPI_Accumulate(ones, 2, MPI_INT, target, start, 2, MPI_INT, MPI_SUM, win);
    MPI_Accumulate(ones, 2, MPI_INT, target, start, 1, ends, MPI_SUM, win);
    CHECK_EQUAL(MPI_Win_unlock_all(win), MPI_SUCCESS);
    MPI_Barrier(WORLD);
    CHECK(memcmp(memory, (int[]){2, 1, 0, 1}, sizeof memory) == 0);

    CHECK_EQUAL(MPI_Win_detach(win, memory), MPI_SUCCESS);
    MPI_Win_fence(0, win);
    MPI_Put(ones, 2, MPI_INT, target, start, 1, ends, win);
    CHECK_ERROR(MPI_Win_fence(0, win), MPI_ERR_RMA_RANGE, "has not attached");
    CHECK_EQUAL(memory[0], 2);
    MPI_Type_free(&ends);

    if (rank == 0) {
        MPI_Put(ones, 1, MPI_INT, target, start, 1, MPI_INT, win);
        CHECK_ERROR(MPI_Win_free(&win), MPI_ERR_RMA_RANGE, "has not attached");
    } else {
        CHECK_EQUAL(MPI_Win_free(&win), MPI_SUCCESS);
    }
    CHECK(win == MPI_WIN_NULL);
}
