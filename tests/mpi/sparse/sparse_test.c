/* The sparse allreduce's results, against a loop over all that the ranks give. */
#include "away.h"
#include "support/random.h"

#include <mpi-ext.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { KEYS = 300, MOST_ENTRIES = 120, UNTOUCHED = 77 };

static MPI_Info degrees_info(const char *degrees)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "sluice_sparse_degrees", degrees);
    return info;
}

static void run(MPI_Request *request)
{
    MPI_Start(request);
    MPI_Wait(request, MPI_STATUS_IGNORE);
}

/* The map x -> scale * x + shift, with a gap in it. Composing maps does not commute. */
struct affine {
    uint64_t scale, gap, shift;
};

static void compose_into(const struct affine *first, struct affine *second)
{
    second->shift += second->scale * first->shift;
    second->scale *= first->scale;
}

static void compose(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        compose_into((struct affine *)in + i, (struct affine *)inout + i);
}

/* Any rank can make any other's list. Low keys are common, and some lists are empty. */
struct list {
    int count;
    int keys[MOST_ENTRIES];
    int64_t indices[MOST_ENTRIES];
    struct affine values[MOST_ENTRIES];
};

static struct list list_of(uint64_t seed)
{
    struct list list = {.count = random_below(&seed, 5) ? random_below(&seed, MOST_ENTRIES) : 0};
    for (int i = 0; i < list.count; i++) {
        int key = list.keys[i] = random_below(&seed, 1 + random_below(&seed, KEYS));
        list.indices[i] = key % 2 ? INT64_MAX - key / 2 : (int64_t)key << 40;
        list.values[i] = (struct affine){random_next(&seed) | 1, 0, random_next(&seed)};
    }
    return list;
}

static void check_composition(MPI_Comm comm, const char *degrees, uint64_t seed)
{
    int me, members;
    MPI_Comm_rank(comm, &me);
    MPI_Comm_size(comm, &members);
    struct affine totals[KEYS] = {0}, got[MOST_ENTRIES];
    for (int member = members; member-- > 0;) {
        struct list list = list_of(seed + member);
        for (int i = list.count; i-- > 0;) {
            if (totals[list.keys[i]].scale)
                compose_into(&list.values[i], &totals[list.keys[i]]);
            else
                totals[list.keys[i]] = list.values[i];
        }
    }
    MPI_Datatype type;
    MPI_Type_vector(2, 1, 2, MPI_UINT64_T, &type);
    MPI_Type_commit(&type);
    MPI_Op op;
    MPI_Op_create(compose, false, &op);
    MPI_Info info = degrees_info(degrees);
    struct list given = list_of(seed + me), wanted = list_of(~seed + me);
    MPI_Request request;
    MPIX_Sparse_allreduce_init(given.values, given.indices, given.count, got, wanted.indices,
                               wanted.count, type, op, comm, info, &request);
    /* The request needs none of these any more. */
    MPI_Type_free(&type);
    MPI_Op_free(&op);
    MPI_Info_free(&info);
    memset(given.indices, -1, sizeof given.indices);
    memset(wanted.indices, -1, sizeof wanted.indices);

    const struct affine untouched = {UNTOUCHED, UNTOUCHED, UNTOUCHED};
    for (int i = 0; i < MOST_ENTRIES; i++)
        got[i] = untouched;
    run(&request);
    for (int i = 0; i < MOST_ENTRIES; i++) {
        bool is_stored = i < wanted.count && totals[wanted.keys[i]].scale;
        struct affine total = is_stored ? totals[wanted.keys[i]] : untouched;
        CHECK(got[i].scale == total.scale && got[i].shift == total.shift);
        CHECK_EQUAL(got[i].gap, UNTOUCHED);
    }
    MPI_Request_free(&request);
}

JOB_TEST(every_rank_count_and_shape_gives_the_plain_answer)
{
    static const struct {
        const char *degrees;
        int least_ranks;
    } shapes[] = {{"auto", 1}, {"1", 1},     {"2", 2},    {"2,2", 4},     {"3,2", 6},
                  {"2,3", 6},  {"2,1,4", 8}, {"4,3", 12}, {"2,2,2,2", 16}};
    uint64_t seed = 0;
    for (int members = 1; members <= size; members++) {
        MPI_Comm comm;
        MPI_Comm_split(WORLD, rank < members ? 0 : MPI_UNDEFINED, -rank, &comm);
        for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
            seed += 100;
            if (rank < members && members >= shapes[i].least_ranks)
                check_composition(comm, shapes[i].degrees, seed);
        }
        if (rank < members)
            MPI_Comm_free(&comm);
    }
}

/* Parts are too long to be sent eagerly, and places too high for 16 bits. */
JOB_TEST(long_lists_are_reduced_while_a_rank_is_away)
{
    enum { COUNT = 70000 };
    int64_t *indices = malloc(COUNT * sizeof *indices), *values = malloc(COUNT * sizeof *values);
    for (int64_t i = 0; i < COUNT; i++) {
        indices[i] = rank + i;
        values[i] = 3 * indices[i];
    }
    MPI_Request request;
    MPIX_Sparse_allreduce_init(MPI_IN_PLACE, NULL, -1, values, indices, COUNT, MPI_INT64_T, MPI_SUM,
                               WORLD, MPI_INFO_NULL, &request);
    pid_t absent = prepare_absence(0);
    MPI_Start(&request);
    if (rank == 0)
        stay_away();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank == size - 1)
        recall(absent);
    for (int64_t i = 0; i < COUNT; i++) {
        int givers = 0;
        for (int member = 0; member < size; member++)
            givers += indices[i] >= member && indices[i] < member + COUNT;
        CHECK_EQUAL(values[i], 3 * indices[i] * givers);
    }
    MPI_Request_free(&request);
    free(indices);
    free(values);
}

/* Rank 0 wants nothing and rank 1 gives nothing, so they can run ahead. No run may see another's
 * values, though ranks write into each other's memory. */
JOB_TEST(requests_start_again_and_in_any_order)
{
    enum { COUNT = 2000 };
    static int64_t indices[COUNT];
    static int given[2][COUNT], got[2][COUNT];
    for (int at = 0; at < COUNT; at++)
        indices[at] = at;
    MPI_Request requests[2];
    for (int i = 0; i < 2; i++) {
        MPI_Info info = degrees_info(i == 0 ? "3" : size < 4 ? "2" : "2,2");
        MPIX_Sparse_allreduce_init(given[i], indices, rank == 1 ? 0 : COUNT, got[i], indices,
                                   rank == 0 ? 0 : COUNT, MPI_INT, MPI_SUM, WORLD, info,
                                   &requests[i]);
        MPI_Info_free(&info);
    }
    uint64_t seed = rank;
    for (int round = 0; round < 60; round++) {
        for (int at = 0; at < 2 * COUNT; at++)
            given[at / COUNT][at % COUNT] = at + round;
        MPI_Start(&requests[rank % 2]);
        if (random_below(&seed, 3) == 0)
            usleep(200);
        MPI_Start(&requests[1 - rank % 2]);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
        for (int at = 0; at < 2 * COUNT && rank > 0; at++)
            CHECK_EQUAL(got[at / COUNT][at % COUNT], (size - 1) * (at + round));
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* Gives the bits of KEYS sums that round badly, made along with `extra` other sums. */
static void sum_inexactly(const char *degrees, int extra, uint64_t bits[KEYS])
{
    int64_t *indices = calloc(KEYS + extra, sizeof *indices);
    double *values = calloc(KEYS + extra, sizeof *values);
    uint64_t seed = rank;
    for (int i = 0; i < KEYS + extra; i++) {
        indices[i] = i;
        values[i] = 1.0 / (1 + random_below(&seed, 1000));
    }
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Info info = degrees_info(degrees);
    MPI_Comm_set_info(comm, info);
    MPIX_Sparse_allreduce(values, indices, KEYS + extra, values, indices, KEYS, MPI_DOUBLE, MPI_SUM,
                          comm);
    MPI_Info_free(&info);
    MPI_Comm_free(&comm);
    memcpy(bits, values, KEYS * sizeof *bits);
    MPI_Bcast(bits, KEYS, MPI_UINT64_T, 0, WORLD);
    CHECK(memcmp(bits, (void *)values, KEYS * sizeof *bits) == 0);
    free(indices);
    free(values);
}

JOB_TEST(only_the_degrees_change_the_bits)
{
    if (size < 4)
        return;
    bool is_reproducible = getenv("SLUICE_REPRODUCIBLE");
    uint64_t first[KEYS], again[KEYS];
    sum_inexactly("2,2", 0, first);
    sum_inexactly(is_reproducible ? "auto" : "2,2", 5000, again);
    CHECK(memcmp(first, again, sizeof first) == 0);
    sum_inexactly("4", 0, again);
    CHECK_EQUAL(memcmp(first, again, sizeof first) == 0, is_reproducible);
}
