/* The origin's side of operations that go by messages. Those to one target go in order. */
#ifndef SL_MPI_RMA_ORIGIN_H
#define SL_MPI_RMA_ORIGIN_H
#include "mpi/rma/protocol.h"
#include "mpi/rma/update.h"

/* An operation that has been checked. */
struct sl_access {
    enum sl_access_kind kind;
    struct sl_update update;
    sl_count offset; /* Of the target's buffer, in its window. */
    sl_count bytes;  /* Of data there. */
    struct sl_datatype *target_type;
    /* The source may cover only the first of those bytes. The rest are then just fetched. */
    const void *source;
    sl_count source_bytes;
    struct sl_datatype *source_type;
    void *result;
    struct sl_datatype *result_type; /* No type is NULL: an unused one is SL_BYTE. */
};

/* Begins an operation. It waits only if the window has very many under way. Unless `request` is
 * NULL, that is set to a task that ends when the operation is locally complete. */
void sl_origin_begin(struct sl_win *win, struct sl_target *target, const struct sl_access *access,
                     struct sl_request **request);

/* Begins an operation that has no data: SL_CONFIRM, or an unlock. It never waits. */
void sl_origin_ask(struct sl_win *win, struct sl_target *target, enum sl_access_kind kind);

/* After these, local completion means completion at the target too. They never wait. */
void sl_origin_confirm(struct sl_win *win, struct sl_target *target);
void sl_origin_confirm_all(struct sl_win *win);

/* Wait for the operations that have begun by now to be locally complete. The first returns
 * false if there were none. */
bool sl_origin_wait(const struct sl_win *win, const struct sl_target *target);
void sl_origin_wait_all(const struct sl_win *win);

/* SL_ERR_RMA_RANGE if a target has refused an operation since the last report. */
sl_status sl_origin_report(struct sl_win *win);

#endif
