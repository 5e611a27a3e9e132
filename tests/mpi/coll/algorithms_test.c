/* Every algorithm in the catalogue against the model, on one host and on uneven hosts. */
#include "base/settings.h"
#include "mpi/coll/algorithms/algorithms.h"
#include "mpi/coll/choice/selection.h"
#include "mpi/coll/slow_network.h"
#include "mpi/datatype/type_calls.h"
#include "mpi/op/op.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS_IN_FULL = 17 };

static struct sl_datatype *word_types[LAYOUT_COUNT];
static uint64_t seed = 1;

static struct member {
    struct party party;
    sl_count counts[2][MAX_RANKS], displacements[2][MAX_RANKS];
} members[MAX_RANKS];

static const enum sl_collective library_collective[COLLECTIVE_COUNT] = {
    SL_BCAST,          SL_GATHER,         SL_GATHERV,   SL_SCATTER,   SL_SCATTERV, SL_ALLGATHER,
    SL_ALLGATHERV,     SL_ALLTOALL,       SL_ALLTOALLV, SL_ALLTOALLV, SL_REDUCE,   SL_ALLREDUCE,
    SL_REDUCE_SCATTER, SL_REDUCE_SCATTER, SL_SCAN,      SL_EXSCAN};

enum hosts { ONE_HOST, HOSTS_IN_RUNS, HOSTS_AT_RANDOM, HOSTS_COUNT };

/* Rank 0's call, with no buffers yet. Free its map. */
static struct sl_call spread_over(enum hosts hosts, enum sl_collective collective, int size)
{
    int labels[MAX_RANKS], host_count = 1 + random_below(&seed, size);
    for (int rank = 0; rank < size; rank++)
        labels[rank] = hosts == HOSTS_AT_RANDOM ? random_below(&seed, host_count)
                       : hosts == ONE_HOST || rank == 0
                           ? 0
                           : labels[rank - 1] + (random_below(&seed, size) < host_count);
    struct sl_host_map *map = sl_host_map_new(labels, size, size);
    map->is_own_host_crowded = random_below(&seed, 2);
    return (struct sl_call){
        .collective = collective, .size = size, .spread = sl_host_map_spread(map), .map = map};
}

static void compose_words(void (*function)(void) __attribute__((unused)), const void *in,
                          void *inout, sl_count count, struct sl_datatype *type)
{
    compose_all(in, inout, count, type->true_lb, type->extent);
}

static const struct sl_op composition = {.object = {SL_TABLE_CHUNK, 1},
                                         .user.invoke = compose_words};

static struct sl_rank_blocks describe(const struct side *side, const struct trial *trial,
                                      bool has_blocks, sl_count *counts, sl_count *displacements)
{
    void *buffer = side->in_place ? SL_IN_PLACE : side->buffer;
    struct sl_rank_blocks blocks = {
        .base = sl_user_data(buffer, (sl_count)side->units[0] * trial->unit_words,
                             word_types[side->layout])};
    if (!has_blocks || !(shapes[trial->collective].traits & UNEVEN))
        return blocks;
    for (int rank = 0; rank < trial->size; rank++) {
        counts[rank] = (sl_count)side->units[rank] * trial->unit_words;
        displacements[rank] = (sl_count)side->displacements[rank] * trial->unit_words;
    }
    blocks.counts = counts;
    blocks.displacements = displacements;
    return blocks;
}

static const struct sl_op *op_of(const struct trial *trial)
{
    if (!(shapes[trial->collective].traits & REDUCES))
        return NULL;
    return trial->ordered ? &composition : &sl_predefined_ops[SL_OP_SUM];
}

static void write_schedule(enum sl_method method, struct sl_call call, const struct trial *trial)
{
    struct member *member = &members[call.rank];
    unsigned traits = shapes[trial->collective].traits;
    party_prepare(&member->party, trial, call.rank);
    call.root = trial->root;
    call.send = describe(&member->party.send, trial, traits & DEALS, member->counts[0],
                         member->displacements[0]);
    call.receive = describe(&member->party.receive, trial, traits & COLLECTS, member->counts[1],
                            member->displacements[1]);
    if (trial->collective == REDUCE_SCATTER)
        call.receive.counts = call.send.counts;
    sl_schedule_init(&schedules[call.rank], op_of(trial));
    sl_algorithms[call.collective][method](&schedules[call.rank], &call);
}

/* Returns false if the method does not suit it. */
static bool run_trial(enum sl_method method, struct sl_call call, const struct trial *trial)
{
    if (!sl_method_suits(method, &call, op_of(trial)))
        return false;
    for (call.rank = 0; call.rank < trial->size; call.rank++)
        write_schedule(method, call, trial);
    run_schedules(trial->size);
    for (int rank = 0; rank < trial->size; rank++) {
        const char *fault = party_fault(&members[rank].party, trial, rank);
        if (fault)
            fail_msg("%s on %d hosts: %s", sl_method_names[method], call.spread.hosts, fault);
        party_free(&members[rank].party);
    }
    return true;
}

/* Only a node-aware schedule depends on more of the hosts than their number. */
static void try_each_form(struct trial trial, enum sl_method method)
{
    int form_count = shapes[trial.collective].traits & REDUCES ? 4 : 2, run_count = 0;
    int draw_count = method == SL_NODE_AWARE ? HOSTS_COUNT : 1;
    for (int form = 0; form < form_count * draw_count; form++) {
        trial.in_place = form & 1;
        trial.ordered = form_count == 4 && form & 2;
        trial.scrambled = trial.ordered || form_count == 2;
        trial.salt = random_next(&seed);
        enum hosts hosts = draw_count > 1 ? form / form_count : random_below(&seed, HOSTS_COUNT);
        struct sl_call call = spread_over(hosts, library_collective[trial.collective], trial.size);
        run_count += run_trial(method, call, &trial);
        free((void *)call.map);
    }
    assert_in_range(run_count, 2, form_count * draw_count);
}

static void try_method(enum collective collective, enum sl_method method)
{
    bool is_rooted = has_root(collective);
    for (int size = 1; size <= MOST_RANKS_IN_FULL; size++) {
        for (int root = 0; root < (is_rooted ? size : 1); root++) {
            const int lengths[] = {0, 1, 2 + random_below(&seed, 40)};
            for (size_t i = 0; i < SL_COUNT_OF(lengths); i++)
                try_each_form((struct trial){collective, size, root, .unit_words = lengths[i]},
                              method);
        }
    }
    /* More peers than are in flight at once, and more data than a segment. */
    const struct trial large[] = {
        {collective, SL_PEERS_IN_FLIGHT + 2, 5 * is_rooted, .unit_words = 1},
        {collective, MAX_RANKS, 69 * is_rooted, .unit_words = 1},
        {collective, 3, is_rooted, .unit_words = 33001}};
    for (size_t i = 0; i < SL_COUNT_OF(large); i++)
        try_each_form(large[i], method);
}

UNIT_TEST(every_algorithm_matches_the_model)
{
    for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
        for (enum sl_method method = 0; method < SL_METHOD_COUNT; method++)
            if (collective != ALLTOALLW && sl_algorithms[library_collective[collective]][method])
                try_method(collective, method);
}

static void write_all(enum sl_method method, struct sl_call call)
{
    for (call.rank = 0; call.rank < call.size; call.rank++) {
        sl_schedule_init(&schedules[call.rank], NULL);
        sl_algorithms[call.collective][method](&schedules[call.rank], &call);
    }
}

UNIT_TEST(barriers_wait_for_every_rank)
{
    for (enum sl_method method = 0; method < SL_METHOD_COUNT; method++) {
        for (int size = 1; size <= MOST_RANKS_IN_FULL && sl_algorithms[SL_BARRIER][method];
             size++) {
            for (int late_rank = 0; late_rank < size; late_rank++) {
                struct sl_call call = spread_over(late_rank % HOSTS_COUNT, SL_BARRIER, size);
                write_all(method, call);
                run_schedules_with_latecomer(size, late_rank);
                free((void *)call.map);
            }
        }
    }
}

/* Destroys the schedules. */
static sl_count bytes_between_hosts(const struct sl_call *call)
{
    sl_count bytes = 0;
    for (int rank = 0; rank < call->size; rank++) {
        for (size_t i = 0; i < schedules[rank].step_count; i++) {
            const struct sl_step *step = &schedules[rank].steps[i];
            if (step->action == SL_STEP_SEND &&
                call->map->host_of[step->peer] != call->map->host_of[rank])
                bytes += sl_data_bytes(step->from);
        }
        sl_schedule_destroy(&schedules[rank]);
    }
    return bytes;
}

UNIT_TEST(a_node_aware_broadcast_enters_each_other_host_once)
{
    for (int size = 1; size <= MAX_RANKS; size++) {
        for (sl_count bytes = 1; bytes < 16 * SL_MIB; bytes *= 11) {
            struct sl_call call = spread_over(HOSTS_AT_RANDOM, SL_BCAST, size);
            call.root = random_below(&seed, size);
            call.receive.base = sl_user_data(NULL, bytes, SL_BYTE);
            write_all(SL_NODE_AWARE, call);
            assert_int_equal(bytes_between_hosts(&call), (call.spread.hosts - 1) * bytes);
            free((void *)call.map);
        }
    }
}

enum { LONGEST_SUM = 3 * MOST_RANKS_IN_FULL };
static float terms[MOST_RANKS_IN_FULL][LONGEST_SUM], sums[MOST_RANKS_IN_FULL][LONGEST_SUM];

/* The order that docs/collectives.md promises. */
static float sum_by_halves(int first, int size, int element)
{
    if (size == 1)
        return terms[first][element];
    return sum_by_halves(first, size - size / 2, element) +
           sum_by_halves(first + size - size / 2, size / 2, element);
}

static void check_sums(enum sl_collective collective, enum sl_method forced, int size, int count)
{
    struct sl_datatype *type = &sl_predefined_datatypes[SL_TYPE_FLOAT];
    const struct sl_op *sum = &sl_predefined_ops[SL_OP_SUM];
    struct sl_call call = spread_over(random_below(&seed, HOSTS_COUNT), collective, size);
    call.root = collective == SL_REDUCE ? random_below(&seed, size) : 0;
    for (call.rank = 0; call.rank < size; call.rank++) {
        call.send.base = sl_user_data(terms[call.rank], count, type);
        call.receive.base = sl_user_data(sums[call.rank], count, type);
        sl_schedule_init(&schedules[call.rank], sum);
        sl_algorithms[collective][sl_select(&call, sum, forced)](&schedules[call.rank], &call);
    }
    run_schedules(size);
    for (int rank = 0; rank < size; rank++) {
        int first = collective == SL_REDUCE_SCATTER ? rank * count : 0;
        for (int i = 0; i < count && (collective != SL_REDUCE || rank == call.root); i++)
            assert_true(sums[rank][i] == sum_by_halves(0, size, first + i));
    }
    free((void *)call.map);
}

UNIT_TEST(reproducible_sums_have_one_order_whatever_is_forced)
{
    sl_settings.reproducible = true;
    for (int rank = 0; rank < MOST_RANKS_IN_FULL; rank++)
        for (int i = 0; i < LONGEST_SUM; i++)
            terms[rank][i] =
                (float)(int32_t)random_next(&seed) / (float)(1 + random_below(&seed, 999));
    for (enum sl_method forced = 0; forced < SL_METHOD_COUNT; forced++) {
        for (int size = 1; size <= MOST_RANKS_IN_FULL; size++) {
            check_sums(SL_REDUCE, forced, size, 1 + random_below(&seed, LONGEST_SUM));
            check_sums(SL_ALLREDUCE, forced, size, 1 + random_below(&seed, LONGEST_SUM));
            check_sums(SL_REDUCE_SCATTER, forced, size, 3);
        }
    }
    sl_settings.reproducible = false;
}

static bool allreduce_goes_direct(enum sl_method forced)
{
    struct sl_spread one_host = {.hosts = 1, .ranks_per_host = 4};
    return sl_prefers_direct(SL_ALLREDUCE, one_host, 8, forced, &(sl_count){0});
}

UNIT_TEST(a_method_that_cannot_be_used_leaves_the_direct_path_open)
{
    const struct sl_bounds any = {0, INT64_MAX};
    static struct sl_rule rules[2];
    assert_true(allreduce_goes_direct(SL_NODE_AWARE));
    assert_false(allreduce_goes_direct(SL_RING));
    sl_tuned_rules[SL_ALLREDUCE] = rules;
    rules[0] = (struct sl_rule){any, any, any, SL_CROWDED_OR_NOT, SL_NODE_AWARE};
    assert_true(allreduce_goes_direct(SL_NO_METHOD));
    rules[0].method = SL_RING;
    assert_false(allreduce_goes_direct(SL_NO_METHOD));
    sl_settings.reproducible = true;
    assert_true(allreduce_goes_direct(SL_FLAT));
    assert_false(allreduce_goes_direct(SL_HALVING));
    sl_settings.reproducible = false;
    sl_tuned_rules[SL_ALLREDUCE] = NULL;
}

/* The buffers do not exist, and their counts need 64 bits. */
static size_t scratch_for(sl_algorithm *algorithm, const void *send_buffer, sl_count count)
{
    struct sl_call call = {.rank = 6,
                           .size = 100,
                           .send.base = sl_user_data(send_buffer, count, SL_BYTE),
                           .receive.base = sl_user_data(NULL, count, SL_BYTE)};
    struct sl_schedule schedule;
    sl_schedule_init(&schedule, &sl_predefined_ops[SL_OP_BOR]);
    algorithm(&schedule, &call);
    sl_schedule_destroy(&schedule);
    return schedule.scratch_bytes;
}

UNIT_TEST(scratch_memory_is_bounded)
{
    const sl_count count = INT64_C(1) << 32;
    assert_int_equal(scratch_for(sl_alltoall_pairwise, NULL, count), 0);
    assert_int_equal(scratch_for(sl_alltoall_pairwise, SL_IN_PLACE, count), count);
    assert_int_equal(scratch_for(sl_bcast_scatter_allgather, NULL, count), 0);
    sl_algorithm *const reductions[] = {
        sl_reduce_binomial, sl_reduce_halving,     sl_allreduce_halving, sl_scan_doubling,
        sl_exscan_doubling, sl_allreduce_doubling, sl_allreduce_ring};
    for (size_t i = 0; i < SL_COUNT_OF(reductions); i++)
        assert_in_range(scratch_for(reductions[i], SL_IN_PLACE, count), 0, SL_MIB);
    sl_algorithm *const dealers[] = {sl_reduce_scatter_binomial, sl_reduce_scatter_halving,
                                     sl_reduce_scatter_pairwise};
    for (size_t i = 0; i < SL_COUNT_OF(dealers); i++)
        assert_in_range(scratch_for(dealers[i], SL_IN_PLACE, 8 * SL_MIB), 0, 5 * SL_MIB);
}

static int make_word_types(void **state __attribute__((unused)))
{
    struct sl_datatype *word = &sl_predefined_datatypes[SL_TYPE_UINT64_T], *shifted;
    word_types[PLAIN] = word;
    for (int layout = PLAIN + 1; layout < LAYOUT_COUNT; layout++) {
        sl_count one = 1, shift = placements[layout].shift * word->size;
        sl_type_create_hindexed(1, &one, &shift, word, &shifted);
        sl_type_create_resized(shifted, shift, placements[layout].stride * word->size,
                               &word_types[layout]);
        sl_type_commit(word_types[layout]);
    }
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_algorithm_matches_the_model),
        cmocka_unit_test(barriers_wait_for_every_rank),
        cmocka_unit_test(a_node_aware_broadcast_enters_each_other_host_once),
        cmocka_unit_test(reproducible_sums_have_one_order_whatever_is_forced),
        cmocka_unit_test(a_method_that_cannot_be_used_leaves_the_direct_path_open),
        cmocka_unit_test(scratch_memory_is_bounded),
    };
    return cmocka_run_group_tests(tests, make_word_types, NULL);
}
