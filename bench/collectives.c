/* The time of one collective call on all ranks, by the length of one rank's block. */
#include "cases.h"

#include <stdio.h>

static const char *const COLUMNS[] = {"bcast",     "reduce",   "allreduce",
                                      "allgather", "alltoall", NULL};

static void print_row(int bytes)
{
    if (rank == 0)
        printf("\n%10d", bytes);
    for (const char *const *name = COLUMNS; *name; name++) {
        const struct traffic_case *traffic = find_case(*name);
        bool fits = case_buffer_bytes(traffic, bytes) <= BUFFER_BYTES;
        double seconds = fits ? seconds_each(MPI_COMM_WORLD, traffic->step, bytes) : 0;
        if (rank == 0 && fits)
            printf(" %11.3f", 1e6 * seconds);
        else if (rank == 0)
            printf(" %11s", "-");
    }
}

void bench_collectives(void)
{
    prepare_cases(BUFFER_BYTES);
    double barrier_seconds = seconds_each(MPI_COMM_WORLD, find_case("barrier")->step, 0);
    if (rank == 0) {
        printf("barrier on %d ranks: %.3f us\n%10s", size, 1e6 * barrier_seconds, "bytes");
        for (const char *const *name = COLUMNS; *name; name++)
            printf(" %11s", *name);
    }
    for (int bytes = 8; bytes <= 2 * MIB; bytes *= 8)
        print_row(bytes);
    if (rank == 0)
        putchar('\n');
}
