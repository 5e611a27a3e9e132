/* The latency of one-sided operations from rank 0 to rank 1, each with its flush: on a window that
 * MPI allocated, and on one over the program's own memory. */
#include "bench.h"

#include <stdint.h>
#include <stdio.h>

enum { LONGEST_BYTES = 2 * MIB, TARGET = 1 };

static MPI_Win win;

static int put(int bytes)
{
    if (rank == 0) {
        MPI_Put(out, bytes, MPI_BYTE, TARGET, 0, bytes, MPI_BYTE, win);
        MPI_Win_flush(TARGET, win);
    }
    return 1;
}

static int get(int bytes)
{
    if (rank == 0) {
        MPI_Get(in, bytes, MPI_BYTE, TARGET, 0, bytes, MPI_BYTE, win);
        MPI_Win_flush(TARGET, win);
    }
    return 1;
}

static int fetch_and_add(int bytes)
{
    int count = bytes / (int)sizeof(int64_t);
    if (rank == 0) {
        MPI_Get_accumulate(out, count, MPI_INT64_T, in, count, MPI_INT64_T, TARGET, 0, count,
                           MPI_INT64_T, MPI_SUM, win);
        MPI_Win_flush(TARGET, win);
    }
    return 1;
}

static void print_row(const MPI_Win windows[2], int bytes)
{
    static step_function *const steps[] = {put, get, fetch_and_add};
    if (rank == 0)
        printf("%10d", bytes);
    for (int column = 0; column < 6; column++) {
        win = windows[column / 3];
        MPI_Win_lock_all(0, win);
        double seconds = seconds_each(pair, steps[column % 3], bytes);
        MPI_Win_unlock_all(win);
        if (rank == 0)
            printf(" %12.3f%s", 1e6 * seconds, column == 5 ? "\n" : "");
    }
}

void bench_one_sided(void)
{
    if (pair == MPI_COMM_NULL)
        return;
    touch_buffers();
    MPI_Win windows[2];
    char *allocated;
    MPI_Win_allocate(LONGEST_BYTES, 1, MPI_INFO_NULL, pair, &allocated, &windows[0]);
    MPI_Win_create(in + LONGEST_BYTES, LONGEST_BYTES, 1, MPI_INFO_NULL, pair, &windows[1]);
    if (rank == 0)
        printf("%10s %12s %12s %12s %12s %12s %12s\n", "bytes", "put us", "get us", "fetch-add us",
               "malloc: put", "get", "fetch-add");
    for (int bytes = 8; bytes <= LONGEST_BYTES; bytes *= 64)
        print_row(windows, bytes);
    MPI_Win_free(&windows[0]);
    MPI_Win_free(&windows[1]);
}
