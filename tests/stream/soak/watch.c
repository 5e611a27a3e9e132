/* Looking out for hangs and leaks. */
#include "stream/soak/soak.h"

#include <dirent.h>
#include <inttypes.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PATIENCE_S = 60,
    /* Pools fill up to their bounds in the first rounds, and rings' pages are touched ever after.
     */
    ROUNDS_TO_SETTLE = 1000,
    SETTLED_HEAP_KIB = 1 << 10,
    SPARE_KIB = 32 << 10,
    PROBING_REQUESTS = 2 * MOST_PENDING
};

char whereabouts[80];

static void report_hang(int signal)
{
    static const char HANGS[] = " hangs\n";
    (void)signal;
    if (write(STDERR_FILENO, whereabouts, strlen(whereabouts)) > 0)
        (void)!write(STDERR_FILENO, HANGS, sizeof HANGS - 1);
    abort();
}

void watch_round(uint64_t seed, long round)
{
    alarm(PATIENCE_S);
    signal(SIGALRM, report_hang);
    snprintf(whereabouts, sizeof whereabouts, "seed %" PRIu64 ", round %ld", seed, round);
}

void stop_watching(void)
{
    alarm(0);
}

static long count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    CHECK(folder);
    long count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static long resident_kib(void)
{
    char line[128], *resident;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fgets(line, sizeof line, file));
    fclose(file);
    strtol(line, &resident, 10);
    return strtol(resident, NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

/* Fortran's handles are places in a table that reuses the free ones. When more are taken than are
 * free, the last lies further on by one for each request that is alive. */
static long count_requests(void)
{
    static MPI_Request requests[PROBING_REQUESTS];
    long last = INT64_MIN;
    for (int i = 0; i < PROBING_REQUESTS; i++) {
        MPI_Recv_init(NULL, 0, MPI_BYTE, 0, 0, WORLD, &requests[i]);
        long handle = MPI_Request_c2f(requests[i]);
        last = handle > last ? handle : last;
    }
    for (int i = 0; i < PROBING_REQUESTS; i++)
        MPI_Request_free(&requests[i]);
    return last;
}

struct holdings count_holdings(void)
{
    long requests = count_requests();
    struct mallinfo2 heap = mallinfo2();
    return (struct holdings){(long)(heap.uordblks + heap.hblkhd) / 1024, resident_kib(),
                             count_descriptors(), requests};
}

void check_growth(struct holdings before, struct holdings after, long rounds_before)
{
    printf("rank %d: heap %ld to %ld KiB, resident %ld to %ld KiB, descriptors %ld to %ld, "
           "requests %+ld\n",
           rank, before.heap_kib, after.heap_kib, before.resident_kib, after.resident_kib,
           before.descriptors, after.descriptors, after.requests - before.requests);
    fflush(stdout);
    CHECK(after.descriptors <= before.descriptors);
    CHECK(after.requests <= before.requests);
    CHECK(after.heap_kib <=
          before.heap_kib + (rounds_before < ROUNDS_TO_SETTLE ? SPARE_KIB : SETTLED_HEAP_KIB));
    /* A sanitizer has a heap of its own, which holds on to what is freed. */
    CHECK(after.heap_kib == 0 || after.resident_kib <= before.resident_kib + SPARE_KIB);
}
