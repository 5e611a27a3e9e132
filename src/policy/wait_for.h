/* Who waits for whom, and which ranks can therefore never go on.
 *
 * A blocked rank can act again once any one of its clauses holds. A clause holds when all of its
 * needs are met, and a need can be met by any one of its ranks that acts. So a wait for all of some
 * receives is a clause, a wait for any is one need, and a wildcard is a need with many ranks. */
#ifndef SL_POLICY_WAIT_FOR_H
#define SL_POLICY_WAIT_FOR_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How a term stands to the one before it. The first begins a clause. */
enum sl_joint { SL_NEW_CLAUSE, SL_NEW_NEED, SL_SAME_NEED };

/* The ranks first + i * stride, for i below count. The last two are positive. */
struct sl_term {
    int32_t joint; /* enum sl_joint */
    int32_t first, count, stride;
};

struct sl_blockage {
    bool is_blocked; /* Otherwise the rank may act, and its terms do not count. */
    size_t term_count;
    const struct sl_term *terms;
};

/* Marks the ranks that stay blocked whatever the others do, and returns their number. It takes time
 * in proportion to the size times the terms at most. */
int sl_find_deadlocked(const struct sl_blockage *ranks, int size, bool *is_deadlocked);

/* Marks the ranks of one need of each clause. If none of them can act, neither can this rank.
 * Successive values of `choice` go through each clause's needs in turn. */
void sl_mark_sufficient(const struct sl_blockage *rank, uint32_t choice, bool *is_marked);

/* Writes one need for the marked ranks, and returns the number of terms: at most size / 2 + 1. */
size_t sl_terms_of(const bool *is_marked, int size, enum sl_joint joint, struct sl_term *terms);

#endif
