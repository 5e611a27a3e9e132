/* The parts of replay that a command line cannot reach, or not quickly. */
#include "mpi/coll/call.h"
#include "sim/base/map.h"
#include "sim/base/random.h"
#include "sim/scenario/trial.h"
#include "sim/trace/calls.h"
#include "sim/trace/pairs.h"
#include "support/unit.h"

static void test_a_map_holds_what_an_array_does(SL_UNUSED void **state)
{
    enum { KEYS = 200 };
    int64_t values[KEYS] = {0};
    struct sim_map map = {0};
    uint64_t random = 1;
    for (int step = 1; step < 50000; step++) {
        int i = sim_random_below(&random, KEYS);
        struct sim_key key = sim_key_of(0, i % 7, i / 7, 0);
        struct sim_entry *entry = sim_map_find(&map, key);
        assert_int_equal(entry ? entry->number : 0, values[i]);
        values[i] = entry && step % 3 ? 0 : step;
        if (values[i])
            sim_map_enter(&map, key)->number = step;
        else
            sim_map_remove(&map, entry);
    }
    sim_map_clear(&map);
}

/* A job in which each rank has these records, but for its own number as a collective's member. */
static struct sim_trace *trace_of(int ranks, struct sim_record *records, size_t count)
{
    struct sim_trace *trace = sl_alloc_zeroed(1, sizeof *trace);
    struct sim_builder builder = sim_builder_open(trace, "made up");
    assert_int_equal(sim_build_ranks(&builder, ranks), SL_OK);
    SIM_APPEND(trace->groups) = (struct sim_span){0, (uint32_t)ranks};
    for (int rank = 0; rank < ranks; rank++) {
        SIM_APPEND(trace->members) = rank;
        for (size_t i = 0; i < count; i++)
            records[i].member = rank;
        assert_int_equal(sim_build_calls(&builder, rank, records, count, 1), SL_OK);
    }
    assert_int_equal(sim_join_collectives(&builder, 0), SL_OK);
    sim_builder_close(&builder);
    return trace;
}

static struct sim_trace *one_collective(int ranks, enum sl_collective collective, int64_t bytes)
{
    struct sim_record record = {.kind = SIM_RECORD_COLLECTIVE,
                                .collective = collective,
                                .bytes = bytes,
                                .context = 1,
                                .request = SIM_NO_REQUEST};
    return trace_of(ranks, &record, 1);
}

/* The longest have more steps than a replay keeps at a time. */
static void test_a_replay_moves_the_bytes_of_the_pairs(SL_UNUSED void **state)
{
    enum { MOST_RANKS = 270 };
    uint64_t random = 1;
    for (int round = 0; round < 6 * SL_NEIGHBOR_ALLGATHER; round++) {
        enum sl_collective collective = round % SL_NEIGHBOR_ALLGATHER;
        int ranks = round == SL_ALLTOALL ? MOST_RANKS : 1 + sim_random_below(&random, 12);
        int bytes = round == SL_ALLTOALL ? 300 : 1 << sim_random_below(&random, 20);
        int nodes[MOST_RANKS], node_count = 1 + sim_random_below(&random, 8);
        for (int rank = 0; rank < ranks; rank++)
            nodes[rank] = sim_random_below(&random, node_count);
        bool is_empty = collective == SL_BARRIER || collective == SL_ALLTOALLV;
        struct sim_trace *trace = one_collective(ranks, collective, is_empty ? 0 : bytes);

        struct sim_scenario scenario = sim_scenario_default();
        scenario.topology = "pgft:m=2x4,w=1x2";
        scenario.routing = "spray";
        scenario.packet_bytes = 32 * SL_KIB;
        scenario.replay.trace = trace;
        scenario.replay.nodes = nodes;
        struct sim_trial trial;
        assert_int_equal(sim_trial_run(&trial, &scenario, (struct sim_venue){0}), SL_OK);

        size_t count;
        struct sim_rank_pair *pairs = sim_trace_pairs(trace, nodes, &count);
        double between_nodes = 0;
        for (size_t i = 0; i < count; i++)
            between_nodes += nodes[pairs[i].from] != nodes[pairs[i].to] ? pairs[i].bytes : 0;
        /* An empty message takes a byte. */
        struct sim_deliveries delivered = trial.result.counts.measured;
        assert_in_range(delivered.bytes, between_nodes, between_nodes + (double)delivered.packets);
        assert_true(is_empty || ranks == 1 || count >= (size_t)ranks - 1);
        free(pairs);
        sim_trial_destroy(&trial);
        sim_trace_free(trace);
    }
}

static void test_only_the_programs_own_time_is_computing(SL_UNUSED void **state)
{
#define CALL(name, from_us, to_us)                                                            \
    {.kind = SIM_RECORD_ENTER, .traits = sim_call_traits(name), .time_ps = (from_us)*SIM_US}, \
    {                                                                                         \
        .kind = SIM_RECORD_LEAVE, .time_ps = (to_us)*SIM_US                                   \
    }
    struct sim_record records[] = {CALL("MPI_Init", 0, 1000),
                                   CALL("MPI_File_write", 1010, 1030), /* 30 */
                                   CALL("MPI_Testany", 1031, 1040),
                                   CALL("MPI_Testany", 1041, 1050), /* 1, and a spin */
                                   CALL("MPI_Iprobe", 1150, 1160),  /* 100 */
                                   {.kind = SIM_RECORD_PAUSE, .ps = 500 * SIM_US},
                                   CALL("MPI_Finalize", 1664, 9000)}; /* 4 */
    struct sim_trace *trace = trace_of(1, records, SL_COUNT_OF(records));
    assert_int_equal(trace->ops.count, 1);
    assert_int_equal(trace->ops.items->ps, 135 * SIM_US);
    assert_int_equal(trace->jobs.items->recorded_ps, 664 * SIM_US);
    sim_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_map_holds_what_an_array_does),
        cmocka_unit_test(test_a_replay_moves_the_bytes_of_the_pairs),
        cmocka_unit_test(test_only_the_programs_own_time_is_computing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
