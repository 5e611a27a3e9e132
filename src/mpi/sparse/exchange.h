/* Running a plan on values, any number of times and without ever blocking. */
#ifndef SL_MPI_SPARSE_EXCHANGE_H
#define SL_MPI_SPARSE_EXCHANGE_H
#include "mpi/p2p/batch.h"
#include "mpi/sparse/folder.h"
#include "transport/shm/region.h"

/* The program's side of an exchange. The buffers may overlap. */
struct sl_sparse_values {
    const void *send_buffer;
    void *receive_buffer;
    struct sl_datatype *type;
    struct sl_op *op;
    const uint8_t *is_given; /* If set, only the results for which this is nonzero are stored. */
};

/* Where in its receiver's array a part goes, if this rank can write there. See shortcut.h. */
struct sl_shortcut {
    char *start;
    struct sl_region *region;
};

/* What a stage has at run time. */
struct sl_station {
    char *values;
    struct sl_region *region; /* That holds the values, unless they are from malloc. */
    struct sl_batch arrivals;
    struct sl_shortcut *landings; /* For each part that leaves. */
};

struct sl_sparse_exchange {
    const struct sl_sparse_plan *plan;
    struct sl_sparse_values user;
    struct sl_folder folder;
    struct sl_sparse_team *team;
    int next_stage;
    char *outbox;
    struct sl_batch departures;
    struct sl_station stations[];
};

/* The plan, the team and all that `values` names outlive it, except for the type and the
 * operation. If `then` is set, it is deferred whenever there may be more to do. */
struct sl_sparse_exchange *sl_sparse_exchange_new(const struct sl_sparse_plan *plan,
                                                  struct sl_sparse_values values,
                                                  struct sl_sparse_team *team,
                                                  struct sl_chore *then);

/* For an exchange that is not running. */
void sl_sparse_exchange_begin(struct sl_sparse_exchange *exchange);
void sl_sparse_exchange_free(struct sl_sparse_exchange *exchange);

/* Does all that can be done. Returns the transfers that must end next, or NULL if the run is over,
 * perhaps because the team has failed. It may run the engine, and must not be called again from
 * there. */
const struct sl_batch *sl_sparse_exchange_advance(struct sl_sparse_exchange *exchange);

#endif
