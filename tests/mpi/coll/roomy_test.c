/* The direct reductions of a host that has a CPU for each rank, on a host that may have fewer. */
#include "mpi/coll/trial.h"

#include <sched.h>
#include <string.h>

static int question_count;

/* Takes the place of libc's, which is how the library counts the CPUs. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved.
__attribute__((visibility("default"))) int sched_getaffinity(pid_t pid, size_t bytes,
                                                             cpu_set_t *set)
{
    (void)pid;
    question_count++;
    memset(set, UINT8_MAX, bytes);
    return 0;
}

JOB_TEST(reductions_by_slices_match_the_model)
{
    static const int lengths[] = {513, 1260, 16384, 16385, 16391};
    CHECK(question_count > 0);
    for (int i = 0; i < 20; i++) {
        struct trial trial = {.collective = i & 1 ? REDUCE : ALLREDUCE,
                              .size = size,
                              .root = i & 1 ? i / 3 % size : 0,
                              .unit_words = lengths[i / 4],
                              .in_place = i & 2,
                              .salt = (uint64_t)i};
        run_trial(&trial, WORLD);
    }
}
