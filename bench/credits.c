/* One point of the credit experiment. All ranks first send to all, so that idle ranks are left
 * holding rings and credit. Then ranks 0 and 1 stream while the others wait.
 *
 * Prints GB/s for 16 KiB messages, and the largest proportional set size of a rank in MiB. */
#include "bench.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { BLOCK_BYTES = 4 * KIB, EXCHANGES = 12, MESSAGE_BYTES = 16 * KIB, BATCHES = 15 };
static const double WARMING_SECONDS = 0.08;

static void send_all_to_all(void)
{
    /* The buffers are unmapped afterwards, so that the memory left is the library's. */
    size_t bytes = (size_t)size * BLOCK_BYTES;
    char *blocks =
        mmap(NULL, 2 * bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MPI_Request *requests = calloc(2 * (size_t)size, sizeof(MPI_Request));
    require(blocks != MAP_FAILED && requests, "memory for the all-to-all");
    for (int exchange = 0; exchange < EXCHANGES; exchange++) {
        for (int peer = 0; peer < size; peer++)
            MPI_Irecv(blocks + (size_t)peer * BLOCK_BYTES, BLOCK_BYTES, MPI_BYTE, peer, 0,
                      MPI_COMM_WORLD, &requests[peer]);
        for (int i = 0; i < size; i++)
            MPI_Isend(blocks + bytes + (size_t)i * BLOCK_BYTES, BLOCK_BYTES, MPI_BYTE,
                      (rank + i) % size, 0, MPI_COMM_WORLD, &requests[size + i]);
        MPI_Waitall(2 * size, requests, MPI_STATUSES_IGNORE);
    }
    free(requests);
    munmap(blocks, 2 * bytes);
    MPI_Barrier(MPI_COMM_WORLD);
}

static double proportional_set_mib(void)
{
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    require(file, "/proc/self/smaps_rollup");
    double kib = 0;
    for (char line[256]; fgets(line, sizeof line, file);)
        if (strncmp(line, "Pss:", strlen("Pss:")) == 0)
            kib = strtod(line + strlen("Pss:"), NULL);
    fclose(file);
    return kib / KIB;
}

/* mpiexec binds only ranks that all fit, and this pair should run alike in a job of any size. */
static void take_own_cpu(void)
{
    cpu_set_t allowed, own;
    require(sched_getaffinity(0, sizeof allowed, &allowed) == 0, "sched_getaffinity");
    CPU_ZERO(&own);
    for (int cpu = 0, seen = 0; cpu < CPU_SETSIZE && seen <= rank; cpu++)
        if (CPU_ISSET(cpu, &allowed) && seen++ == rank)
            CPU_SET(cpu, &own);
    if (CPU_COUNT(&own) > 0)
        require(sched_setaffinity(0, sizeof own, &own) == 0, "sched_setaffinity");
}

static double best_gigabytes_a_second(void)
{
    take_own_cpu();
    touch_buffers();
    /* Rings and credit take some milliseconds to come back from the idle ranks. A batch that was
     * sized meanwhile would be a few steps, and all of them over before that. */
    run_for(pair, stream_window, MESSAGE_BYTES, WARMING_SECONDS);
    long steps = steps_for_a_batch(pair, stream_window, MESSAGE_BYTES);
    double best = 0;
    for (int batch = 0; batch < BATCHES; batch++) {
        double speed = 1e-9 * MESSAGE_BYTES / time_batch(pair, stream_window, MESSAGE_BYTES, steps);
        best = speed > best ? speed : best;
    }
    return best;
}

void bench_credits(void)
{
    send_all_to_all();
    double mib = proportional_set_mib();
    MPI_Allreduce(MPI_IN_PLACE, &mib, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    double speed = pair == MPI_COMM_NULL ? 0 : best_gigabytes_a_second();
    if (rank == 0)
        printf("%f %f\n", speed, mib);
}
