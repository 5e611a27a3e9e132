/* The sums of a job that has SLUICE_REPRODUCIBLE set. */
#include "mpi/coll/trial.h"
#include "support/random.h"

static float term(int of_rank, int element)
{
    uint64_t seed = (uint64_t)of_rank * 7 + (uint64_t)(element % 7);
    return (float)(int32_t)random_next(&seed) / (float)(1 + random_below(&seed, 999));
}

static float sum_by_halves(int first, int count, int element)
{
    if (count == 1)
        return term(first, element);
    return sum_by_halves(first, count - count / 2, element) +
           sum_by_halves(first + count - count / 2, count / 2, element);
}

static void check_bits(MPI_Comm comm)
{
    enum { LONGEST = 70000, KINDS = 7 };
    static float terms[LONGEST], sums[LONGEST], nonblocking_sums[LONGEST], prefixes[LONGEST];
    static float first_prefixes[KINDS];
    float wanted[KINDS];
    for (int i = 0; i < KINDS; i++)
        wanted[i] = sum_by_halves(0, size, i);
    for (int i = 0; i < LONGEST && terms[LONGEST - 1] == 0; i++)
        terms[i] = term(rank, i);
    if (first_prefixes[0] == 0)
        MPI_Scan(terms, first_prefixes, KINDS, MPI_FLOAT, MPI_SUM, WORLD);
    for (int count = KINDS; count <= LONGEST; count *= 100) {
        MPI_Request request;
        MPI_Iallreduce(terms, nonblocking_sums, count, MPI_FLOAT, MPI_SUM, comm, &request);
        MPI_Allreduce(terms, sums, count, MPI_FLOAT, MPI_SUM, comm);
        MPI_Scan(terms, prefixes, count, MPI_FLOAT, MPI_SUM, comm);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        for (int i = 0; i < count; i++)
            CHECK(sums[i] == wanted[i % KINDS] && nonblocking_sums[i] == sums[i] &&
                  prefixes[i] == first_prefixes[i % KINDS]);
    }
}

JOB_TEST(reproducible_sums_have_the_same_bits_by_any_path)
{
    on_each_method(check_bits);
}
