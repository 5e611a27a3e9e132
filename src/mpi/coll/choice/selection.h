/* Which way a collective is done. The choice rests only on what all members share, and does no I/O.
 *
 * It is the first that suits the call of: what the user forced, the tuning table's rules, and the
 * built-in rules. */
#ifndef SL_MPI_COLL_CHOICE_SELECTION_H
#define SL_MPI_COLL_CHOICE_SELECTION_H
#include "mpi/coll/choice/catalogue.h"

enum sl_crowding { SL_CROWDED_OR_NOT, SL_CROWDED, SL_NOT_CROWDED };

/* Both ends are included. */
struct sl_bounds {
    int64_t least, most;
};

/* The bytes are those of one block, on average, or of the whole where there are no blocks. */
struct sl_rule {
    struct sl_bounds hosts, ranks_per_host, bytes;
    enum sl_crowding crowding;
    enum sl_method method; /* SL_NO_METHOD ends a list. */
};

/* The last rule of each list suits every call, in a reproducible job too. */
extern const struct sl_rule *const sl_built_in_rules[SL_COLLECTIVE_COUNT];

/* These are the same in all ranks of a job. A collective with no tuned rules has NULL. */
extern struct sl_rule *sl_tuned_rules[SL_COLLECTIVE_COUNT];
extern struct sl_forced sl_forced_by_setting;

/* The length that rules are about. */
sl_count sl_call_bytes(const struct sl_call *call);

/* The method of the call's schedule. `forced` may be SL_NO_METHOD, and `op` NULL. */
enum sl_method sl_select(const struct sl_call *call, const struct sl_op *op, enum sl_method forced);

/* Whether a blocking call of this length should rather take the direct path. `same_up_to` gets a
 * length up to which all longer calls have the same answer. */
bool sl_prefers_direct(enum sl_collective collective, struct sl_spread spread, sl_count bytes,
                       enum sl_method forced, sl_count *same_up_to);

#endif
