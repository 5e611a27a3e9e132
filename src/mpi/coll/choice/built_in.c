/* The rules for a machine that has not been tuned. On a crowded host a rank that waits for another
 * waits for the scheduler, so the rules there favour little work in all over an even load. */
#include "mpi/coll/choice/selection.h"

/* clang-format off */
#define FROM(least) {(least), INT64_MAX}
#define TO(most) {0, (most)}
#define ANY FROM(0)
#define ONE TO(1)
#define RULES(...) (const struct sl_rule[]){__VA_ARGS__, {.method = SL_NO_METHOD}}
#define EITHER SL_CROWDED_OR_NOT
#define K SL_KIB

#define ALLGATHER_RULES                                                        \
        {FROM(2),  FROM(2),  ANY,           EITHER,         SL_NODE_AWARE},    \
        {ANY,      FROM(5),  TO(8 * K),     SL_CROWDED,     SL_BINOMIAL},      \
        {FROM(4),  ANY,      TO(16 * K),    EITHER,         SL_DOUBLING},      \
        {ANY,      FROM(4),  TO(2 * K),     EITHER,         SL_DOUBLING},      \
        {FROM(3),  ANY,      ANY,           EITHER,         SL_RING},          \
        {ANY,      FROM(3),  ANY,           SL_NOT_CROWDED, SL_RING},          \
        {ANY,      ANY,      ANY,           EITHER,         SL_FLAT}

#define SCAN_RULES                                                             \
        {FROM(2),  FROM(2),  TO(64 * K),    EITHER,         SL_NODE_AWARE},    \
        {{2, 2},   ONE,      ANY,           EITHER,         SL_DOUBLING},      \
        {FROM(16), ANY,      TO(16 * K),    SL_CROWDED,     SL_DOUBLING},      \
        {ANY,      FROM(12), TO(16 * K),    SL_CROWDED,     SL_DOUBLING},      \
        {ANY,      ANY,      ANY,           SL_CROWDED,     SL_PIPELINE},      \
        {ANY,      ANY,      FROM(256 * K), EITHER,         SL_PIPELINE},      \
        {ANY,      ANY,      ANY,           EITHER,         SL_DOUBLING}

/* All blocks share each step of a board, so with many ranks long ones would go in tiny pieces. */
#define DIRECT_BLOCK_RULES                                                     \
        {ONE,      TO(128),  ANY,           EITHER,         SL_DIRECT},        \
        {ONE,      ANY,      TO(K),         EITHER,         SL_DIRECT}

#define ROOTED_BLOCK_RULES                                                     \
        {FROM(2),  FROM(2),  TO(4 * K),     EITHER,         SL_NODE_AWARE},    \
        {FROM(8),  ANY,      TO(4 * K),     SL_NOT_CROWDED, SL_KNOMIAL},       \
        {ANY,      FROM(16), TO(K),         SL_NOT_CROWDED, SL_KNOMIAL},       \
        {ANY,      ANY,      ANY,           EITHER,         SL_FLAT}

const struct sl_rule *const sl_built_in_rules[SL_COLLECTIVE_COUNT] = {
    /*   Hosts     Per host  Bytes          Crowding        Method */
    [SL_BARRIER] = RULES(
        {ONE,      ANY,      ANY,           EITHER,         SL_DIRECT},
        {FROM(2),  FROM(2),  ANY,           EITHER,         SL_NODE_AWARE},
        {FROM(3),  ANY,      ANY,           SL_CROWDED,     SL_FLAT},
        {ANY,      FROM(3),  ANY,           SL_CROWDED,     SL_FLAT},
        {FROM(2),  ANY,      ANY,           EITHER,         SL_DOUBLING},
        {ANY,      ANY,      ANY,           EITHER,         SL_DISSEMINATION}),
    [SL_BCAST] = RULES(
        {ONE,      ANY,      ANY,           EITHER,         SL_DIRECT},
        {FROM(2),  FROM(2),  ANY,           EITHER,         SL_NODE_AWARE},
        {ANY,      ANY,      ANY,           SL_CROWDED,     SL_KNOMIAL},
        {{3, 16},  ANY,      FROM(128 * K), EITHER,         SL_PIPELINE},
        {FROM(3),  ANY,      FROM(256 * K), EITHER,         SL_SCATTER_ALLGATHER},
        {ANY,      FROM(5),  FROM(256 * K), EITHER,         SL_SCATTER_ALLGATHER},
        {ANY,      ANY,      TO(2 * K),     EITHER,         SL_KNOMIAL},
        {ANY,      ANY,      ANY,           EITHER,         SL_BINOMIAL}),
    [SL_GATHER] = RULES(
        {ONE,      ANY,      ANY,           EITHER,         SL_DIRECT},
        ROOTED_BLOCK_RULES),
    [SL_SCATTER] = RULES(DIRECT_BLOCK_RULES, ROOTED_BLOCK_RULES),
    [SL_GATHERV] = RULES(
        {ANY,      ANY,      ANY,           EITHER,         SL_FLAT}),
    [SL_SCATTERV] = RULES(
        {ANY,      ANY,      ANY,           EITHER,         SL_FLAT}),
    [SL_ALLGATHER] = RULES(
        {ONE,      ANY,      ANY,           EITHER,         SL_DIRECT},
        ALLGATHER_RULES),
    [SL_ALLGATHERV] = RULES(ALLGATHER_RULES),
    [SL_ALLTOALL] = RULES(
        DIRECT_BLOCK_RULES,
        {{2, 64},  {2, 16},  TO(256),       EITHER,         SL_NODE_AWARE},
        {FROM(8),  ANY,      TO(256),       EITHER,         SL_BRUCK},
        {FROM(8),  ANY,      TO(4 * K),     SL_CROWDED,     SL_BRUCK},
        {ANY,      FROM(33), TO(128),       EITHER,         SL_BRUCK},
        {FROM(3),  ANY,      FROM(64 * K),  EITHER,         SL_PAIRWISE},
        {ANY,      ANY,      ANY,           EITHER,         SL_FLAT}),
    [SL_ALLTOALLV] = RULES(
        {ANY,      ANY,      ANY,           EITHER,         SL_FLAT}),
    [SL_REDUCE] = RULES(
        {ONE,      ANY,      ANY,           EITHER,         SL_DIRECT},
        {FROM(2),  FROM(2),  ANY,           EITHER,         SL_NODE_AWARE},
        {FROM(3),  ANY,      FROM(64 * K),  SL_NOT_CROWDED, SL_HALVING},
        {ANY,      FROM(4),  FROM(32 * K),  SL_NOT_CROWDED, SL_HALVING},
        {ANY,      ANY,      ANY,           EITHER,         SL_BINOMIAL}),
    [SL_ALLREDUCE] = RULES(
        {ONE,      ANY,      ANY,           EITHER,         SL_DIRECT},
        {FROM(2),  FROM(2),  ANY,           EITHER,         SL_NODE_AWARE},
        {FROM(3),  ANY,      ANY,           SL_CROWDED,     SL_BINOMIAL},
        {ANY,      FROM(3),  ANY,           SL_CROWDED,     SL_BINOMIAL},
        {ANY,      ANY,      TO(8 * K),     EITHER,         SL_DOUBLING},
        {{2, 2},   ONE,      TO(128 * K),   EITHER,         SL_DOUBLING},
        {{3, 16},  ANY,      FROM(256 * K), EITHER,         SL_RING},
        {ANY,      ANY,      ANY,           EITHER,         SL_HALVING}),
    [SL_REDUCE_SCATTER] = RULES(
        {FROM(2),  FROM(2),  ANY,           EITHER,         SL_NODE_AWARE},
        {ANY,      FROM(8),  TO(12 * K),    SL_CROWDED,     SL_BINOMIAL},
        {ANY,      FROM(3),  TO(2 * K),     SL_CROWDED,     SL_BINOMIAL},
        {ANY,      FROM(3),  ANY,           SL_CROWDED,     SL_RING},
        {FROM(8),  ANY,      TO(32 * K),    SL_CROWDED,     SL_BINOMIAL},
        {FROM(4),  ANY,      TO(16 * K),    EITHER,         SL_HALVING},
        {ANY,      FROM(8),  TO(K),         EITHER,         SL_HALVING},
        {ANY,      ANY,      ANY,           EITHER,         SL_PAIRWISE},
        {ANY,      ANY,      ANY,           EITHER,         SL_HALVING}),
    [SL_SCAN] = RULES(SCAN_RULES),
    [SL_EXSCAN] = RULES(SCAN_RULES),
    [SL_NEIGHBOR_ALLGATHER] = RULES(
        {ANY,      ANY,      ANY,           EITHER,         SL_FLAT}),
    [SL_NEIGHBOR_ALLTOALL] = RULES(
        {ANY,      ANY,      ANY,           EITHER,         SL_FLAT}),
};
/* clang-format on */
