/* The table of rules. On a crowded host a rank that waits for another waits for the scheduler, so
 * the rules there favour few rounds and little work in all over an even load. */
#include "mpi/coll/selection.h"

#include <limits.h>

#define RANKS_FROM(least) (least), INT_MAX
#define ANY_RANKS RANKS_FROM(1)
#define BYTES_FROM(least) (sl_count)(least), INT64_MAX
#define BYTES_TO(most) 0, (sl_count)(most)
#define ANY_BYTES BYTES_FROM(0)
#define ALWAYS ANY_RANKS, ANY_BYTES, SL_CROWDED_OR_NOT
#define RULES (const struct sl_rule[])

/* clang-format off */
const struct sl_rule *const sl_rules[SL_COLLECTIVE_COUNT] = {
    [SL_BARRIER] = RULES{
        {ALWAYS,                                                     SL_DIRECT},
        {RANKS_FROM(3),  ANY_BYTES,               SL_CROWDED,        sl_barrier_flat},
        {ALWAYS,                                                     sl_barrier_dissemination}},
    [SL_BCAST] = RULES{
        {ALWAYS,                                                     SL_DIRECT},
        {RANKS_FROM(5),  BYTES_FROM(256 * SL_KIB), SL_NOT_CROWDED,   sl_bcast_scatter_ring},
        {ALWAYS,                                                     sl_bcast_tree}},
    [SL_GATHER] = RULES{
        {ALWAYS,                                                     SL_DIRECT},
        {RANKS_FROM(8),  BYTES_TO(SL_KIB),        SL_NOT_CROWDED,    sl_gather_tree},
        {ALWAYS,                                                     sl_gather_flat}},
    [SL_GATHERV] = RULES{
        {ALWAYS,                                                     sl_gather_flat}},
    [SL_SCATTER] = RULES{
        {ALWAYS,                                                     SL_DIRECT},
        {RANKS_FROM(8),  BYTES_TO(SL_KIB),        SL_NOT_CROWDED,    sl_scatter_tree},
        {ALWAYS,                                                     sl_scatter_flat}},
    [SL_SCATTERV] = RULES{
        {ALWAYS,                                                     sl_scatter_flat}},
    [SL_ALLGATHER] = RULES{
        {ALWAYS,                                                     SL_DIRECT},
        {RANKS_FROM(4),  BYTES_TO(2 * SL_KIB),    SL_CROWDED_OR_NOT, sl_allgather_bruck},
        {RANKS_FROM(3),  ANY_BYTES,               SL_NOT_CROWDED,    sl_allgather_ring},
        {ALWAYS,                                                     sl_allgather_flat}},
    [SL_ALLGATHERV] = RULES{
        {RANKS_FROM(4),  BYTES_TO(2 * SL_KIB),    SL_CROWDED_OR_NOT, sl_allgather_bruck},
        {RANKS_FROM(3),  ANY_BYTES,               SL_NOT_CROWDED,    sl_allgather_ring},
        {ALWAYS,                                                     sl_allgather_flat}},
    [SL_ALLTOALL] = RULES{
        {ALWAYS,                                                     SL_DIRECT},
        {RANKS_FROM(33), BYTES_TO(128),           SL_CROWDED_OR_NOT, sl_alltoall_bruck},
        {ALWAYS,                                                     sl_alltoall_pairwise}},
    [SL_ALLTOALLV] = RULES{
        {ALWAYS,                                                     sl_alltoall_pairwise}},
    [SL_REDUCE] = RULES{
        {ALWAYS,                                                     SL_DIRECT},
        {RANKS_FROM(4),  BYTES_FROM(32 * SL_KIB), SL_NOT_CROWDED,    sl_reduce_halving},
        {ALWAYS,                                                     sl_reduce_tree}},
    [SL_ALLREDUCE] = RULES{
        {ALWAYS,                                                     SL_DIRECT},
        {RANKS_FROM(3),  ANY_BYTES,               SL_CROWDED,        sl_allreduce_tree},
        {ANY_RANKS,      BYTES_TO(8 * SL_KIB),    SL_CROWDED_OR_NOT, sl_allreduce_doubling},
        {ALWAYS,                                                     sl_allreduce_halving}},
    [SL_REDUCE_SCATTER] = RULES{
        {RANKS_FROM(4),  BYTES_TO(SL_KIB),        SL_CROWDED_OR_NOT, sl_reduce_scatter_tree},
        {ALWAYS,                                                     sl_reduce_scatter_pairwise}},
    [SL_SCAN] = RULES{
        {ANY_RANKS,      BYTES_TO(64 * SL_KIB),   SL_CROWDED_OR_NOT, sl_scan_doubling},
        {ALWAYS,                                                     sl_scan_chain}},
    [SL_EXSCAN] = RULES{
        {ANY_RANKS,      BYTES_TO(64 * SL_KIB),   SL_CROWDED_OR_NOT, sl_exscan_doubling},
        {ALWAYS,                                                     sl_exscan_chain}},
};
/* clang-format on */

sl_algorithm *sl_select(enum sl_collective collective, int ranks, sl_count bytes)
{
    const struct sl_rule *rule = sl_rules[collective];
    while (rule->algorithm == SL_DIRECT || !sl_rule_fits(rule, ranks, bytes))
        rule++;
    return rule->algorithm;
}
